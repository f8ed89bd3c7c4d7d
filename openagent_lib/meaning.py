"""What a perfect reader would take from a query and from a tool's documentation.

Scripted agents cannot read prose, so they get these in its place. Both restate visible text only:
neither says whether a tool works, or what it will return. Language models never see them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

Value = str | int | float


class Slot(NamedTuple):
    """Where an argument comes from: a field of the n-th entity, or one part of an "a,b" field."""

    field: str
    entity: int = 0
    part: int | None = None


@dataclass(frozen=True)
class Meaning:
    """A tool gives one field, under the key `output`, as `factor` times its original value."""

    gives: str
    output: str
    inputs: Mapping[str, Slot]
    constants: Mapping[str, Value] = field(default_factory=dict)
    factor: float = 1
    backup: bool = False


class Given(NamedTuple):
    """How the query identifies an entity. The value is None where the query leaves it out."""

    field: str
    value: str | None


class Want(NamedTuple):
    """One value that the query asks for, about the entities at these positions."""

    field: str
    entities: tuple[int, ...] = (0,)
    original: bool = False


@dataclass(frozen=True)
class Request:
    """The entities that a query names, and the values it asks for, in order."""

    givens: tuple[Given, ...]
    wants: tuple[Want, ...]
