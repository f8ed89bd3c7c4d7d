"""A small file of each format, through `augment`."""

import json
import re
from pathlib import Path

import pytest

from openagent_lib import InputError
from openagent_lib.byo import augment
from openagent_lib.byo.formats import files_read, read_recordings

FILES = Path(__file__).parents[2] / "cases/files"
LEFT = '{"left": 4}'
RESULTS = {
    "anthropic_tool_use_blocks.jsonl": ["4"],
    "arrow_padded_nulls.jsonl": ["4"],
    "double_encoded_arguments.jsonl": ["4"],
    "flat_calls_with_args_key.jsonl": [],
    "flat_calls_with_id_and_result.jsonl": ["4"],
    "gemini_contents.jsonl": [LEFT],
    "glaive_raw_system_chat.jsonl": [LEFT],
    "hermes_python_quotes_with_result.jsonl": [LEFT],
    "hermes_tools_in_system_and_column.jsonl": [LEFT],
    "hermes_tools_only_in_system.jsonl": [LEFT],
    "langchain_messages.jsonl": ["4"],
    "ms_swift_roles.jsonl": [LEFT],
    "plain_records.jsonl.gz": [LEFT],
    "plain_records.parquet": [LEFT],
    "qwen_xml_call_in_text.jsonl": [],
    "responses_items.jsonl": ["4"],
    "tau_bench_traj.json": [LEFT],
    "toolace_with_result.jsonl": [LEFT],
    "trl_prompt_completion.jsonl": [],
    "xlam_query_tools_answers.jsonl": [],
}


@pytest.fixture(params=[0, 1], ids=["as it is", "renamed"])
def alpha(request):
    return request.param


@pytest.fixture
def augmented(alpha, tmp_path, lines_of):
    def last_record(name, **options):
        augment(FILES / name, tmp_path / "out.jsonl", alpha=alpha, parts=["srp"], **options)
        return lines_of(tmp_path / "out.jsonl")[-1]

    return last_record


def calls(record):
    return [call for message in record["messages"] for call in message.get("tool_calls", ())]


@pytest.mark.parametrize("name", RESULTS)
def test_the_call_its_schema_and_its_result(name, alpha, augmented, file_of, stock):
    lists_none = name.startswith(("langchain", "tau"))
    record = augmented(name, tools=file_of(stock) if lists_none else None)
    (tool,), (call,) = (tool["function"] for tool in record["tools"]), calls(record)
    assert call["function"] == {"name": tool["name"], "arguments": {"item": "tea"}}
    assert tool["parameters"]["type"] == "object"
    assert {k: v["type"] for k, v in tool["parameters"]["properties"].items()} == {"item": "string"}
    results = [m for m in record["messages"] if m["role"] == "tool"]
    assert [(m["tool_call_id"], m["content"]) for m in results] == [
        (call["id"], content) for content in RESULTS[name]
    ]
    text, old = json.dumps(record), "Stock Count" if "toolace" in name else "get_stock"
    is_left = bool(re.search(rf"\b{old}\b", text))  # A new name may hold the old one.
    assert (tool["name"] == old, is_left) == (not alpha, not alpha)
    assert "<tool" not in text
    assert "null" not in text.replace('"content": null', "")


def test_a_call_that_was_only_thought_of(augmented):
    record = augmented("call_inside_think.jsonl")
    name = record["tools"][0]["function"]["name"]
    assert [call["function"] for call in calls(record)] == [{"name": name, "arguments": {"sum": 5}}]
    assert record["messages"][1]["reasoning_content"].startswith("Maybe")


def test_java_types(augmented):
    record = augmented("bfcl_java_types.json")
    assert record["tools"][0]["function"]["parameters"]["properties"] == {
        "title": {"type": "string"},
        "items": {"type": "array", "items": {"type": "string"}},
        "count": {"type": "integer"},
    }
    arguments = calls(record)[0]["function"]["arguments"]
    assert arguments == {"title": "new", "items": ["tea", "rice"], "count": 2}


def test_no_reply_is_invented_for_irrelevance(augmented):
    question = {"role": "user", "content": "Will it rain?"}
    assert augmented("bfcl_irrelevance.json")["messages"] == [question]


@pytest.mark.parametrize(
    ("name", "accepted", "any_call"),
    [
        ("irrelevance_0", [], False),
        ("live_irrelevance_1-0-1", [], False),
        ("live_relevance_2", None, True),
    ],
)
def test_bfcl_questions_without_answers(file_of, name, accepted, any_call):
    question = json.loads((FILES / "bfcl_irrelevance.json").read_bytes()) | {"id": name}
    (recording,) = read_recordings(file_of(question), None, None)
    assert (recording.accepted, recording.any_call) == (accepted, any_call)


def test_answers_beside_the_questions_are_an_input(file_of):
    questions, answers = file_of(name="q.json"), file_of(name="q_answers.json")
    assert files_read(questions, None, None) == [questions, answers]


def test_bedrock_is_refused_by_name(augmented):
    with pytest.raises(InputError, match=r"converse\.jsonl, line 1: .*Bedrock Converse"):
        augmented("bedrock_converse.jsonl")


@pytest.mark.parametrize("name", ["plain_records.jsonl.gz", "plain_records.parquet"])
def test_a_cut_off_download(tmp_path, name):
    (tmp_path / name).write_bytes((FILES / name).read_bytes()[:-30])
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        list(read_recordings(tmp_path / name, None, None))


@pytest.mark.parametrize("as_json", [False, True], ids=["padded", "Json features"])
def test_parquet_as_arrow_and_datasets_write_it(tmp_path, library, lines_of, as_json):
    import pyarrow as pa
    from datasets import load_dataset
    from pyarrow.parquet import write_table

    objects, path = tmp_path / "objects.jsonl", tmp_path / "in.parquet"
    augment(library, objects, alpha=0)
    if as_json:
        rows = load_dataset("json", data_files=str(objects), split="train", cache_dir=str(tmp_path))
        rows.to_parquet(path)
    else:
        write_table(pa.Table.from_pylist(lines_of(objects)), path)
    augment(path, tmp_path / "out.jsonl", alpha=0)
    assert lines_of(tmp_path / "out.jsonl") == lines_of(objects)
