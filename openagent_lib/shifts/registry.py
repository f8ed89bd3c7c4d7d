"""Every shift by its id, and a reader's own by the file that holds it."""

import re
from collections.abc import Iterable

from openagent_lib.errors import InputError, unknown
from openagent_lib.plugins import is_plugin, load_plugin
from openagent_lib.shifts.cipr import PERTURBATIONS, UNINFORMATIVE_NAMES, WITH_NAMES_HIDDEN
from openagent_lib.shifts.interaction import BACKUP_CONTROL, INTERACTION
from openagent_lib.shifts.internalization import INTERNALIZATION
from openagent_lib.shifts.noisyagent import NOISES
from openagent_lib.shifts.perception import PERCEPTION
from openagent_lib.shifts.reasoning import REASONING
from openagent_lib.shifts.recovery import RECOVERY
from openagent_lib.shifts.shift import Shift

TIERS = {1: "perception", 2: "interaction", 3: "reasoning", 4: "internalization"}

ALL_SHIFTS = {
    shift.id: shift
    for shift in (
        Shift("closed", None, "", lambda scenario, draw: scenario),
        *PERCEPTION, BACKUP_CONTROL, *INTERACTION, *REASONING, *INTERNALIZATION,
        *PERTURBATIONS, UNINFORMATIVE_NAMES, *WITH_NAMES_HIDDEN, *NOISES, *RECOVERY,
    )
}  # fmt: skip

# Written out, because defaults and pools follow it: a new shift must not change a recorded run.
PAPER_SHIFTS = tuple(
    "closed instruction_blurring information_redundancy schema_change parameter_drift "
    "synonym_rewriting noise_injection semantic_trap identity_erasure backup_control format_shift "
    "null_return error_return tool_redirection value_redirection rule_change trace_simplification "
    "logic_inversion missing_condition fatal_error domain_shift".split()
)
SHIFTS = {name: ALL_SHIFTS[name] for name in PAPER_SHIFTS}


def in_play_order(names: Iterable[str], offered: Iterable[str] = ALL_SHIFTS) -> tuple[str, ...]:
    """With `closed`, which every comparison needs, and with a reader's own at the end."""
    names = dict.fromkeys(["closed", *names])
    for name in names:
        if name not in ALL_SHIFTS and not is_plugin(name):
            raise unknown("shift", name, offered)
    return (*(name for name in ALL_SHIFTS if name in names), *filter(is_plugin, names))


def own_shifts(entries: Iterable[str | Shift]) -> dict[str, Shift]:
    """The reader's own among these, by name. One that is given as an object is named ":ID"."""
    own = {}
    for entry in entries:
        if isinstance(entry, Shift) and entry != ALL_SHIFTS.get(entry.id):
            own[f":{entry.id}"] = entry
        elif isinstance(entry, str) and is_plugin(entry):
            own[entry] = load_plugin(entry)
    taken = set(ALL_SHIFTS)
    for name, shift in own.items():
        if not isinstance(shift, Shift):
            raise InputError(f"{name} must be a Shift, not a {type(shift).__name__}.")
        if shift.id in taken or not re.fullmatch(r"\w[\w.+-]*", shift.id):
            raise InputError(f"The id {shift.id!r} must be one word that no other shift has.")
        taken.add(shift.id)
    return own
