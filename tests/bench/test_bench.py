"""That the contenders do the same work and are counted rightly. Nothing here is timed."""

import json
import shutil
import sys

import pytest
import torch
from typer.testing import CliRunner

from openagent_lib.bench import contest, rollouts
from openagent_lib.bench.meter import Trial, metered
from openagent_lib.bench.phases import PHASES, phase
from openagent_lib.bench.table import ratio_table
from openagent_lib.bench.workload import Workload
from openagent_lib.cli import app
from openagent_lib.study.profiles import load_profile


@pytest.fixture(autouse=True)
def untimed_machine(monkeypatch):
    monkeypatch.setattr(contest, "multiply_rate", lambda dtype, device: 1e11)


@pytest.fixture
def tiny_work(tiny_folder):
    tiny = {"model": str(tiny_folder), "warm_start": None, "precision": "fp32", "max_new_tokens": 3}
    return Workload(load_profile("cpu").model_copy(update=tiny), 3, 1, 1, 2)


def test_the_work_has_shifted_menus_and_pafts_rows_and_no_test_task():
    work = Workload(load_profile("cpu"), episodes=24, rows=3, groups=2, group_size=8)
    scenarios, conversations = work.scenarios(), work.conversations()
    assert len(scenarios) == 24
    assert len({scenario.condition.shift for scenario in scenarios}) >= 3
    assert all(scenario.task.startswith("dev") for scenario in scenarios)
    assert len(conversations) == 3 * work.sft.episodes_per_row
    assert len({conversation.turns()[0] for conversation in conversations}) == 2


def test_every_contender_runs_and_plays_the_same_episodes(tiny_work, monkeypatch):
    in_a_process = contest._trial

    def trial(contender, work, size):
        if contender.function == "rollouts:ours":
            return in_a_process(contender, work, size)
        return contest._here(contender.function, work, size)

    monkeypatch.setattr(contest, "_trial", trial)
    entrants = [c._replace(sizes=c.sizes[:1]) for c in contest.contenders(tiny_work)]
    entrants = [c for c in entrants if c.name not in ("llama.cpp", "unsloth")]
    details = contest.contest(tiny_work, entrants, repeats=1)["details"]
    peers = details["rollout"]["stock"], details["rollout"]["continuous_batching"]
    assert [peer["same_episodes"] for peer in peers] == [3, 3]
    for by_name in details.values():
        assert by_name["ours"]["episodes"] == by_name["stock"]["episodes"]
        assert by_name["ours"]["tokens"] < by_name["stock"]["tokens"]


@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp is not installed")
def test_llama_cpp_plays_the_real_models_episode():
    work = Workload(load_profile("cpu").model_copy(update={"precision": "fp32"}), 1, 1, 1, 2)
    assert rollouts.llama_cpp(work, 1).played == rollouts.ours(work, 1).played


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
    tokens = {"ours": {"tokens": 100}, "stock": {"tokens": 1600}}
    speeds = {"ours": 4, "stock": 0.5}
    result = {"rollout": speeds, "sft": speeds, "details": {"rollout": tokens, "sft": tokens}}
    assert ratio_table(result).to_numpy().tolist() == [
        ["rollout", "10×", "8.0×", "no", "16.0×", "0.50×"],
        ["sft", "3×", "8.0×", "yes", "16.0×", "0.50×"],
    ]


def test_the_stack_tells_what_the_work_is_at(tiny_model):
    found = {}

    class Spy(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            found[function.__name__] = phase(sys._getframe())
            return function(*args, **kwargs or {})

    model = tiny_model()
    with Spy():
        logits = model(torch.ones(1, 5, dtype=torch.long)).logits
        logits.register_hook(lambda _: found.update(hook=phase(sys._getframe())))
        logits.norm().backward()
    steps = ("linear", "scaled_dot_product_attention", "silu", "hook", "norm")
    assert tuple(found[step] for step in steps) == PHASES


def test_operations_are_counted_as_by_hand(tiny_model):
    model = tiny_model()
    with metered(1, model) as trial, torch.no_grad():
        model(torch.ones(2, 5, dtype=torch.long), logits_to_keep=1)
    layer = 2 * 32 * 32 + 2 * 32 * 16 + 3 * 32 * 48
    assert trial.operations == 2 * (10 * 2 * layer + 2 * 32 * 49152)
    assert (trial.passes, trial.tokens) == (1, 10)
