"""The pools of names and wordings in data/words. Each file says what its pools are for."""

from collections.abc import Sequence
from random import Random
from types import SimpleNamespace
from typing import Any

import yaml

from openagent_lib.files import DATA
from openagent_lib.scenario import VARIED, Split


def word_pools(name: str) -> SimpleNamespace:
    """Lists come as tuples, so that no caller can change a pool."""
    return SimpleNamespace(**_frozen(yaml.safe_load((DATA / f"words/{name}.yaml").read_bytes())))


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _frozen(each) for key, each in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _add(pools: dict[str, Any], split: Split, added: dict[str, Any]) -> None:
    for key, value in added.items():
        if isinstance(value, dict):
            _add(pools.setdefault(key, {}), split, value)
        else:
            pools.setdefault(key, {})[split] = value


def one_of(pool: str | Sequence[str], rng: Random) -> str:
    """A pool of one wording may be that wording itself, and then no die is cast."""
    return pool if isinstance(pool, str) else rng.choice(pool)


WORDINGS, NAMES, PRACTICE = map(word_pools, ("wordings", "names", "practice"))
# A varied split keeps all its words in one file, so that the file can be sealed.
VARIED_WORDS = {split: word_pools(split) for split in VARIED}
for _split, _words in VARIED_WORDS.items():
    _add(vars(WORDINGS), _split, _words.wordings)
    _add(vars(NAMES), _split, _words.names)
