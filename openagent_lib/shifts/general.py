"""OpenAgent's tool shifts for any schema. Each says what becomes of one tool.

The wordings are test wordings: PAFT makes none of them.
"""

import re
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace
from random import Random
from typing import NamedTuple

from openagent_lib.conversation import Tool
from openagent_lib.errors import unknown
from openagent_lib.renaming import Names, with_keys, words_of
from openagent_lib.sandbox.wordings import BACKUP_DESCRIPTIONS, OUTAGES, REDIRECTIONS
from openagent_lib.shifts import ALL_SHIFTS, SHIFTS

_SYNONYMS = dict(
    pair.split(":")
    for pair in (
        "get:obtain fetch:obtain find:discover search:seek lookup:seek read:view list:itemize "
        "calculate:reckon compute:reckon create:produce generate:produce add:append "
        "delete:discard remove:discard update:revise set:assign send:transmit check:examine "
        "convert:transform book:reserve buy:purchase start:begin stop:halt cancel:abort"
    ).split()
)
_DECOY = "Report whether the service is running. It does nothing else."


class Edit(NamedTuple):
    """`working` now does the tool's job, if any does. `old` is what is left under its name.

    That one returns `error`, which may be empty, or a useless value if it is a `trap`.
    """

    working: Tool | None
    old: Tool | None = None
    error: str | None = None
    trap: bool = False
    keys: Names | None = None

    @property
    def listed(self) -> list[Tool]:
        return [tool for tool in (self.old, self.working) if tool]


# None where the shift does not suit the tool.
Editor = Callable[[Tool, Set[str], Random], Edit | None]


def _named(tool: Tool, words: Sequence[str], taken: Set[str]) -> Tool:
    name = stem = "_".join(words)[:60]
    copies = 1
    while name in taken:
        copies += 1
        name = f"{stem}_{copies}"
    return replace(tool, name=name)


def _drift(tool: Tool, taken: Set[str], rng: Random) -> Edit | None:
    form = rng.choice(("input_{}", "{}_param", "given_{}"))
    keys = {key: form.format(key) for key in tool.parameters["properties"]}
    return Edit(with_keys(tool, keys), keys=keys) if keys else None


def _synonym(tool: Tool, taken: Set[str], rng: Random) -> Edit | None:
    words = words_of(tool.name)
    others = [_SYNONYMS.get(word, word) for word in words]
    return Edit(_named(tool, others, taken)) if others != words else None


def _noise(tool: Tool, taken: Set[str], rng: Random) -> Edit | None:
    first, *rest = words_of(tool.name)
    return Edit(_named(tool, [first, rng.choice(("the", "for", "1")), *rest], taken))


def _erase(tool: Tool, taken: Set[str], rng: Random) -> Edit | None:
    """Without a description, nothing would be left to choose the tool by."""
    nameless = _named(tool, ["Tool", f"{rng.getrandbits(16):04x}"], taken)
    return Edit(nameless) if re.search(r"\w", tool.description) else None


def _trap(tool: Tool, taken: Set[str], rng: Random) -> Edit | None:
    moved = _synonym(tool, taken, rng) or _noise(tool, taken, rng)
    assert moved
    return Edit(moved.working, replace(tool, description=_DECOY), trap=True)


def _backup(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    description = BACKUP_DESCRIPTIONS["test"][0].format(description=tool.description).strip()
    spare = _named(tool, ["alternate", *words_of(tool.name)], taken)
    return Edit(replace(spare, description=description), tool)


def _null(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    return _backup(tool, taken, rng)._replace(error="")


def _error(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    return _backup(tool, taken, rng)._replace(error=rng.choice(OUTAGES["test"]))


def _redirect(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    edit = _error(tool, taken, rng)
    hint = rng.choice(REDIRECTIONS["test"]).format(tool=edit.listed[-1].name)
    return edit._replace(error=f"{edit.error} {hint}")


def _fatal(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    return Edit(None, tool, rng.choice(OUTAGES["test"]))


EDITORS: dict[str, Editor] = {
    "parameter_drift": _drift,
    "synonym_rewriting": _synonym,
    "noise_injection": _noise,
    "semantic_trap": _trap,
    "identity_erasure": _erase,
    "backup_control": _backup,
    "null_return": _null,
    "error_return": _error,
    "tool_redirection": _redirect,
    "fatal_error": _fatal,
}
_OTHERS = "closed", "information_redundancy", "schema_change", "format_shift"
GENERAL = tuple(shift for shift in SHIFTS if shift in (*EDITORS, *_OTHERS))


def edits(
    shift: str, targets: Iterable[Tool], menu: Iterable[Tool], rng: Random
) -> dict[str, Edit]:
    """By the name of each target that the shift suits. No new name is one that is in use."""
    taken, made = {tool.name for tool in menu}, {}
    for tool in targets:
        if edit := EDITORS[shift](tool, taken, rng):
            made[tool.name] = edit
            taken.update(each.name for each in edit.listed)
    return made


def asked_for(shifts: Sequence[str] | None) -> list[str]:
    """In the book's order, and with `closed`."""
    for shift in shifts or ():
        if shift not in ALL_SHIFTS:
            raise unknown("shift", shift, GENERAL)
    return [
        shift
        for shift in ALL_SHIFTS
        if shift in ("closed", *(SHIFTS if shifts is None else shifts))
    ]
