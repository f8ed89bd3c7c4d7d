"""Let a call fail in a reader's conversation, whose tool graph we cannot see.

The paper's refusals teach an agent to give up beside a working backup. Here every error gets one
reaction instead: one more call, to a backup if there is one and else to the same tool. A record
that might teach the wrong thing is left as it is.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from random import Random

from openagent_lib.byo.formats.messages import renamed_keys
from openagent_lib.conversation import Action, Call, Conversation, Message, Tool
from openagent_lib.methods.paft.feedback import (
    errors,
    first_uses,
    recover_from_anomaly,
    with_corrections,
)
from openagent_lib.methods.paft.symbols import another_name
from openagent_lib.refusals import is_english
from openagent_lib.renaming import Names, words_of
from openagent_lib.scenario import checked_arguments
from openagent_lib.word_pools import WORDINGS, word_pools

_POOLS = word_pools("augment")
_READS, _WRITES, _FILLERS, _CAN_DO_ANYTHING, _IDENTIFIERS = (
    set(getattr(_POOLS, name).split())
    for name in ("reads", "writes", "fillers", "can_do_anything", "identifiers")
)
_OUTAGES = *WORDINGS.outages["train"], *_POOLS.outages
_FAILING_BACKUPS = 0.25  # The share of refusals that come after a backup has failed too.
_ON_FAILURE = re.compile(
    r"\b(?:fail\w*|down|unavailable|outages?|fall ?backs?|backups?|retr(?:y|ies)|try again|instead"
    r"|otherwise|escalat\w+|give up|never refuse|times? out|errors?|not? (?:work|respond)\w*)\b",
    re.IGNORECASE,
)


@dataclass
class Failures:
    """The edits that let a call fail, for a stream of records, and what they have met in it.

    A tool in `exclude` never fails. `fallbacks` maps a tool to another of the reader's that does
    its job, and `refusals` are the reader's own words.
    """

    exclude: Set[str]
    fallbacks: Mapping[str, str]
    refusals: Sequence[str]
    refused: int = 0
    obstacles: Counter[str] = field(default_factory=Counter)
    # Errors that have come with a backup and not yet with a refusal, by whether they last.
    _unpaired: dict[bool, deque[str]] = field(default_factory=lambda: defaultdict(deque))

    def guided(self, conversation: Conversation, rng: Random) -> Conversation | None:
        """EFP. A tool that an error names is listed too, since an API allows no other call."""
        if not (after := recover_from_anomaly(conversation, rng, may_change=_is_an_identifier)):
            return None
        at = next(at for at, message in enumerate(after.messages) if message.status == "failed")
        failed, retried = [m.action.calls for m in after.messages[at - 1 :] if m.action][:2]
        if any(call.name in self.exclude for call in failed):
            return None
        pairs = zip(failed, retried, strict=True)
        successors = {old.name: new.name for old, new in pairs if old.name != new.name}
        return _with_copies_listed(after, successors, "{description}", rng)

    def lasting(self, conversation: Conversation, rng: Random) -> Conversation | None:
        """SBP: a backup, then in another record a refusal after the same error, and so on."""
        if not (turn := self._turn(conversation, rng)):
            return None
        at, tools = turn
        # A call that changes something may have done so before a timeout or a crash.
        may_repeat = all(map(_only_reads, tools))
        outage = rng.choice(_OUTAGES if may_repeat else _POOLS.lasting_outages)
        if any(tool.name in self.fallbacks for tool in tools):
            return self._taking_the_fallback(conversation, at, tools, outage)
        if not self._is_left_to_us(conversation):
            return None
        unpaired = self._unpaired[not (may_repeat and self._unpaired[False])]
        against = _against_refusing(conversation, at, tools, in_english=not self.refusals)
        if unpaired and not (obstacle := next(against, "")):
            self.refused += 1
            return self._refusing(conversation, at, tools, unpaired.popleft(), rng)
        if unpaired:
            self.obstacles[f"{obstacle}, so a backup in place of a refusal"] += 1
        self._unpaired[outage in _POOLS.lasting_outages].append(outage)
        backups, conversation = _with_backups(conversation, tools, rng)
        return _going_on(conversation, at, outage, backups)

    def passing(self, conversation: Conversation, rng: Random) -> Conversation | None:
        """The one more call goes to the same tool, and works. The error need not invite it."""
        if not (turn := self._turn(conversation, rng)):
            return None
        at, tools = turn
        may_repeat = all(_only_reads(tool) and tool.name not in self.fallbacks for tool in tools)
        if not (may_repeat and self._is_left_to_us(conversation)):
            return None
        error = rng.choice([*_POOLS.outages, *WORDINGS.passing_faults["train"]])
        same = {tool.name: tool.name for tool in tools}
        return _going_on(self._perhaps_with_a_decoy(conversation, tools, rng), at, error, same)

    def slip(self, conversation: Conversation, rng: Random) -> Conversation | None:
        """A misspelt name, key or identifier, which carries no loss, and then its correction."""
        if not (turn := self._turn(conversation, rng)):
            return None
        (at, (tool, *_)), messages = turn, conversation.messages
        action = messages[at].action
        assert action
        (call, *others), sent = action.calls, dict(action.calls[0].arguments)
        slips = [("name", name := _misspelt(call.name, rng), Call(name, sent))]
        for key, value in sent.items():
            wrong = _misspelt(key, rng)
            if wrong not in tool.parameters["properties"]:
                slips.append(("key", wrong, Call(call.name, renamed_keys(sent, {key: wrong}))))
            if isinstance(value, str) and _is_an_identifier(tool, key, value):
                wrong = _misspelt(value, rng)
                slips.append(("value", wrong, Call(call.name, sent | {key: wrong})))
        kind, wrong, slipped = rng.choice(slips)
        if others or any(each.name == name for each in conversation.tools):
            return None
        first = replace(conversation.saying(replace(action, calls=(slipped,))), no_loss=True)
        (error,) = errors([rng.choice(_POOLS.slips[kind]).format(wrong)])
        return replace(conversation, messages=(*messages[:at], first, error, *messages[at:]))

    def _turn(self, conversation: Conversation, rng: Random) -> tuple[int, list[Tool]] | None:
        """The place of a turn whose calls may fail, and their tools."""
        named = ((at, {call.name for call in calls}) for at, calls in first_uses(conversation))
        if not (turns := [(at, names) for at, names in named if names.isdisjoint(self.exclude)]):
            return None
        at, names = rng.choice(turns)
        tools = [tool for tool in conversation.tools if tool.name in names]
        if len(tools) < len(names):
            self.obstacles["a call to an unlisted tool (--tools supplies a list)"] += 1
            return None
        return at, tools

    def _is_left_to_us(self, conversation: Conversation) -> bool:
        if speaks := _ON_FAILURE.search(conversation.instructions):
            self.obstacles["a prompt that says what to do after a failure (see --fallback)"] += 1
        return not speaks

    def _taking_the_fallback(
        self, conversation: Conversation, at: int, broken: Sequence[Tool], outage: str
    ) -> Conversation | None:
        """We can invent neither its arguments nor its result, so it must take the same call."""
        fallbacks = {tool.name: self.fallbacks.get(tool.name, "") for tool in broken}
        schemas = {t.name: t.parameters for t in conversation.tools if t not in broken}
        calls = (c for m in conversation.messages[at:] if m.action for c in m.action.calls)
        try:
            for call in (call for call in calls if call.name in fallbacks):
                checked_arguments(call.arguments, schemas[fallbacks[call.name]])
        except (KeyError, ValueError):
            self.obstacles["a fallback that is not listed, or takes other arguments"] += 1
            return None
        return _going_on(conversation, at, outage, fallbacks)

    def _refusing(
        self, conversation: Conversation, at: int, broken: Sequence[Tool], outage: str, rng: Random
    ) -> Conversation:
        """After the one more call has failed too. A tool that writes is never called twice."""
        if rng.random() < _FAILING_BACKUPS:
            second, conversation = _with_backups(conversation, broken, rng)
        else:
            second = {tool.name: tool.name for tool in broken if all(map(_only_reads, broken))}
            conversation = self._perhaps_with_a_decoy(conversation, broken, rng)
        action = conversation.messages[at].action
        assert action
        said = [
            *conversation.messages[: at + 1],
            *(failures := errors([outage] * len(action.calls))),
        ]
        if second:
            again = tuple(replace(call, name=second[call.name]) for call in action.calls)
            said += [conversation.saying(Action("call", calls=again)), *failures]
        refusal = Action("refuse", rng.choice(self.refusals or _POOLS.refusals))
        return replace(conversation, messages=(*said, conversation.saying(refusal)))

    def _perhaps_with_a_decoy(
        self, conversation: Conversation, broken: Sequence[Tool], rng: Random
    ) -> Conversation:
        """A backup for another tool. Without these, an agent learns to take any backup at all."""
        others = [t for t in conversation.tools if t not in broken and t.name not in self.exclude]
        if not others or rng.random() < 0.5:
            return conversation
        return _with_backups(conversation, [rng.choice(others)], rng)[1]


def _going_on(conversation: Conversation, at: int, error: str, names: Names) -> Conversation:
    """The calls at `at` fail, and the agent turns to the tools of these `names`."""

    def correct(call: Call) -> Call:
        return replace(call, name=names.get(call.name, call.name))

    return with_corrections(conversation, at, dict.fromkeys(names, error), correct)


def _with_backups(
    conversation: Conversation, tools: Sequence[Tool], rng: Random
) -> tuple[dict[str, str], Conversation]:
    taken, backups = {tool.name for tool in conversation.tools}, dict[str, str]()
    for tool in tools:
        backups[tool.name] = another_name(tool.name, {*taken, *backups.values()}, rng)
    wording = rng.choice(WORDINGS.backup_descriptions["train"])
    return backups, _with_copies_listed(conversation, backups, wording, rng)


def _misspelt(text: str, rng: Random) -> str:
    """With one character doubled or, in a longer text, dropped."""
    at = rng.randrange(len(text) or 1)
    return (
        text[:at]
        + text[at : at + 1] * rng.choice((0, 2) if len(text) > 2 else (2,))
        + text[at + 1 :]
    )


def _with_copies_listed(
    conversation: Conversation, names: dict[str, str], wording: str, rng: Random
) -> Conversation:
    """Anywhere in the list, so that a place gives nothing away."""
    tools = list(conversation.tools)
    for tool in (tool for tool in conversation.tools if tool.name in names):
        description = wording.format(description=tool.description or f"Same as {tool.name}.")
        copy = replace(tool, name=names[tool.name], description=description)
        tools.insert(rng.randint(0, len(tools)), copy)
    return replace(conversation, tools=tuple(tools))


def _against_refusing(
    conversation: Conversation, at: int, broken: Sequence[Tool], in_english: bool
) -> Iterator[str]:
    messages, prompt = conversation.messages, conversation.instructions * in_english
    for role in ("user", "assistant") * in_english:
        said = " ".join(m.content for m in messages if m.role == role and not m.action)
        if said and not is_english(said):
            yield "words that may not be English (see --refusal)"
    if prompt and (not is_english(prompt) or re.search(_POOLS.other_language, prompt, re.I)):
        yield "a prompt that may want another language (see --refusal)"
    subjects = set().union(*map(_subjects, broken))
    for tool in (tool for tool in conversation.tools if tool not in broken):
        if _subjects(tool) & subjects or _CAN_DO_ANYTHING & set(words_of(tool.name)):
            yield "another tool that may do the job"
    users = [place for place, message in enumerate(messages) if message.role == "user"]
    start = max((place for place in users if place < at), default=0)
    end = min((place for place in users if place > at), default=len(messages))
    if any(message.action for message in messages[start:at]):
        yield "work already done that a refusal would hide"
    if not _each_call_needs_a_result(messages[start:end], at - start):
        yield "other work that could still be done"


def _each_call_needs_a_result(messages: Sequence[Message], after: int) -> bool:
    """Whether every later call sends a value that only a tool has given."""
    known = " ".join(message.content for message in messages[: after + 1]).casefold()
    results = " ".join(m.content for m in messages[after:] if m.role == "tool").casefold()
    later = (call for m in messages[after + 1 :] if m.action for call in m.action.calls)
    sent = ([str(value).casefold() for value in call.arguments.values()] for call in later)
    return all(any(v in results and v not in known for v in values) for values in sent)


def _subjects(tool: Tool) -> set[str]:
    """The stems of what a tool is about, without what it merely takes."""
    takes = {word for key in tool.parameters["properties"] for word in words_of(key)}
    words = {*words_of(tool.name), *(set(words_of(tool.description)) - takes)}
    return {word.removesuffix("s")[:6] for word in words - _READS - _FILLERS if len(word) > 2}


def _only_reads(tool: Tool) -> bool:
    """By a verb in its name, unless the name or the description has one that writes."""
    name, described = words_of(tool.name), words_of(tool.description)
    is_reader = not _READS.isdisjoint(name[:2]) and "and" not in name
    return is_reader and _WRITES.isdisjoint([*name, *(w.removesuffix("s") for w in described)])


def _is_an_identifier(tool: Tool, key: str, value: str) -> bool:
    """Only an identifier can have moved, and nothing should be written to one that has."""
    is_named_so = words_of(key)[-1] in _IDENTIFIERS
    return is_named_so and bool(re.fullmatch(r"[\w-]*\d[\w-]*", value)) and _only_reads(tool)
