"""That the contenders do the same work and are counted rightly. Nothing here is timed."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from openagent_lib import rollout
from openagent_lib.bench import contest, rollouts
from openagent_lib.bench.meter import Trial
from openagent_lib.bench.table import ratio_table
from openagent_lib.bench.workload import Workload
from openagent_lib.cli import app
from openagent_lib.study.profiles import load_profile


@pytest.fixture
def tiny_work(tiny_folder):
    tiny = {"model": str(tiny_folder), "warm_start": None, "precision": "fp32", "max_new_tokens": 3}
    return Workload(load_profile("cpu").model_copy(update=tiny), 8, 1)


def test_the_work_has_shifted_menus_and_pafts_rows_and_no_test_task():
    work = Workload(load_profile("cpu"), episodes=48, rows=3)
    scenarios, conversations = work.scenarios(), work.conversations()
    assert len(scenarios) == 48
    assert len({scenario.condition.shift for scenario in scenarios}) >= 3
    assert all(scenario.task.startswith("train") for scenario in scenarios)
    assert len(conversations) == 3 * work.sft.episodes_per_row
    assert len({conversation.turns()[0] for conversation in conversations}) == 2


def test_the_quick_sample_has_as_many_episodes_to_a_prompt_as_the_profile_at_most():
    def per_prompt(scenarios):
        return len(scenarios) / len({scenario.opening().system_prompt() for scenario in scenarios})

    work = Workload(load_profile("cpu"), episodes=128, rows=1)
    whole = work.profile.evaluation.scenarios(work.profile.sandbox)
    assert 8 < per_prompt(work.scenarios()) <= per_prompt(whole)


def test_every_contender_runs(tiny_work, monkeypatch):
    in_a_process = contest._trial

    def trial(contender, work, size):
        if contender.function == "rollouts:ours":
            return in_a_process(contender, work, size)
        return contest._here(contender.function, replace(work, every=contender.every), size)

    monkeypatch.setattr(contest, "_trial", trial)
    entrants = [c._replace(sizes=c.sizes[:1]) for c in contest.contenders(tiny_work)]
    details = contest.contest(tiny_work, [c for c in entrants if c.name != "unsloth"], 1)["details"]
    for by_name in details.values():
        ours, stock = (
            by_name[name]["tokens"] / by_name[name]["episodes"] for name in ("ours", "stock")
        )
        assert ours < stock


def test_the_contenders_play_the_same_episodes(tiny_work, monkeypatch):
    played = []

    def keeping(*arguments, **settings):
        played.append([episode.conversation.turns() for episode in rollout(*arguments, **settings)])

    monkeypatch.setattr(rollouts, "rollout", keeping)
    for contender in (rollouts.ours, rollouts.stock, rollouts.continuous):
        contender(tiny_work, 128)
    assert played == played[:1] * 3


def test_a_peer_is_repeated_at_its_best_size(tiny_work, monkeypatch):
    seconds = {8: iter([10]), 24: iter([5, 2, 4])}
    monkeypatch.setattr(contest, "_trial", lambda c, work, size: Trial(20, next(seconds[size])))
    result = contest.contest(tiny_work, [contest.Contender("sft", "stock", "", [8, 24])], 3)
    found = result["details"]["sft"]["stock"]
    assert (result["sft"], found["batch"], found["speeds"]) == ({"stock": 5}, 24, [4, 10, 5])


def test_the_command_prints_one_object_or_a_table(monkeypatch):
    monkeypatch.setattr(contest, "_trial", lambda c, *_: Trial(6, 1 if c.name == "ours" else 3))
    result = json.loads(CliRunner().invoke(app, ["bench", "--quick", "--json"]).stdout)
    assert [result[work] for work in ("rollout", "sft", "grpo")] == [{"ours": 6, "stock": 2}] * 3
    assert CliRunner().invoke(app, ["bench", "--quick"]).stdout.count("3.0×") == 3


def test_a_lead_is_split_into_tokens_saved_and_their_pace():
    tokens = {"ours": {"tokens": 200, "episodes": 2}, "stock": {"tokens": 1600, "episodes": 1}}
    speeds = {"ours": 4, "stock": 0.5}
    result = {"rollout": speeds, "sft": speeds, "details": {"rollout": tokens, "sft": tokens}}
    assert ratio_table(result).to_numpy().tolist() == [
        ["rollout", "12×", "8.0×", "no", "16.0×", "0.50×"],
        ["sft", "4×", "8.0×", "yes", "16.0×", "0.50×"],
    ]
