import re
from pathlib import Path

import pytest

from openagent_lib.byo import evaluate
from openagent_lib.evaluation import store
from openagent_lib.evaluation.verify import Findings, verify
from openagent_lib.files import DATA
from openagent_lib.study.results import Results


@pytest.fixture
def result(tmp_path):
    evaluate(out=tmp_path, tasks=4, shifts=["format_shift"], agent="memoriser")
    return tmp_path


def test_everything_recorded_replays():
    parts = "preview", "tuning", "runs/cpu", "runs/bare", "runs/race", "runs/sealed", "examples"
    folders = [f for part in parts for f in store.result_folders(DATA / part)]
    assert folders
    assert not [difference for folder in folders for difference in verify(folder).differences]


@pytest.mark.parametrize(
    ("edit", "found"),
    [
        (lambda records: records[-1].update(correct=True), "differs in correct"),
        (lambda records: records[0]["messages"][3].update(content="{}"), "differs in messages"),
        (lambda records: records[0]["messages"][-1].update(content="Answer: 0"), "answer, correct"),
        (lambda records: records.pop(), "recorded 0 times"),
        (lambda records: records.append(records[0]), "recorded 2 times"),
    ],
)
def test_an_edited_episode_is_caught(result, edit, found):
    assert verify(result) == Findings(8)
    records = store.read_episodes(result)
    edit(records)
    (result / store.EPISODES).write_bytes(store.as_lines(records))
    (difference,) = verify(result).differences
    assert found in difference


def test_packed_episodes_come_back_whole(result):
    records = store.read_episodes(result)
    (result / "copy.xz").write_bytes(store.packed(records))
    assert list(store.read_episode_file(result / "copy.xz")) == records


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(result):
    for name in (store.EPISODES, store.MANIFEST, "summary.csv"):
        text = (result / name).read_text().replace("\n", "\r\n")
        (result / name).write_bytes(text.encode("utf-8-sig"))
    assert verify(result) == Findings(8)


@pytest.mark.parametrize(
    ("line", "cause"), [('{"format": 1, "sh', "not a whole"), ('{"format": 2}', "Upgrade")]
)
def test_a_damaged_or_newer_line_is_named(result, line, cause):
    with (result / store.EPISODES).open("a") as file:
        file.write(line)
    assert re.search(f"line 9, .*{cause}", *verify(result).differences)


@pytest.mark.parametrize("odd", [{"messages": [3]}, {"messages": []}, {"task": []}, {"tools": 1}])
def test_an_odd_record_is_a_finding(result, odd):
    records = store.read_episodes(result)
    (result / store.EPISODES).write_bytes(store.as_lines([records[0] | odd, *records[1:]]))
    assert verify(result).differences


def test_a_missing_summary_is_a_finding(result):
    (result / store.SUMMARY).unlink()
    assert verify(result).differences == ["summary.csv is missing"]


@pytest.mark.parametrize(("name", "episodes"), [("sandbox", 6), ("dataset", 12)])
def test_an_evaluation_stored_by_the_first_release_opens_whole(name, episodes):
    found = verify(Path(__file__).parent / "format_1" / name)
    assert (found.episodes, found.differences) == (episodes, [])


def test_a_run_stored_by_the_first_release_opens_whole_and_replays():
    folder = Path(__file__).parent / "format_1" / "run"
    study = Results.load(folder)
    assert len(study.records) == 208
    assert len(study.curves) == 80
    assert not verify(folder).differences
