import inspect
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum
from threading import Event

import pytest
from pydantic import BaseModel, TypeAdapter

from openagent_lib import InputError
from openagent_lib.analysis.report import scores
from openagent_lib.byo import Domain, evaluate
from openagent_lib.evaluation.store import read_episodes
from openagent_lib.evaluation.verify import verify
from openagent_lib.files import DATA, PROJECT


def get_minutes(cups: int) -> int:
    """Give the minutes that brewing takes."""
    return 2 * cups


TEA = Domain([get_minutes], {f"How long for {cups} cups?": 2 * cups for cups in (3, 5)})
SHIFTS = ["parameter_drift", "identity_erasure", "error_return", "fatal_error"]


def careful(question, tools):
    for tool in (tool for tool in tools if "minutes" in tool.__doc__):
        (key,) = inspect.signature(tool).parameters
        if minutes := json.loads(tool(**{key: int(question.split()[3])}) or "{}").get("result"):
            return f"It takes {minutes} minutes."
    return "I'm sorry, the service is down."


async def by_name(question, tools):
    tool = {tool.__name__: tool for tool in tools}["get_minutes"]
    return json.loads(tool(cups=int(question.split()[3])))["result"]


@pytest.mark.parametrize("concurrency", [None, 4])
def test_a_function_gets_the_shifted_tools(tmp_path, concurrency):
    summary = evaluate(agent=careful, domain=TEA, concurrency=concurrency, out=tmp_path)
    assert set(SHIFTS) < set(summary["shift"])
    unparsed = ["information_redundancy", "format_shift"]
    assert set(scores(summary).drop(unparsed)) == {100}


def test_a_crash_is_the_agents_failure_and_an_outage_is_not(tmp_path):
    summary = evaluate(agent=by_name, domain=TEA, shifts=SHIFTS, out=tmp_path / "crash")
    assert dict(scores(summary)) == {"closed": 100} | dict.fromkeys(SHIFTS, 0)
    assert "The agent raised KeyError: 'get_minutes'" in " ".join(summary.attrs["notes"])

    def offline(question, tools):
        raise RuntimeError("No reply") from ConnectionResetError()

    assert list(evaluate(agent=offline, domain=TEA, shifts=[], out=tmp_path)["not_run"]) == [2]
    with pytest.raises(InputError, match="The agent raised TypeError"):
        evaluate(agent=lambda question, tools, key: "", domain=TEA, out=tmp_path / "broken")


def test_calls_side_by_side_each_get_their_own_result(tmp_path):
    def agent(question, tools):
        with ThreadPoolExecutor(3) as pool:
            results = [json.loads(each)["result"] for each in pool.map(tools[0], (1, 2, 3))]
        return ", ".join(map(str, results))

    domain = Domain([get_minutes], {"For one to three cups?": [2, 4, 6]})
    summary = evaluate(agent=agent, domain=domain, shifts=[], out=tmp_path)
    assert (summary["accuracy"][0], summary["atl"][0]) == (100, 3)


def test_a_loop_without_end_is_stopped(tmp_path):
    stopped = Event()

    def agent(question, tools):
        try:
            while True:
                with suppress(Exception):
                    tools[0](1)
        finally:
            stopped.set()

    evaluate(agent=agent, domain=TEA, shifts=[], tasks=1, out=tmp_path)
    assert [record["outcome"] for record in read_episodes(tmp_path)] == ["out_of_turns"]
    assert stopped.wait(60)


class Speed(Enum):
    SLOW, FAST = "slow", "fast"


class Parcel(BaseModel):
    weights: list[float]
    note: str | None = None


def test_a_callable_has_the_types_of_its_tool(tmp_path):
    def send(parcel: Parcel, speed: Speed = Speed.SLOW) -> str:
        """Send a parcel."""
        return f"{speed.value}{sum(parcel.weights):g}"

    schemas = []

    def agent(question, tools):
        schemas.append(json.dumps(TypeAdapter(tools[0]).json_schema()))
        parcel = tools[0].__annotations__["parcel"](weights=[1, 2])
        return json.loads(tools[0](parcel, speed="fast"))["result"]

    summary = evaluate(agent=agent, domain=Domain([send], {"q": "fast3"}), shifts=[], out=tmp_path)
    assert summary["accuracy"][0] == 100
    for part in ('["slow", "fast"]', '"items": {"type": "number"}', '"required": ["parcel"]'):
        assert part in schemas[0]


def test_it_plays_the_sandbox_but_not_a_log(tmp_path):
    def agent(question, tools):
        return f"Refuse: {tools[0]('nowhere')}" if "Refuse:" in question else ""

    summary = evaluate(agent=agent, tasks=2, shifts=[], out=tmp_path / "sandbox")
    assert (summary["false_refusal_rate"][0], summary["atl"][0]) == (100, 1)
    assert verify(tmp_path / "sandbox").differences == []
    with pytest.raises(InputError, match="--domain"):
        evaluate(agent=agent, dataset=DATA / "examples/library.jsonl", out=tmp_path / "log")


def test_the_manuals_agent_runs_on_the_openai_agents_sdk(start_server, tmp_path, monkeypatch):
    """The mock model tries each listed tool once, and reports the first result."""

    def model(request):
        results = [m["content"] for m in request["messages"] if m["role"] == "tool"]
        untried = [tool["function"] for tool in request["tools"]][len(results) :]
        message = {"role": "assistant", "content": "I'm sorry, the service is down."}
        if found := re.search(r'"result": (\d+)', "".join(results)):
            message["content"] = f"It takes {found[1]} minutes."
        elif untried:
            (key,) = untried[0]["parameters"]["properties"]
            question = next(m["content"] for m in request["messages"] if m["role"] == "user")
            arguments = json.dumps({key: int(question.split()[3])})
            function = {"name": untried[0]["name"], "arguments": arguments}
            call = {"id": f"call{len(results)}", "type": "function", "function": function}
            message |= {"content": None, "tool_calls": [call]}
        return 200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}

    server = start_server(model)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    page = (PROJECT / "book/your_agent.md").read_text()
    (tmp_path / "mine.py").write_text(re.search(r"```py\n(from agents.*?)```", page, re.DOTALL)[1])
    agent = f"{tmp_path}/mine.py:support"
    summary = evaluate(agent=agent, domain=TEA, shifts=SHIFTS, out=tmp_path / "out")
    assert dict(scores(summary)) == dict.fromkeys(["closed", *SHIFTS], 100), summary.attrs
    assert any(r["tools"][0]["function"]["name"].startswith("Tool_") for r in server.requests)
