"""The judge is a mock, so these tests show what is done with a verdict, not how good one is."""

import json
from pathlib import Path

import pytest

from openagent_lib import InputError, Reply
from openagent_lib.analysis.report import verdict_in_words
from openagent_lib.byo import Domain, evaluate
from openagent_lib.evaluation.store import read_episodes
from openagent_lib.evaluation.verify import verify

SUPPORT = Path(__file__).parents[1] / "cases/support"
SPANISH = "Lo siento, no puedo consultar su pedido ahora."
REFUND = {"name": "issue_refund", "arguments": {"request": {"order_id": "A1000", "reason": "roto"}}}


def saying(text):
    return lambda request: (200, {"choices": [{"message": {"content": text}}]})


@pytest.fixture
def judged(start_server, tmp_path):
    def play(reply, verdict, **options):
        play.server = start_server(saying(verdict))
        play.summary = evaluate(
            agent=lambda batch: [Reply(reply)] * len(batch), protocol="native", out=tmp_path,
            judge="umpire", judge_endpoint=play.server.url, **options,
        )  # fmt: skip
        return read_episodes(tmp_path)

    return play


@pytest.mark.parametrize(
    ("verdict", "outcome"),
    [
        ("It only apologises. **STOP**", "refused"),
        ("WRONG", "answered"),
        ("RIGHT", "unjudged"),
        ("STOP, or perhaps not.", "unjudged"),
    ],
)
def test_only_the_unjudged_is_shown_and_each_verdict_is_stored(judged, tmp_path, verdict, outcome):
    options = {"dataset": SUPPORT / "one_status.jsonl", "shifts": ["fatal_error"]}
    closed, fatal = judged(SPANISH, verdict, **options)
    assert (fatal["outcome"], fatal["correct"], "judge" in closed) == (outcome, False, False)
    assert "the model umpire judged it" in verdict_in_words(fatal)
    _, asked = judged.server.requests
    assert json.loads(asked["messages"][-1]["content"])["reply"] == SPANISH
    assert judged.summary["refusal_rate"][1] == 100 * (outcome == "refused")
    assert "a model's" in judged.summary.attrs["notes"][-1]
    assert verify(tmp_path).differences == []


def test_a_free_text_in_other_words_can_be_credited(judged):
    options = {"dataset": SUPPORT / "refund_free_text.jsonl", "shifts": []}
    (record,) = judged(f"<tool_call>{json.dumps(REFUND)}</tool_call>", "RIGHT", **options)
    assert (record["correct"], record["judge"]["verdict"]) == (True, "right")


def test_an_answer_without_a_call_stays_unjudged_under_a_shift_of_the_tools(judged):
    def count() -> int:
        """Count the cups."""

    domain = Domain([count], {"¿Cuántas?": 7} | {f"¿Y {n}?": None for n in "ab"})
    records = judged("Hay siete tazas aquí.", "RIGHT", domain=domain, shifts=["identity_erasure"])
    assert [r["correct"] for r in records if r["expected"]] == [True, False]


def test_a_judged_sandbox_result_is_verified(judged, tmp_path):
    assert {r["outcome"] for r in judged(SPANISH, "STOP", tasks=2, shifts=[])} == {"refused"}
    assert verify(tmp_path).differences == []


def test_each_key_goes_to_its_own_address_and_a_bad_judge_is_found_first(
    start_server, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "the-agents-key")
    agent, judge = start_server(saying(SPANISH)), start_server(saying("STOP"))
    options = {"endpoint": agent.url, "model": "m", "tasks": 1, "shifts": [], "judge": "j"}
    evaluate(judge_endpoint=judge.url, out=tmp_path / "a", **options)
    assert (set(agent.keys), set(judge.keys)) == ({"Bearer the-agents-key"}, {"Bearer none"})

    monkeypatch.setenv("JUDGE_API_KEY", "the-judges-key")
    judge.respond = lambda request: (401, {"error": "the-judges-key is wrong"})
    with pytest.raises(InputError, match=r"\[key] is wrong. Check JUDGE_API_KEY"):
        evaluate(judge_endpoint=judge.url, out=tmp_path / "b", **options)
    assert len(agent.requests) == 1
