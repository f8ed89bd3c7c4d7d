"""Carry a perturbed conversation's changes into its record, and leave all else in it as it was."""

from collections.abc import Iterator, Sequence
from typing import Any

from openagent_lib.byo.formats import calls_of, fresh_ids, tool_call
from openagent_lib.conversation import Conversation, Message, Tool
from openagent_lib.episode import Record
from openagent_lib.renaming import Names, references


def written_back(record: Record, before: Conversation, after: Conversation) -> Record:
    # A renamed tool, and a copy of one, still has the very schema that was read for it.
    entries = zip(before.tools, record.get("tools") or (), strict=True)
    sources = {id(tool.parameters): entry for tool, entry in entries}
    pairs = zip(before.tools, after.tools, strict=False)
    is_renamed = len(before.tools) == len(after.tools)
    names = {old.name: new.name for old, new in pairs if is_renamed and old.name != new.name}
    aligned = zip(_aligned(record["messages"], after.messages), after.messages, strict=True)
    changed = record | {"messages": _with_result_names([_updated(*p, names) for p in aligned])}
    if after.tools != before.tools:
        changed["tools"] = [_described(sources[id(t.parameters)], t, names) for t in after.tools]
    if (choice := record.get("tool_choice")) and after.messages != before.messages and not names:
        changed["tool_choice"] = "auto"  # A forced call would forbid the backup and the refusal.
    elif isinstance(choice, dict):
        changed["tool_choice"] = _renamed_under("name", choice, names, whole=True)
    return changed


def _aligned(originals: list[Record], after: Sequence[Message]) -> list[Record]:
    """A record's message for each of `after`, with new ones for the errors and what follows."""
    failures = [at for at, message in enumerate(after) if message.status == "failed"]
    if not failures:
        return originals
    first, last = failures[0] - 1, failures[-1] + 1
    turn, fresh, aligned = originals[first], fresh_ids(originals), originals[:first]
    reply = {"role": "assistant", "content": ""} | {k: turn[k] for k in ("weight",) if k in turn}
    # The attempts that fail get new ids, so that the recorded results answer the one that works.
    for at in range(first, last, 1 + len(turn["tool_calls"])):
        attempt = [call | {"id": next(fresh)} for call in turn["tool_calls"]]
        aligned.append((turn if at == first else reply) | {"tool_calls": attempt})
        aligned += (
            {"role": "tool", "content": error.content, "tool_call_id": call["id"]}
            for call, error in zip(attempt, after[at + 1 :], strict=False)
        )
    if (action := after[last].action) and action.kind == "refuse":
        return [*aligned, reply | {"content": action.text}]
    return [*aligned, reply | {"tool_calls": turn["tool_calls"]}, *originals[first + 1 :]]


def _updated(original: Record, message: Message, names: Names) -> Record:
    updated, content = dict(original), original.get("content")
    if content and message.role != "tool":
        is_text = isinstance(content, str)
        updated["content"] = (
            references(content, names) if is_text else _renamed_under("text", content, names)
        )
    if isinstance(thoughts := original.get("reasoning_content"), str):
        updated["reasoning_content"] = references(thoughts, names)
    if message.no_loss:
        updated["weight"] = 0
    if message.action and message.action.calls:
        updated["tool_calls"] = []
        calls = zip(original["tool_calls"], calls_of(original), message.action.calls, strict=True)
        for entry, old, new in calls:
            same = old.arguments == new.arguments  # Then they keep their spelling too.
            function = entry["function"] | (
                {"name": new.name} if same else tool_call(new)["function"]
            )
            updated["tool_calls"].append(entry | {"function": function})
    return updated


def _with_result_names(messages: list[Record]) -> list[Record]:
    def renamed() -> Iterator[Record]:
        called: dict[str, str] = {}
        for message in messages:
            called |= {c["id"]: c["function"]["name"] for c in message.get("tool_calls") or ()}
            named = message["role"] == "tool" and message.get("name")
            yield message | {"name": called[message["tool_call_id"]]} if named else message

    return list(renamed())


def _described(entry: Record, tool: Tool, names: Names) -> Record:
    changes = {"name": tool.name} | ({"description": tool.description} if tool.description else {})
    return entry | {"function": _renamed_under("description", entry["function"], names) | changes}


def _renamed_under(key: str, value: Any, names: Names, whole: bool = False) -> Any:
    """Renames tools in the texts under `key`, at any depth. With `whole`, such a text is a name."""
    if isinstance(value, list):
        return [_renamed_under(key, each, names, whole) for each in value]
    if not isinstance(value, dict):
        return value
    renamed = {name: _renamed_under(key, each, names, whole) for name, each in value.items()}
    if isinstance(text := value.get(key), str):
        renamed[key] = names.get(text, text) if whole else references(text, names)
    return renamed
