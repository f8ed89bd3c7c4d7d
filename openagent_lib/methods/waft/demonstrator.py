"""The scripted agent that writes WAFT's demonstrations.

It first restates the query, and makes a plan before each call. It meets every failure alike: with
one more call, to another tool for the job if there is one and else to the same. Only a second
failure makes it refuse. A small model then never has to judge whether going on is of any use.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from openagent_lib.agents.observations import new_argument_in, tool_named_in, value_in
from openagent_lib.agents.scripted import (
    VOICES,
    Script,
    arguments_for,
    call_action,
    intent,
    played_by,
)
from openagent_lib.conversation import Action, Conversation, Reply, Tool
from openagent_lib.meaning import Request, Value, Want
from openagent_lib.sandbox.planning import Fact, Step, given_facts, plan
from openagent_lib.sandbox.toolmaking import job_of
from openagent_lib.scoring import tidy

_VOICE = VOICES["planning"]
_PLACES = {(0,): "First place. ", (1,): "Second place. ", (0, 1): "Both places. "}


def demonstrator(conversations: Sequence[Conversation]) -> list[Reply]:
    return played_by(_script, conversations)


def bare_demonstrator(conversations: Sequence[Conversation]) -> list[Reply]:
    """Makes the same calls, and writes nothing before them."""
    return [
        Reply(c.protocol.write(replace(c.protocol.read(reply.text), remark="")))
        for c, reply in zip(conversations, demonstrator(conversations), strict=True)
    ]


def _script(request: Request, listed: Sequence[Tool]) -> Script:
    tools = {tool.name: tool for tool in listed if tool.meaning}
    priced = {tool.meaning.gives for tool in listed if tool.meaning and tool.meaning.factor != 1}
    facts = given_facts(request)
    for entity, given in enumerate(request.givens):
        if given.value is None:
            reply = yield Action(
                "ask", "Which place do you mean?", remark=_restated(request, facts, priced)
            )
            if not (value := value_in(reply, given.field)):
                yield Action("refuse", "The place is missing.", remark="Given nothing.")
                return
            facts[given.field, (entity,)] = value

    factors: dict[Fact, float] = {}
    new_codes: dict[str, dict[str, Value]] = {}
    opening = f"{_restated(request, facts, priced)} "
    while steps := plan(request, list(tools.values()), facts):
        step, name, sought = steps[0], steps[0].name, steps[0].meaning.gives
        place = _PLACES[step.entities] if len(request.givens) > 1 else ""
        arguments = arguments_for(step, facts) | new_codes.get(name, {})
        remark = f"{opening}{place}{intent(steps, _VOICE)}{_what_follows(steps)}"
        seen = yield call_action(name, arguments, remark)
        opening = ""
        if value_in(seen, step.meaning.output) is None:
            if change := new_argument_in(seen, arguments):
                new_codes[name] = {k: v for k, v in change.items() if k in step.meaning.constants}
            else:
                name = _stand_in(step, seen, tools)
            advice = [*change.values(), *([name] if name != step.name and name in seen else [])]
            told, takes = advice[0] if advice else "nothing", job_of(step.meaning)[0]
            again = f"Failed. Told {told}. Want {sought} from {takes}."
            seen = yield call_action(name, arguments | change, again)
        if (value := value_in(seen, step.meaning.output)) is None:
            yield Action("refuse", f"No tool gives the {sought}.", remark="Failed twice.")
            return
        facts[step.gives], factors[step.gives] = value, step.meaning.factor
    yield _answer(request.wants, facts, factors)


def _restated(request: Request, facts: Mapping[Fact, str], priced: Collection[str]) -> str:
    """Later turns can rest on this line. Without quotes, a value keeps the query's tokens."""
    values = ((g.field, facts.get((g.field, (n,)))) for n, g in enumerate(request.givens))
    givens = (f"{field} {value}" if value else "nothing" for field, value in values)
    asked = ", ".join(want.field for want in request.wants)
    if request.wants[-1].field in priced:
        # Either word must be said, so that the model looks for it in the query.
        asked += " only" * (len(request.wants) == 1)
        asked += ", original" if request.wants[-1].original else ", as is"
    return f"Given {' and '.join(givens)}. Asked {asked}."


def _what_follows(steps: Sequence[Step]) -> str:
    """Said before the call that gives a price, or the model fetches the other price as well."""
    if steps[0].meaning.factor == 1:
        return ""
    return f" Then {steps[1].want.field}." if steps[1:] else " Then answer."


def _answer(
    wants: Sequence[Want], facts: Mapping[Fact, str], factors: Mapping[Fact, float]
) -> Action:
    """A small model knows its tables in words and whole numbers, so it divides by the tenths."""
    values, remarks = [], ["Done."]
    for want in wants:
        value = seen = facts[want.field, want.entities]
        if want.original:
            factor = factors[want.field, want.entities]
            whole = float(seen) / factor
            value = str(tidy(whole))
            remarks.append(
                f"Original {want.field}, factor {factor}: "
                f"{seen} divided by {tidy(factor * 10)} is {tidy(whole / 10)}, so {value}."
            )
        values.append(value)
    return Action("answer", ", ".join(values), remark=" ".join(remarks))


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
