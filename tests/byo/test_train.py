import json
import shutil

import pytest
import torch
from peft import AutoPeftModelForCausalLM
from safetensors.torch import load_file
from transformers import AutoTokenizer
from trl.chat_template_utils import llama3_1_chat_template, qwen2_5_chat_template

from openagent_lib import InputError
from openagent_lib.byo import evaluate, train
from openagent_lib.evaluation import store

TOOLS = [{"name": "brew", "parameters": {"type": "object", "properties": {"cups": {}}}}]


def chat(*cups, query="Tea?", **fields):
    calls = [{"function": {"name": "brew", "arguments": {"cups": n}}} for n in cups]
    reply = {"role": "assistant", "tool_calls": calls} | fields
    return {"messages": [{"role": "user", "content": query}, reply], "tools": TOOLS}


@pytest.fixture(autouse=True)
def in_fp32(monkeypatch):
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)


@pytest.fixture
def with_template(tiny_folder, tmp_path):
    def make(template):
        shutil.copytree(tiny_folder, tmp_path / "model")
        (tmp_path / "model/chat_template.jinja").write_text(template)
        return str(tmp_path / "model")

    return make


def protocol_of(folder):
    settings = store.read_manifest(folder)["settings"]
    return settings.get("sandbox", settings)["protocol"]


def test_a_model_is_tested_in_the_syntax_that_it_learnt(with_template, file_of, tmp_path):
    """Llama's syntax, which is not the one that the scorer reads."""
    model, file = with_template(llama3_1_chat_template), file_of(chat(2), chat(1, 2))
    done = train(file, tmp_path / "tuned", model=model, full=True, epochs=40, learning_rate=0.03)
    assert (done.records, "single tool-calls" in str(done.left_out)) == (1, True)
    summary = evaluate(
        model=str(tmp_path / "tuned"), dataset=file_of(chat(2)), shifts=[], out=tmp_path / "e"
    )
    assert list(summary["accuracy"]) == [100]


def test_an_adapter_loads_with_plain_peft_and_brings_a_tool_template(
    tiny_folder, library, tmp_path, capsys
):
    out = tmp_path / "tuned"
    train(library, out, model=tiny_folder, lora_rank=2, learning_rate=0.01, epochs=2)
    assert "we supplied ours" in capsys.readouterr().err
    model = AutoPeftModelForCausalLM.from_pretrained(out)
    assert any(weight.any() for name, weight in model.named_parameters() if "lora_B" in name)
    tools = [{"type": "function", "function": TOOLS[0]}]
    text = AutoTokenizer.from_pretrained(out).apply_chat_template(
        chat(2)["messages"], tools=tools, tokenize=False
    )
    assert '<tool_call>{"name": "brew", "arguments": {"cups": 2}}</tool_call><|im_end|>' in text
    assert json.dumps(TOOLS[0]) in text
    evaluate(adapter=out, tasks=1, shifts=[], max_tokens=2, out=tmp_path / "e")
    assert protocol_of(tmp_path / "e") == "native"
    with pytest.raises(InputError, match="in use"):
        train(library, out, model=tiny_folder)


def test_a_stopped_training_goes_on_to_the_same_weights(
    tiny_folder, file_of, tmp_path, monkeypatch
):
    from openagent_lib.training import sft

    file, rows, summed_loss = file_of(chat(1)), [], sft.summed_loss

    def counted(*arguments):
        rows.append(1)
        if len(rows) == 7:
            raise KeyboardInterrupt
        return summed_loss(*arguments)

    def weights(name):
        train(file, tmp_path / name, model=tiny_folder, epochs=4, learning_rate=0.01)
        return load_file(tmp_path / name / "adapter_model.safetensors")

    monkeypatch.setattr(sft, "summed_loss", counted)
    whole = weights("whole")
    with pytest.raises(KeyboardInterrupt):
        weights("stopped")
    assert not (tmp_path / "stopped").exists()
    resumed = weights("stopped")
    assert len(rows) == 4 + 3 + 2
    assert all(torch.equal(resumed[name], whole[name]) for name in whole)


def test_it_says_why_nothing_is_left_to_train_on(tiny_folder, file_of, tmp_path):
    file = file_of(chat(1, weight=0), chat(1, query="far " * 3000))
    with pytest.raises(InputError, match=r"without a reply to learn \(1\).*2,048 tokens \(1\)"):
        train(file, tmp_path / "tuned", model=tiny_folder)


def test_the_default_protocol_is_the_models_own(with_template, tiny_folder, library, tmp_path):
    def default(name, **options):
        evaluate(tasks=1, shifts=[], max_tokens=2, out=tmp_path / name, **options)
        return protocol_of(tmp_path / name)

    assert default("a", model=with_template(qwen2_5_chat_template)) == "native"
    assert default("b", model=str(tiny_folder)) == "compact"
    assert default("c", model=str(tiny_folder), dataset=library) == "native"
