"""Carry a perturbed conversation's changes into its record, and leave all else in it as it was."""

from collections.abc import Iterator, Sequence
from typing import Any

from openagent_lib.byo.formats import calls_of, fresh_ids, tool_call
from openagent_lib.conversation import Conversation, Message
from openagent_lib.episode import Record
from openagent_lib.renaming import Names, references


def written_back(record: Record, after: Conversation) -> Record:
    tools = record.get("tools") or ()
    names = {old["function"]["name"]: new.name for old, new in zip(tools, after.tools, strict=True)}
    names = {old: new for old, new in names.items() if old != new}
    aligned = zip(_aligned(record["messages"], after.messages), after.messages, strict=True)
    changed = record | {"messages": _with_result_names([_updated(*p, names) for p in aligned])}
    if names:
        changed["tools"] = [
            old | {"function": _described(old["function"], new.name, new.description, names)}
            for old, new in zip(tools, after.tools, strict=True)
        ]
        if isinstance(choice := record.get("tool_choice"), dict):
            changed["tool_choice"] = _renamed_under("name", choice, names, whole=True)
    return changed


def _aligned(originals: list[Record], after: Sequence[Message]) -> list[Record]:
    """A record's message for each of `after`, with new ones for the errors and what follows."""
    errors = [message for message in after if message.status == "failed"]
    if not errors:
        return originals
    at = after.index(errors[0]) - 1
    turn, fresh = originals[at], fresh_ids(originals)
    # The first attempt gets the new ids, so that the recorded results answer the second.
    attempt = [call | {"id": next(fresh)} for call in turn["tool_calls"]]
    results = [
        {"role": "tool", "content": error.content, "tool_call_id": call["id"]}
        for call, error in zip(attempt, errors, strict=True)
    ]
    start = [*originals[:at], turn | {"tool_calls": attempt}, *results]
    reply = {"role": "assistant"} | ({"weight": turn["weight"]} if "weight" in turn else {})
    action = after[len(start)].action
    if action and action.kind == "refuse":
        return [*start, reply | {"content": action.text}]
    return [*start, reply | {"content": "", "tool_calls": turn["tool_calls"]}, *originals[at + 1 :]]


def _updated(original: Record, message: Message, names: Names) -> Record:
    updated, content = dict(original), original.get("content")
    if content and message.role != "tool":
        is_text = isinstance(content, str)
        updated["content"] = (
            references(content, names) if is_text else _renamed_under("text", content, names)
        )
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


def _described(function: Record, name: str, description: str, names: Names) -> Record:
    changes = {"name": name} | ({"description": description} if description else {})
    return {**_renamed_under("description", function, names), **changes}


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
