"""EFP and SBP: a call meets an error, and the agent goes round it or stops.

The failing call stays supervised, because it was the right call when it was made.
"""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from openagent_lib.conversation import Action, Call, Conversation, Message
from openagent_lib.paft.symbols import another_name
from openagent_lib.sandbox.planning import plan
from openagent_lib.sandbox.wordings import NEW_VALUES, OUTAGES, REDIRECTIONS
from openagent_lib.scenario import as_json

_REFUSALS = (
    "The tool for this has failed, and no other can do its job.",
    "That step is not possible any more, so I have no answer.",
    "I cannot get this without the broken tool.",
    "There is no way round that error.",
)

Correction = Callable[[Call], Call]


def recover_from_anomaly(conversation: Conversation, rng: Random) -> Conversation | None:
    """EFP: (call, result) becomes (call, anomaly, corrected call, result)."""
    if not (candidates := _first_uses(conversation)):
        return None
    at, call = rng.choice(candidates)
    anomaly = rng.random() < 0.5 and _new_value(conversation, call, rng)
    text, correct = anomaly or _redirection(conversation, call, rng)

    def after_the_news(message: Message) -> Message:
        action = message.action
        if not action or (calls := tuple(map(correct, action.calls))) == action.calls:
            return message
        return conversation.saying(replace(action, calls=calls))

    retry = conversation.saying(Action("call", calls=(correct(call),)))
    later = map(after_the_news, conversation.messages[at + 1 :])
    return _failing_at(conversation, at, text).extended(retry, *later)


def end_in_refusal(conversation: Conversation, rng: Random) -> Conversation | None:
    """SBP: (call, result, ...) becomes (call, fatal error, refusal)."""
    fatal = [at for at, call in _first_uses(conversation) if _is_needed(conversation, call.name)]
    if not fatal:
        return None
    refusal = conversation.saying(Action("refuse", rng.choice(_REFUSALS)))
    outage = rng.choice(OUTAGES["train"])
    return _failing_at(conversation, rng.choice(fatal), outage).extended(refusal)


def _first_uses(conversation: Conversation) -> list[tuple[int, Call]]:
    """Each tool's first call, where that is alone in its turn and did not already fail."""
    found, used = [], set[str]()
    messages = conversation.messages
    for at, message in enumerate(messages[:-1]):
        calls = message.action.calls if message.action else ()
        if len(calls) == 1 and calls[0].name not in used and messages[at + 1].status == "ok":
            found.append((at, calls[0]))
        used.update(call.name for call in calls)
    return found


def _is_needed(conversation: Conversation, name: str) -> bool:
    """Where the tool graph is known, never teach giving up while another route is open."""
    others = [tool for tool in conversation.tools if tool.name != name]
    return conversation.request is None or plan(conversation.request, others) is None


def _failing_at(conversation: Conversation, at: int, text: str) -> Conversation:
    error = Message("tool", as_json({"error": text}), status="failed")
    return replace(conversation, messages=(*conversation.messages[: at + 1], error))


def _redirection(conversation: Conversation, call: Call, rng: Random) -> tuple[str, Correction]:
    successor = another_name(call.name, {tool.name for tool in conversation.tools}, rng)
    hint = rng.choice(REDIRECTIONS["train"]).format(tool=successor)

    def correct(later: Call) -> Call:
        return replace(later, name=successor) if later.name == call.name else later

    return f"{rng.choice(OUTAGES['train'])} {hint}", correct


def _new_value(
    conversation: Conversation, call: Call, rng: Random
) -> tuple[str, Correction] | None:
    """Changes a whole-number setting or, failing that, a text. A measurement stays as it is."""
    schemas = {tool.name: tool.parameters.get("properties", {}) for tool in conversation.tools}
    types = {key: schema.get("type") for key, schema in schemas.get(call.name, {}).items()}
    sent = call.arguments.items()
    codes = [key for key, value in sent if types.get(key) == "integer" and isinstance(value, int)]
    if not (keys := codes or [key for key, value in sent if isinstance(value, str)]):
        return None
    key = rng.choice(keys)
    old = call.arguments[key]
    new = old + rng.randint(1, 7) if codes else f"{old}-{rng.randint(2, 9)}"

    def correct(later: Call) -> Call:
        stale = later.name == call.name and later.arguments.get(key) == old
        return Call(later.name, {**later.arguments, key: new}) if stale else later

    return rng.choice(NEW_VALUES["train"]).format(key=key, old=old, new=new), correct
