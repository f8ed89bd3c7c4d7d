import csv
import json
import shlex
import sys

import pytest

from openagent_lib.cli import main
from openagent_lib.files import DATA

LIBRARY = DATA / "examples/library.jsonl"


@pytest.fixture
def openagent(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["openagent", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return stop.value.code, printed.out + printed.err

    return run


def summary(folder):
    with (folder / "summary.csv").open() as file:
        return {row["shift"]: row for row in csv.DictReader(file)}


def test_evaluate_writes_the_fixed_files_and_columns(openagent, tmp_path):
    assert openagent("evaluate --agent always-refuse --tasks 30 --out e")[0] == 0
    rows = summary(tmp_path / "e")
    assert len(rows) == 21
    assert ", ".join(list(rows["closed"])[:14]) == (
        "shift, tier, n, not_run, cut_off, accuracy, delta, touched_accuracy, touched_delta, "
        "ter, aes, atl, refusal_rate, false_refusal_rate"
    )
    fatal, error = rows["fatal_error"], rows["error_return"]
    assert (fatal["tier"], fatal["refusal_rate"], fatal["accuracy"]) == ("4", "100.0", "")
    assert (error["accuracy"], error["false_refusal_rate"], error["delta"]) == ("0.0", "100.0", "")
    lines = (tmp_path / "e/episodes.jsonl").read_text().splitlines()
    assert len(lines) == sum(int(row["n"]) for row in rows.values())
    assert {"shift", "task", "outcome", "correct", "messages"} <= set(json.loads(lines[0]))
    assert "fatal_error" in (tmp_path / "e/report.html").read_text()
    assert openagent("verify e")[0] == 0


def test_another_split_is_played_and_verified(openagent, tmp_path):
    assert openagent("evaluate --agent reference --split dev --tasks 2 --out e")[0] == 0
    assert '"task": "dev-0-' in (tmp_path / "e/episodes.jsonl").read_text()
    assert openagent("verify e")[0] == 0


def test_a_local_model_is_evaluated(openagent, tiny_folder, tmp_path):
    assert openagent(f"evaluate --model {tiny_folder} --shifts closed --tasks 2 --out e")[0] == 0
    row = summary(tmp_path / "e")["closed"]
    assert (row["n"], row["accuracy"], row["false_refusal_rate"]) == ("2", "0.0", "0.0")
    assert openagent("verify e")[0] == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate --out e", "either --agent"),
        ("evaluate --agent reference --model m --out e", "either --agent"),
        ("evaluate --agent referance --out e", "Did you mean 'reference'"),
        ("evaluate --agent reference --shifts semantic_trapp --out e", "'semantic_trap'?"),
        ("evaluate --agent reference --tasks 0 --out e", "tasks"),
        ("evaluate --agent reference --tasks 881 --out e", "only 880"),
        ("evaluate --agent reference --protocol xml --out e", "compact, paper"),
        ("evaluate --agent reference --split tset --out e", "split"),
        ("evaluate --agent reference --split dev --dataset d.jsonl --out e", "--split"),
        ("evaluate --adapter nowhere --out e", "not a LoRA adapter"),
        ("evaluate --model ./no/such/folder --tasks 1 --out e", "Cannot load the model"),
        ("evaluate --agent reference --fail-under 101 --out e", "percentage"),
        ("evaluate --agent reference --shifts rule_chang --out e", "'rule_change'?"),
        ("evaluate --agent reference --shifts no.py:mine --out e", "no file 'no.py'"),
        ("evaluate --agent reference --timeout inf --out e", "--timeout"),
        ("evaluate --agent reference --extra-body { --out e", "not valid JSON"),
        ("evaluate --endpoint http://localhost/v1 --out e", "needs --model"),
        ("evaluate --agent reference --judge j --out e", "--judge needs"),
        ("evaluate --agent reference --ignore note --out e", "go with --dataset"),
        ("evaluate --agent no.py:mine --out e", "no file 'no.py'"),
        (f"evaluate --agent reference --dataset {LIBRARY} --ignore titel --out e", "'title'?"),
        (f"augment {LIBRARY} --out o.jsonl --exclude find_bok", "'find_book'?"),
        (f"augment {LIBRARY} --out o.jsonl --fallback find_book", "TOOL=OTHER"),
        ("train no.jsonl --model m --out t", "Cannot read no.jsonl"),
        (f"train {LIBRARY} --model ./no/such/folder --out t", "Cannot load the model"),
        (f"train {LIBRARY} --model m --out t --epochs 0", "epochs"),
        (f"train {LIBRARY} --model m --out t --full --lora-rank 4", "not both"),
        ("compare . .", "is not a result"),
        ("evaluate --agent reference --dataset no.jsonl --out e", "Cannot read no.jsonl"),
        ("augment no.jsonl --out o.jsonl", "Cannot read no.jsonl"),
        ("augment no.jsonl --out o.jsonl --alpha 2", "alpha"),
        ("augment no.jsonl --out o.jsonl --parts efp,xyz", "parts"),
        ("reproduce --profile quik", "Did you mean 'quick'"),
        ("reproduce --profile quick --arm stf", "base, sft"),
        ("reproduce --profile quick --seed -1", "seed"),
        ("verify .", "no run.json"),
        ("book --results .", "openagent reproduce"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(openagent, tmp_path, line, cause):
    status, printed = openagent(line)
    assert (status, cause in printed) == (2, True), printed
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_fail_under_is_a_gate_on_the_weakest_shift(openagent):
    line = "evaluate --shifts noise_injection,fatal_error --tasks 5 --fail-under 50 --agent"
    assert openagent(f"{line} reference --out good")[0] == 0
    status, printed = openagent(f"{line} memoriser --out bad")
    assert (status, "noise_injection (0.0), fatal_error (0.0)" in printed) == (1, True)


@pytest.mark.parametrize(
    ("options", "shift"),
    [
        ("--shifts schema_change --protocol native --tasks 2", "schema_change"),
        ("--tasks 1", "rule_change"),
        (f"--shifts rule_change --dataset {LIBRARY}", "rule_change"),
    ],
)
def test_fail_under_does_not_pass_a_shift_that_did_not_run(openagent, options, shift):
    status, printed = openagent(f"evaluate --agent reference --fail-under 50 --out e {options}")
    assert status == 1
    assert shift in printed.partition("have no score")[2]


def test_fail_on_drop_needs_a_fall_that_is_both_large_and_clear(openagent):
    for tasks in (1, 12):
        for agent in ("reference", "memoriser"):
            options = f"--shifts format_shift --tasks {tasks} --out {agent}{tasks}"
            openagent(f"evaluate --agent {agent} {options}")
    status, printed = openagent("compare reference12 memoriser12 --fail-on-drop 5")
    assert (status, "format_shift (-100.0)" in printed) == (1, True)
    assert openagent("compare reference12 memoriser12")[0] == 0
    assert openagent("compare reference12 memoriser12 --fail-on-drop 100")[0] == 0
    assert openagent("compare memoriser12 reference12 --fail-on-drop 5")[0] == 0
    assert openagent("compare reference1 memoriser1 --fail-on-drop 5")[0] == 0


def test_verify_goes_on_after_a_damaged_result(openagent, tmp_path):
    for name in "ab":
        openagent(f"evaluate --agent reference --shifts closed --tasks 2 --out {name}")
    (tmp_path / "a/run.json").write_text("{")
    status, printed = openagent("verify .")
    assert (status, "is damaged" in printed, "b: 2 episodes, no diff" in printed) == (1, True, True)


def test_reproduce_builds_the_book_under_its_own_out(openagent, tiny_profile, monkeypatch):
    monkeypatch.setattr("openagent_lib.study.reproduce.make_runs", lambda *_: None)
    monkeypatch.setattr("openagent_lib.book.build.build_book", lambda results, out: out)
    assert "is at mine/_build" in openagent(f"reproduce --profile {tiny_profile()} --out mine")[1]


def test_another_result_is_never_overwritten(openagent, tmp_path):
    line = "evaluate --shifts closed --tasks 3 --out e --agent"
    openagent(f"{line} reference")
    before = (tmp_path / "e/episodes.jsonl").read_bytes()
    status, printed = openagent(f"{line} memoriser")
    assert (status, "agent was 'reference'" in printed) == (2, True)
    assert openagent(f"{line} reference")[0] == 0
    (tmp_path / "e/run.json").unlink()
    assert openagent(f"{line} memoriser")[0] == 2
    assert (tmp_path / "e/episodes.jsonl").read_bytes() == before


def test_verify_exits_with_1_on_an_edited_summary(openagent, tmp_path):
    openagent("evaluate --agent memoriser --shifts format_shift --tasks 3 --out e")
    path = tmp_path / "e/summary.csv"
    path.write_text(path.read_text().replace("-100.0", "-10.0"))
    status, printed = openagent("verify e")
    assert (status, "summary.csv does not follow" in printed) == (1, True)


def test_jobs_make_runs_side_by_side(openagent, tiny_profile, tmp_path):
    command = f"reproduce --profile {tiny_profile(sft={'tasks': 1})} --seed 0 --out runs"
    assert openagent(f"{command} --jobs 2")[0] == 0
    assert openagent(f"{command} --list") == (0, "")


def test_list_prints_commands_that_work_and_whose_results_merge(openagent, tiny_profile, tmp_path):
    profile = tiny_profile(seeds=[0, 1], sft={"tasks": 1})
    listing = f"reproduce --profile {profile} --out 'my runs' --list"
    commands = openagent(listing)[1].splitlines()
    assert [shlex.split(command)[5:8:2] for command in commands] == [
        ["base", "0"],
        ["sft", "0"],
        ["sft", "1"],
    ]
    elsewhere = commands[2].removeprefix("openagent ").replace("'my runs'", "other")
    assert openagent(elsewhere)[0] == 0
    (tmp_path / "other").rename(tmp_path / "my runs")
    assert openagent(listing)[1].splitlines() == commands[:2]
