"""Who is evaluated: a scripted agent, a function, a local model or an endpoint."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from openagent_lib.agents.own_loop import OwnLoop, OwnLoopAgent, has_own_loop
from openagent_lib.conversation import Agent
from openagent_lib.episode import Record
from openagent_lib.errors import InputError, unknown
from openagent_lib.evaluation.judge import Judge
from openagent_lib.evaluation.store import REPLIES
from openagent_lib.files import digest
from openagent_lib.models.cards import resolve_weights
from openagent_lib.plugins import is_plugin, load_plugin
from openagent_lib.redaction import KEY_VARIABLE, SECRET_NAME, without_key
from openagent_lib.sandbox import Sandbox

_SCRIPTED = ("reference", "memoriser", "always-refuse")
_REQUESTS = 8
_JUDGE_KEY = "JUDGE_API_KEY"


@dataclass(frozen=True)
class Player:
    """`start` gets the scripted agents and a working folder. `sandbox` holds its defaults."""

    name: str
    start: Callable[[Mapping[str, Agent], Path], Agent]
    identity: Record = field(default_factory=dict)
    sandbox: Record = field(default_factory=dict)
    is_local: bool = False
    is_scripted: bool = False
    has_own_loop: bool = False
    batch_size: int = 64
    knows_tools: Callable[[], bool] = bool  # Whether a local model's chat template does.

    def protocol(self, on_own_tasks: bool) -> str:
        """The one that it was trained in, or else its own. Only the sandbox suits `compact`."""
        is_native = self.is_local and "protocol" not in self.sandbox
        if is_native and (on_own_tasks or self.knows_tools()):
            return "native"
        return str(self.sandbox.get("protocol", "compact"))


def choose_player(
    agent: str | Agent | OwnLoop | None,
    model: str | None,
    adapter: str | Path | None,
    endpoint: str | None,
    max_tokens: int | None,
    concurrency: int | None,
    timeout: float,
    extra_body: Record | None,
) -> Player:
    if (agent is None) == (model is None and adapter is None and endpoint is None):
        raise InputError("Give either --agent, or --model with any --adapter or --endpoint.")
    if max_tokens is not None and max_tokens < 1:
        raise InputError("--max-tokens must be at least 1.")
    if extra_body and not endpoint:
        raise InputError("--extra-body goes with --endpoint.")
    if concurrency is not None and concurrency < 1:
        raise InputError("--concurrency must be at least 1.")
    if isinstance(agent, str) and not is_plugin(agent):
        if agent not in _SCRIPTED:  # Before the tasks are built, which takes a while.
            raise unknown("agent", agent, _SCRIPTED)
        return Player(agent, lambda scripted, out: _scripted(agent, scripted), is_scripted=True)
    if agent is not None:
        return _function(
            load_plugin(agent) if isinstance(agent, str) else agent, concurrency, timeout
        )
    if endpoint is None:
        return _local(model, adapter, max_tokens)
    if not model or adapter:
        raise InputError(
            "--endpoint needs --model, the name that the server uses, and no --adapter."
        )
    from openagent_lib.agents.endpoint import EndpointAgent
    from openagent_lib.agents.service import Service

    service = Service(endpoint, model, max_tokens or 2048, timeout, extra_body or {})
    added = {"extra_body": _without_credentials(extra_body or None)}
    return Player(
        model,
        lambda scripted, out: EndpointAgent(service, out / REPLIES, concurrency or _REQUESTS),
        {"endpoint": service.url, "max_tokens": service.max_tokens} | added,
        {"protocol": "native"},
    )


def choose_judge(
    model: str | None,
    url: str | None,
    agents_url: str | None,
    concurrency: int | None,
    timeout: float,
) -> Callable[[Path], Judge | None]:
    """Gives a function of the working folder. The agent's key goes to no second address."""
    if not model:
        if url:
            raise InputError("--judge-endpoint goes with --judge, the name of the model there.")
        return lambda out: None
    if not (url := url or agents_url):
        raise InputError("--judge needs --judge-endpoint, or else the agent's --endpoint.")
    from openagent_lib.agents.endpoint import EndpointAgent
    from openagent_lib.agents.service import Service

    is_apart = url != agents_url or _JUDGE_KEY in os.environ
    service = Service(url, model, 2048, timeout, {}, _JUDGE_KEY if is_apart else KEY_VARIABLE)
    return lambda out: Judge(model, EndpointAgent(service, out / REPLIES, concurrency or _REQUESTS))


def _function(agent: Any, concurrency: int | None, timeout: float) -> Player:
    if not callable(agent):
        raise InputError(f"An agent is a function, not a {type(agent).__name__}.")
    name, identity = getattr(agent, "__name__", type(agent).__name__), {"code": _code_digest(agent)}
    if not has_own_loop(agent):
        return Player(name, lambda scripted, out: agent, identity)
    return Player(
        name,
        lambda scripted, out: OwnLoopAgent(agent, timeout),
        identity,
        {"protocol": "native"},
        has_own_loop=True,
        batch_size=concurrency or 1,  # The reader's code may not be safe in threads.
    )


def _scripted(name: str, agents: Mapping[str, Agent]) -> Agent:
    if name not in agents:
        raise unknown("agent", name, agents)
    return agents[name]


def _local(model: str | None, adapter: str | Path | None, max_tokens: int | None) -> Player:
    weights = resolve_weights(model, adapter)

    def knows_tools() -> bool:
        from openagent_lib.models.tool_chat import ToolChat

        return ToolChat.of(weights).is_own

    def start(scripted: Mapping[str, Agent], out: Path) -> Agent:
        from openagent_lib.agents.local import LocalAgent

        return LocalAgent.load(model, adapter, max_new_tokens=max_tokens)

    return Player(
        " + ".join(str(part) for part in (model, adapter) if part),
        start,
        {"weights": weights.digest(), "max_tokens": max_tokens},
        weights.card.model_dump(include=set(Sandbox.model_fields)) if weights.card else {},
        is_local=True,
        knows_tools=knows_tools,
    )


def _code_digest(agent: Agent) -> str:
    """Tells two functions of one name apart, as far as their own code does."""
    code = getattr(agent, "__code__", None) or getattr(type(agent).__call__, "__code__", None)
    if code is None:
        return type(agent).__qualname__
    constants = [c for c in code.co_consts if isinstance(c, str | int | float)]
    return digest([code.co_qualname, code.co_code.hex(), code.co_names, constants])


def _without_credentials(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            k: "[key]" if SECRET_NAME.search(k) else _without_credentials(v)
            for k, v in value.items()
        }
    return json.loads(without_key(json.dumps(value)))
