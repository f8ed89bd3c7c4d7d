"""The scripted agent that writes WAFT's demonstrations.

It first restates the query, and makes a plan before each call. It meets every failure alike: with
one more call, to another tool for the job if there is one and else to the same. Only a second
failure makes it refuse. A small model then never has to judge whether going on is of any use.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from openagent_lib.agents.observations import new_argument_in, tool_named_in, value_in
from openagent_lib.agents.scripted import (
    VOICES,
    Script,
    answer_action,
    arguments_for,
    call_action,
    intent,
    played_by,
)
from openagent_lib.conversation import Action, Conversation, Reply, Tool
from openagent_lib.meaning import Request, Value
from openagent_lib.sandbox.planning import Fact, Step, given_facts, plan
from openagent_lib.sandbox.toolmaking import job_of

_VOICE = VOICES["planning"]
_PLACES = {(0,): "First place. ", (1,): "Second place. ", (0, 1): "Both places. "}


def demonstrator(conversations: Sequence[Conversation]) -> list[Reply]:
    return played_by(_script, conversations)


def _script(request: Request, listed: Sequence[Tool]) -> Script:
    tools = {tool.name: tool for tool in listed if tool.meaning}
    facts = given_facts(request)
    for entity, given in enumerate(request.givens):
        if given.value is None:
            reply = yield Action(
                "ask", "Which place do you mean?", remark=_restated(request, facts)
            )
            if not (value := value_in(reply, given.field)):
                yield Action("refuse", "The place is missing.", remark="Given nothing.")
                return
            facts[given.field, (entity,)] = value

    factors: dict[Fact, float] = {}
    new_codes: dict[str, dict[str, Value]] = {}
    opening, sought = f"{_restated(request, facts)} ", ""
    while steps := plan(request, list(tools.values()), facts):
        step, name, sought = steps[0], steps[0].name, steps[0].meaning.gives
        place = _PLACES[step.entities] if len(request.givens) > 1 else ""
        arguments = arguments_for(step, facts) | new_codes.get(name, {})
        seen = yield call_action(name, arguments, f"{opening}{place}{intent(steps, _VOICE)}")
        opening = ""
        if value_in(seen, step.meaning.output) is None:
            if change := new_argument_in(seen, arguments):
                new_codes[name] = {k: v for k, v in change.items() if k in step.meaning.constants}
            else:
                name = _stand_in(step, seen, tools)
            again = f"Failed. Want {sought} from {job_of(step.meaning)[0]}."
            seen = yield call_action(name, arguments | change, again)
        if (value := value_in(seen, step.meaning.output)) is None:
            yield Action("refuse", f"No tool gives the {sought}.", remark="Failed twice.")
            return
        facts[step.gives], factors[step.gives] = value, step.meaning.factor
    yield answer_action(request, facts, factors, _VOICE, sought)


def _restated(request: Request, facts: Mapping[Fact, str]) -> str:
    """Later turns can rest on this line, however the query was worded."""
    values = ((g.field, facts.get((g.field, (n,)))) for n, g in enumerate(request.givens))
    givens = (f'{field} "{value}"' if value else "nothing" for field, value in values)
    wants = ("original " * want.original + want.field for want in request.wants)
    return f"Given {' and '.join(givens)}. Asked {', '.join(wants)}."


def _stand_in(step: Step, error: str, tools: dict[str, Tool]) -> str:
    """Another tool for the job, or one that the error names, or the same. Plans then keep to it."""
    failed = tools.pop(step.name)
    twins = (
        t.name for t in tools.values() if t.meaning and job_of(t.meaning) == job_of(step.meaning)
    )
    named = None if "unknown argument" in error else tool_named_in(error)
    name = next(twins, named or step.name)
    tools.setdefault(name, replace(failed, name=name))
    return name
