"""Read and build messages of the inner form, OpenAI's chat."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

from openagent_lib.conversation import Call
from openagent_lib.episode import Record

CODE = r"```.*?```|`[^`\n]*`"  # Markdown's. A tag that stands in it is talked about, not used.


def text_of(message: Record) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))


def has_media(message: Record) -> bool:
    parts = message["content"] if isinstance(message.get("content"), list) else ()
    return any(part["type"] != "text" for part in parts)


def set_text(message: Record, text: str) -> None:
    """Replaces all of a message's text, and keeps its media."""
    content = message.get("content")
    media = [part for part in content if "text" not in part] if isinstance(content, list) else []
    message["content"] = [{"type": "text", "text": text}, *media] if media else text


def content_of(parts: list[Record]) -> str | list[Record]:
    """Plain text where the parts hold nothing else, since every chat template takes that."""
    is_text = all(p.get("type") == "text" and isinstance(p.get("text"), str) for p in parts)
    return text_of({"content": parts}) if is_text else parts


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def image(url: str) -> Record:
    return {"type": "image_url", "image_url": {"url": url}}


def calls_of(message: Record) -> tuple[Call, ...]:
    functions = (call["function"] for call in message.get("tool_calls") or ())
    return tuple(Call(f["name"], json.loads(f["arguments"])) for f in functions)


def tool_call(call: Call) -> Record:
    arguments = as_text(call.arguments)
    return {"type": "function", "function": {"name": call.name, "arguments": arguments}}


def fresh_ids(messages: list[Record]) -> Iterator[str]:
    used = {call.get("id") for message in messages for call in message.get("tool_calls") or ()}
    return (name for name in (f"call{number:05}" for number in count(1)) if name not in used)


def without_nulls(fields: Record) -> Record:
    if None not in fields.values():  # The usual case, and much faster.
        return dict(fields)
    return {key: value for key, value in fields.items() if value is not None}


def renamed_keys(fields: Record, keys: dict[str, str]) -> Record:
    return {keys.get(key, key): value for key, value in fields.items()}


def joined(pieces: list[Record]) -> Record:
    """One assistant's turn, from a format that logs its thoughts, text and calls apart."""
    turn = {key: value for piece in pieces for key, value in piece.items()}
    contents = [piece["content"] for piece in pieces if piece.get("content")]
    parts = (
        [{"type": "text", "text": each}] if isinstance(each, str) else each for each in contents
    )
    turn["content"] = content_of([part for each in parts for part in each])
    if calls := [call for piece in pieces for call in piece.get("tool_calls") or ()]:
        turn["tool_calls"] = calls
    if thoughts := [each for piece in pieces if (each := piece.get("reasoning_content"))]:
        turn["reasoning_content"] = "\n".join(thoughts)
    return turn
