import json
import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openagent_lib import InputError
from openagent_lib.byo import augment
from openagent_lib.byo.augmentation import DEFAULT_PARTS
from openagent_lib.files import locked

NAMES = ["search", "get_user", "math.sum", "天气", "x" * 64]
PARTS = st.sets(st.sampled_from(["efp", "sbp", "interface", "passing", "slips"]))


@st.composite
def records(draw):
    ids, messages = count(), [{"role": "user", "content": draw(st.text()), "mine": 1}]
    for names in draw(
        st.lists(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3), max_size=3)
    ):
        functions = [{"name": name, "arguments": {"q": draw(st.text())}} for name in names]
        calls = [{"id": f"c{next(ids)}", "type": "function", "function": f} for f in functions]
        results = [
            {
                "role": "tool",
                "tool_call_id": c["id"],
                "name": c["function"]["name"],
                "content": "ok",
            }
            for c in calls
        ]
        messages += [{"role": "assistant", "tool_calls": calls}, *draw(st.permutations(results))]
    schema = {"type": "object", "properties": {"q": {"type": "string"}}}
    tools = [{"type": "function", "function": {"name": n, "parameters": schema}} for n in NAMES]
    return {"messages": [*messages, {"role": "assistant", "content": "Done."}], "tools": tools}


def check_is_coherent(record):
    """Only a record's last turn may wait for its results."""
    known, waiting, ids = {tool["function"]["name"] for tool in record.get("tools", ())}, {}, []
    for message in record["messages"]:
        if message["role"] == "tool":
            name = waiting.pop(message["tool_call_id"])
            assert message.get("name", name) == name
            known.update(re.findall(r"\w+", message["content"]))
            continue
        assert not waiting
        waiting = {call["id"]: call["function"]["name"] for call in message.get("tool_calls", ())}
        assert set(waiting.values()) <= known or message.get("weight") == 0
        ids += waiting
    assert len(set(ids)) == len(ids)


@settings(max_examples=40)
@given(st.lists(records(), min_size=1, max_size=4), st.integers(), PARTS)
def test_any_perturbed_record_is_coherent(tmp_path_factory, lines_of, originals, seed, parts):
    path, out = (tmp_path_factory.getbasetemp() / name for name in ("given.json", "made.jsonl"))
    originals = [record | {"id": number} for number, record in enumerate(originals)]
    path.write_text(json.dumps(originals))
    augment(path, out, alpha=0)
    assert lines_of(out) == originals
    augment(path, out, alpha=1, seed=seed, parts=[*parts, "srp"])
    for before, after in zip(originals, lines_of(out), strict=True):
        check_is_coherent(after)
        assert after != before
        assert (after["id"], after["messages"][0]["mine"]) == (before["id"], 1)
        assert all(len(tool["function"]["name"]) <= 64 for tool in after["tools"])


def test_the_share_is_exact_and_the_seed_decides_the_bytes(library, tmp_path):
    (tmp_path / "many.jsonl").write_bytes(library.read_bytes() * 100)

    def made(seed):
        done = augment(tmp_path / "many.jsonl", tmp_path / "out.jsonl", seed=seed)
        assert done.changed == dict.fromkeys(DEFAULT_PARTS, 36)
        return (tmp_path / "out.jsonl").read_bytes()

    assert made(0) == made(0) != made(1)


def test_it_says_what_it_could_not_change(library, tmp_path):
    printed = str(augment(library, tmp_path / "out.jsonl", alpha=1))
    for part in ("changed 5", "fewer than the 6", "1 with no tools", "1 with no call"):
        assert part in printed


def test_arguments_in_either_form_give_one_result(library, tmp_path, lines_of):
    objects, back = tmp_path / "objects.jsonl", tmp_path / "back.jsonl"
    augment(library, objects, alpha=0)
    assert lines_of(objects)[0]["messages"][1]["tool_calls"][0]["function"]["arguments"] == {
        "title": "Emma"
    }
    augment(objects, back, alpha=0, arguments="string")
    assert back.read_bytes() == library.read_bytes()


def test_renaming_reaches_the_prompt_and_tool_choice(file_of, tmp_path, lines_of):
    record = {
        "messages": [{"role": "system", "content": [{"type": "text", "text": "请用get_user。"}]}],
        "tool_choice": {"type": "function", "function": {"name": "get_user"}},
    }
    tools = file_of([{"name": "get_user", "description": "Uno, e.g. dos."}], name="tools.json")
    augment(file_of(record), tmp_path / "out.jsonl", alpha=1, tools=tools, parts=["srp"])
    (after,) = lines_of(tmp_path / "out.jsonl")
    name, description = after["tools"][0]["function"].values()
    assert after["tool_choice"]["function"]["name"] == name != "get_user"
    assert after["messages"][0]["content"][0]["text"] == f"请用{name}。"
    assert "Uno, e.g. dos." in description


def test_only_our_own_output_is_replaced(library, tmp_path):
    out = tmp_path / "out.jsonl"
    augment(library, out, seed=1)
    augment(library, out, alpha=1)
    out.write_text("mine")
    with pytest.raises(InputError, match="not as augment wrote it"):
        augment(library, out)
    assert out.read_text() == "mine"


def test_answers_that_were_found_beside_the_questions_are_an_input(file_of):
    question = {"id": "q", "question": [[{"role": "user", "content": "Hi"}]], "function": []}
    answers = file_of({"id": "q", "ground_truth": [{"f": {}}]}, name="q_answers.json")
    with pytest.raises(InputError, match="is an input"):
        augment(file_of(question, name="q.json"), answers)


def test_two_cannot_write_one_file_at_once(library, tmp_path):
    with locked(tmp_path / "out.jsonl"), pytest.raises(InputError, match="Another process"):
        augment(library, tmp_path / "out.jsonl")


def test_an_input_is_never_the_output(file_of, tmp_path):
    path = file_of({"messages": [{"role": "user", "content": "Half an emoji: \ud83d"}]})
    (tmp_path / "link.jsonl").symlink_to(path)
    with pytest.raises(InputError, match="is an input"):
        augment(path, tmp_path / "link.jsonl")
    augment(path, tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("part", ["efp", "sbp", "srp"])
@pytest.mark.parametrize(
    ("name", "read", "changed"),
    [
        ("openai_drone_training.jsonl", 4, 4),
        ("bfcl_v4_parallel_multiple.json", 20, 20),
        ("glaive_toolcall_en_demo.json", 12, 5),
    ],
)
def test_real_files(samples, tmp_path, lines_of, name, read, changed, part):
    done = augment(samples / name, tmp_path / "out.jsonl", alpha=1, parts=[part])
    assert (done.read, done.changed) == (read, {part: changed})
    for record in lines_of(tmp_path / "out.jsonl"):
        check_is_coherent(record)


def test_trl_trains_on_the_output_as_it_is(library, tmp_path, tiny_model, tiny_folder):
    from datasets import load_dataset
    from transformers import AutoTokenizer
    from trl import SFTConfig, SFTTrainer
    from trl.chat_template_utils import qwen2_5_chat_template

    out = tmp_path / "out.jsonl"
    augment(library, out, alpha=0.5)
    rows = load_dataset("json", data_files=str(out), split="train", cache_dir=str(tmp_path))
    tokenizer = AutoTokenizer.from_pretrained(tiny_folder, chat_template=qwen2_5_chat_template)
    config = SFTConfig(
        tmp_path / "run",
        max_steps=1,
        per_device_train_batch_size=1,
        use_cpu=True,
        bf16=False,
        report_to="none",
    )
    trainer = SFTTrainer(tiny_model(), config, train_dataset=rows, processing_class=tokenizer)
    text = tokenizer.decode(trainer.train_dataset[0]["input_ids"])
    assert '"arguments": {"title": "Emma"}}' in text
    assert "null" not in text
    assert trainer.train().training_loss > 0
