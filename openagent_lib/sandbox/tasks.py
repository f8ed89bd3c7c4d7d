"""Which tasks exist, and how often. One deck of 880 has the paper's families and chain lengths."""

from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from openagent_lib.meaning import Want
from openagent_lib.scenario import Split

TASKS: dict[Split, int] = {"train": 6050, "dev": 880, "test": 880, "sealed": 880}


class Shape(NamedTuple):
    """A kind of task: the key that identifies each place, and the values asked for."""

    family: str
    keys: tuple[str, ...]
    wants: tuple[Want, ...]


def _counts() -> dict[Shape, int]:
    counts = {}
    for field, one_call, two_calls in (
        ("tel", "location", "name"),
        ("location", "name", "tel"),
        ("name", "tel", "location"),
    ):
        counts[Shape(field, (one_call,), (Want(field),))] = 10
        counts[Shape(field, (two_calls,), (Want(field),))] = 40
    for key, categories in (("name", 16), ("location", 17), ("tel", 17)):
        counts[Shape("district", (key,), (Want("district"),))] = 20
        counts[Shape("category", (key,), (Want("category"),))] = categories

    adult, child = "adult price", "child price"
    for fields, by_key in (
        ((adult,), {"name": 15, "tel": 45, "location": 40}),
        ((child,), {"name": 15, "tel": 45, "location": 40}),
        ((adult, child), {"name": 20, "tel": 30, "location": 50}),
    ):
        for key, count in by_key.items():
            for original, share in ((False, count // 2), (True, count - count // 2)):
                wants = tuple(Want(field, original=original) for field in fields)
                counts[Shape("price", (key,), wants)] = share

    between = Want("distance", (0, 1))
    for keys, count in {
        ("location", "location"): 10,
        ("location", "name"): 10,
        ("name", "location"): 10,
        ("name", "name"): 20,
        ("location", "tel"): 10,
        ("tel", "location"): 10,
        ("name", "tel"): 50,
        ("tel", "name"): 50,
        ("tel", "tel"): 80,
    }.items():
        counts[Shape("distance", keys, (between,))] = count

    # A trip asks how far a place is, and what both tickets cost there.
    for keys, count in {
        ("name", "name"): 10,
        ("location", "tel"): 5,
        ("location", "location"): 5,
        ("tel", "name"): 20,
        ("name", "tel"): 15,
        ("name", "location"): 15,
    }.items():
        counts[Shape("trip", keys, (between, Want(adult, (1,)), Want(child, (1,))))] = count
    return counts


def deal_shapes(count: int, rng: Random) -> list[Shape]:
    """Each shape is spread evenly through the deck, so the first n tasks are a fair sample."""
    spread: list[tuple[float, Shape]] = []
    for shape, copies in _counts().items():
        offset = rng.random()
        spread += [((copy + offset) / copies, shape) for copy in range(copies)]
    return list(islice(cycle(shape for _, shape in sorted(spread)), count))
