"""WAFT's pools of words, less any word that the dev, test or sealed split uses."""

import re
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from openagent_lib.word_pools import NAMES, VARIED_WORDS, WORDINGS, word_pools


def _texts(value: Any, split: str | None = None) -> Iterator[str]:
    """Every text within `value` or, with `split`, under that key: whole, and by the sentence."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, None if key == split else split)
    elif isinstance(value, tuple):
        for inner in value:
            yield from _texts(inner, split)
    elif split is None:
        text = re.sub(r"{\w*}", "{}", value.casefold())
        sentences = (each for each in re.split(r"(?<=[.?!]) ", text) if " " in each)
        yield from (each.rstrip(".") for each in (text, *sentences))


_BOOKS = word_pools("phrasebooks")
HELD_OUT = {
    *_texts((vars(WORDINGS), vars(NAMES), _BOOKS.blurred), "test"),
    *_texts((NAMES.medical_tools, _BOOKS.medical, "Invoke", "arguments")),
    *_texts(tuple(map(vars, VARIED_WORDS.values()))),
} - set(_texts(_BOOKS.everyday))


def is_held_out(entry: Any) -> bool:
    return not HELD_OUT.isdisjoint(_texts(entry))


def not_held_out(draw: Callable[[], str]) -> str:
    """For words that are put together from parts, and may spell a held-out one by chance."""
    while is_held_out(text := draw()):
        pass
    return text


def _allowed(pools: Any) -> Any:
    if isinstance(pools, dict):
        return {key: _allowed(pool) for key, pool in pools.items()}
    return tuple(e for e in pools if not is_held_out(e)) if isinstance(pools, tuple) else pools


NOUNS, INTERFACES, QUERIES, FEEDBACK = (
    SimpleNamespace(**_allowed(vars(word_pools(f"waft/{name}"))))
    for name in ("nouns", "interfaces", "queries", "feedback")
)
