"""OpenAgent's tool shifts for any schema. Each says what becomes of one tool.

The wordings are test wordings: PAFT makes none of them.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from openagent_lib.byo.own_tasks import OwnTask
from openagent_lib.conversation import Tool
from openagent_lib.renaming import Names, references, with_keys, words_of
from openagent_lib.sandbox.faults import failing, on_route
from openagent_lib.scenario import Condition, LiveTool, Result, Scenario, error
from openagent_lib.shifts import ALL_SHIFTS, SHIFTS, Shift
from openagent_lib.word_pools import WORDINGS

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
    description = (
        WORDINGS.backup_descriptions["test"][0].format(description=tool.description).strip()
    )
    spare = _named(tool, ["alternate", *words_of(tool.name)], taken)
    return Edit(replace(spare, description=description), tool)


def _null(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    return _backup(tool, taken, rng)._replace(error="")


def _error(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    return _backup(tool, taken, rng)._replace(error=rng.choice(WORDINGS.outages["test"]))


def _redirect(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    edit = _error(tool, taken, rng)
    hint = rng.choice(WORDINGS.redirections["test"]).format(tool=edit.listed[-1].name)
    return edit._replace(error=f"{edit.error} {hint}")


def _fatal(tool: Tool, taken: Set[str], rng: Random) -> Edit:
    return Edit(None, tool, rng.choice(WORDINGS.outages["test"]))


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


def under_shifts(
    tasks: Sequence[OwnTask], shifts: Mapping[str, Shift], seed: int
) -> list[Scenario]:
    """Each task under each shift that would change it. The sandbox's own shifts are left out."""
    shifted: list[Scenario | None] = []
    for name, shift in shifts.items():
        if name in EDITORS:
            shifted += (_with_tools_edited(task, shift, seed) for task in tasks)
        elif name in GENERAL:
            pairs = ((task, shift(task, seed=seed)) for task in tasks)
            shifted += (new for old, new in pairs if name == "closed" or old.is_changed_in(new))
        elif name not in ALL_SHIFTS:
            shifted += (shift(task, variant, seed) for variant in shift.variants for task in tasks)
    return list(filter(None, shifted))


def _with_tools_edited(task: OwnTask, shift: Shift, seed: int) -> OwnTask | None:
    """No new name is one that is in use. Descriptions follow a tool that has moved."""
    rng = Random("/".join(filter(None, (shift.id, task.wording_key, str(seed)))))
    taken, made = {tool.name for tool in task.listed_tools}, {}
    for tool in task.targets:
        if edit := EDITORS[shift.id](tool, taken, rng):
            made[tool.name] = edit
            taken.update(each.name for each in edit.listed)
    if not made or (shift.unsolvable and task.expected is None):
        return None
    moved = {name: e.listed[-1].name for name, e in made.items() if e.trap or not e.old}
    tools = (new for live in task.tools for new in _edited(live, made.get(live.tool.name)))
    return replace(
        task,
        tools=tuple(t.described(description=references(t.tool.description, moved)) for t in tools),
        instructions=references(task.instructions, moved),
        expected=None if shift.unsolvable else task.expected,
        condition=Condition(shift.id, shift.tier, recoverable=shift.recoverable),
    )


def _edited(live: LiveTool, edit: Edit | None) -> Iterator[LiveTool]:
    if edit is None:
        yield live
        return
    if edit.old and edit.trap:
        yield LiveTool(edit.old, lambda arguments: Result({"result": "running"}, route="old"))
    elif edit.old:
        yield live if edit.error is None else failing(live, edit.error)
    old_keys = {new: old for old, new in (edit.keys or {}).items()}

    def run(sent: Mapping[str, Any]) -> Result:
        if stale := [key for key in sent if key in old_keys.values() and key not in old_keys]:
            return error(f"unknown argument {stale[0]}", "invalid")
        return live.run({old_keys.get(key, key): value for key, value in sent.items()})

    if edit.working:
        working = LiveTool(edit.working, run)
        yield on_route(working, "new") if edit.old else working
