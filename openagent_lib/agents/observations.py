"""How the reference agent reads a tool's text: values, advice, and signs of a passing fault."""

import re
from collections.abc import Mapping
from typing import Any

from openagent_lib.meaning import Value
from openagent_lib.word_pools import WORDINGS

_VALUE = r'"?([\w.,-]*\w)'
_PASSING = re.compile(r"\b(again|retry|brief|busy|moment|temporar|transient|timed out)", re.I)
_OWN_FAULT = re.compile("unknown (tool|argument)|no record found")


def value_in(text: str, key: str) -> str | None:
    """The value under `key`: in "KEY is VALUE" or any form with punctuation between them."""
    if key not in text or re.search(r"\berror\b", text):
        return None
    found = re.search(rf"\b{re.escape(key)}(?: is | ?[^\w\s][^\w\n]*){_VALUE}", text)
    return found[1] if found else None


def tool_named_in(text: str) -> str | None:
    """Prose has no underscores, so a word with one is a tool's name."""
    found = re.search(r"\w+_\w+", text)
    return found[0] if found else None


def new_argument_in(text: str, sent: Mapping[str, Any]) -> dict[str, Value]:
    """The argument that an error asks to change, with its new value; empty if there is none."""
    for key, old in sent.items():
        new = rf"({re.escape(old)}-\d)" if isinstance(old, str) else rf"(?!{old}\b)(\d\d?)"
        found = re.search(rf"\b{new}\b", text)
        if found and re.search(rf"\b{re.escape(key)}\b", text):
            return {key: found[1] if isinstance(old, str) else int(found[1])}
    return {}


def deserves_another_try(text: str, sent: Mapping[str, Any]) -> bool:
    """An error is passing or our own fault, or the result breaks off or is about another input."""
    if "error" in text:
        return bool(_PASSING.search(text) or _OWN_FAULT.search(text))
    echoes = {value_in(text, key) for keys in WORDINGS.echo_keys.values() for key in keys} - {None}
    return text.count("{") > text.count("}") or not echoes <= set(map(str, sent.values()))
