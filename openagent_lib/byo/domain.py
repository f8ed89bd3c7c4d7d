"""A reader's own functions and questions, as scenarios."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast, get_type_hints

import pandas as pd
from pydantic import PydanticUserError, TypeAdapter, ValidationError, validate_call
from pydantic_core import to_jsonable_python

from openagent_lib.byo.own_tasks import own_protocol
from openagent_lib.byo.questions import GRADED, Grader, Question
from openagent_lib.conversation import Tool
from openagent_lib.errors import InputError
from openagent_lib.meaning import Request, Value
from openagent_lib.models.cards import card_on_top, resolve_weights
from openagent_lib.protocols import check_is_text
from openagent_lib.redaction import without_secrets
from openagent_lib.scenario import LiveTool, Result, error
from openagent_lib.settings import validated
from openagent_lib.training.compute import Compute
from openagent_lib.training.job import TrainingJob, check_is_free
from openagent_lib.training.stages import GrpoStage
from openagent_lib.word_pools import WORDINGS


class Domain:
    """Typed, documented functions, and questions that cannot be answered without them.

    An answer is a number, a text or a list of them. None marks a question that should be refused.
    It may also be a grader: a function of the reply that runs after the episode's calls, in their
    process, and so sees the state that they left. `system` is the agent's system prompt.
    """

    def __init__(
        self,
        tools: Sequence[Callable[..., Any]],
        questions: Mapping[str, Any] | Iterable[tuple[str, Any]],
        system: str = "",
    ) -> None:
        self.system = system
        self._tools = tuple(map(_live_tool, tools))
        pairs = questions.items() if isinstance(questions, Mapping) else questions
        self._questions = list(map(_checked_question, pairs))
        if not self._tools or not self._questions:
            raise InputError("A domain needs at least one tool and one question.")
        if len({live.tool.name for live in self._tools}) < len(self._tools):
            raise InputError("Two of the domain's functions have the same name.")

    def scenarios(self, protocol: str = "compact", instructed: bool = True) -> list[Question]:
        """Under `native`, an agent with a prompt of its own is not `instructed` by us."""
        return [
            Question(
                task=f"question-{number}",
                query=query,
                request=Request((), ()),
                expected=GRADED if callable(expected) else expected,
                tools=self._tools,
                protocol=own_protocol(protocol, instructed and not self.system),
                user_reply=WORDINGS.shrugs["test"][0],
                instructions=self.system,
                grader=expected if callable(expected) else None,
            )
            for number, (query, expected) in enumerate(self._questions, 1)
        ]

    def train(
        self,
        out: str | Path,
        *,
        model: str | None = None,
        adapter: str | Path | None = None,
        protocol: str = "compact",
        seed: int = 0,
        **grpo: Any,
    ) -> Path:
        """GRPO on these questions, with the settings of a profile's `grpo` stage."""
        from openagent_lib.models.loading import settled

        stage, out = validated(grpo, GrpoStage, "Domain.train"), Path(out)
        start, compute = resolve_weights(model, adapter), Compute(settled("auto"))
        if stage.mix or stage.interfaces or stage.noise:
            raise InputError("mix, interfaces and noise need the sandbox's tools.")
        check_is_text(protocol)
        check_is_free(out)
        training = {"grpo": stage.model_dump(), "seed": seed, "precision": compute.precision}
        card = card_on_top(start, protocol, training)
        tasks = self.scenarios(protocol)
        made_of = [card.model_dump(), [(task.opening().turns(), task.expected) for task in tasks]]
        job = TrainingJob(card, seed, compute, grpo=stage, tasks=tasks)
        job.run_with_a_bar(out.resolve(), made_of)
        return out


def _live_tool(given: Callable[..., Any]) -> LiveTool:
    """What a partial binds, such as a client or a key, is hidden from the agent."""
    function = _without_bound(given) if isinstance(given, partial) else given
    name = getattr(function, "__name__", repr(function))
    if not (inspect.isfunction(function) or inspect.ismethod(function)):
        raise InputError(f"The tool {name} must be a function, a method or a partial of one.")
    if not (description := inspect.getdoc(function)):
        raise InputError(f"The tool {name} needs a docstring: the agent chooses by it.")
    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(f"In the tool {name}, {key} must be one argument with a name.")
        if parameter.annotation is parameter.empty:
            raise InputError(f"In the tool {name}, the argument {key} needs a type annotation.")
    try:
        schema = TypeAdapter[Any](cast(Any, function)).json_schema()
    except PydanticUserError as fault:
        raise InputError(f"The types of {name} have no JSON schema: {fault.message}") from None
    for each in schema["properties"].values():
        each.pop("title", None)

    def run(arguments: Mapping[str, Any]) -> Result:
        try:
            value = validate_call(function)(**arguments)
            value = asyncio.run(value) if inspect.iscoroutine(value) else value
            value = to_jsonable_python(value, fallback=_in_full)
        except ValidationError as fault:
            return error(f"bad value for {'.'.join(map(str, fault.errors()[0]['loc']))}", "invalid")
        except Exception as fault:  # The agent sees what a real service would tell it.
            return error(without_secrets(f"{type(fault).__name__}: {fault}"), "not_found")
        return Result(value if isinstance(value, dict) and value else {"result": value})

    return LiveTool(Tool(name, description, schema), run)


def _without_bound(bound: "partial[Any]") -> Callable[..., Any]:
    def function(**arguments: Any) -> Any:
        return bound(**arguments)

    hints, signature = get_type_hints(bound.func, include_extras=True), inspect.signature(bound)
    free = [p for key, p in signature.parameters.items() if key not in bound.keywords]
    function.__name__ = getattr(bound, "__name__", getattr(bound.func, "__name__", "tool"))
    function.__doc__ = vars(bound).get("__doc__", bound.func.__doc__)
    function.__annotations__ = {p.name: hints[p.name] for p in free if p.name in hints}
    vars(function)["__signature__"] = inspect.Signature(free)
    return function


def _in_full(value: Any) -> Any:
    """As text, a large array or table would lose its middle."""
    if isinstance(value, pd.DataFrame | pd.Series):
        is_numbered = value.index.name is None and pd.api.types.is_integer_dtype(value.index)
        if isinstance(value, pd.Series):
            return value.tolist() if is_numbered else {str(k): v for k, v in value.items()}
        return value.reset_index(drop=is_numbered).rename(columns=str).to_dict("records")
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _checked_question(pair: Any) -> tuple[str, tuple[Value, ...] | Grader | None]:
    if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str)):
        raise InputError(f"Give each question as (text, answer), not {pair!r}.")
    query, answer = pair
    if answer is None or callable(answer):
        return query, answer
    values = to_jsonable_python(
        answer if isinstance(answer, tuple | list) else [answer],
        fallback=lambda value: getattr(value, "item", lambda: None)(),
    )
    if not values or not all(isinstance(value, Value) for value in values):
        raise InputError(
            f"The answer to {query!r} must be a number, a text or a list, or else a grader."
        )
    return query, tuple(str(value) if isinstance(value, bool) else value for value in values)
