"""WAFT's pools of words, less any word that the dev, test or sealed split uses."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from random import Random
from types import SimpleNamespace
from typing import Any, NamedTuple

from openagent_lib.word_pools import NAMES, VARIED_WORDS, WORDINGS, word_pools

_HEADLESS_WEIGHT = 20  # Else the hundreds of mentions that are put together would drown them.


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


class Vocabulary(NamedTuple):
    """The nouns that a world may have, and the ways in which its users mention a place."""

    nouns: SimpleNamespace
    mentions: Mapping[str, tuple[str, ...]]


USUAL = Vocabulary(NOUNS, QUERIES.mentions)


@cache
def wider_vocabulary() -> Vocabulary:
    more = word_pools("waft/more")
    mentions = {
        field: tuple(f"{head} {link}".strip() for head in more.heads for link in links)
        + more.mentions.get(field, ()) * _HEADLESS_WEIGHT
        for field, links in more.links.items()
    }
    nouns = _joined(vars(NOUNS), _allowed(more.nouns))
    return Vocabulary(SimpleNamespace(**nouns), {**QUERIES.mentions, **_allowed(mentions)})


def with_made_up_nouns(vocabulary: Vocabulary, rng: Random) -> Vocabulary:
    """Half of the nouns that a world may draw are new words, which no model can have memorised."""
    parts = word_pools("waft/more").word_parts.values()

    def doubled(pool: Any) -> Any:
        if isinstance(pool, dict):
            return {key: doubled(inner) for key, inner in pool.items()}
        words = (not_held_out(lambda: "".join(map(rng.choice, parts))) for _ in pool)
        return (*pool, *(word if isinstance(pool[0], str) else (word,) for word in words))

    pools = vars(vocabulary.nouns)
    drawn = {key: doubled(pool) for key, pool in pools.items() if key != "sandbox"}
    return vocabulary._replace(nouns=SimpleNamespace(**pools | drawn))


def _joined(pools: Any, more: Any) -> Any:
    if not isinstance(pools, dict):
        return pools + more
    return pools | {key: _joined(pools[key], added) for key, added in more.items()}
