"""OpenAgent's 19 shifts in four tiers, with the closed world and the backup control."""

from openagent_lib.shifts.interaction import BACKUP_CONTROL, INTERACTION
from openagent_lib.shifts.internalization import INTERNALIZATION
from openagent_lib.shifts.perception import PERCEPTION
from openagent_lib.shifts.reasoning import REASONING
from openagent_lib.shifts.shift import Draw, Shift

TIERS = {1: "perception", 2: "interaction", 3: "reasoning", 4: "internalization"}

_CLOSED = Shift("closed", None, "", lambda scenario, draw: scenario)
SHIFTS = {
    shift.id: shift
    for shift in (_CLOSED, *PERCEPTION, BACKUP_CONTROL, *INTERACTION, *REASONING, *INTERNALIZATION)
}

__all__ = ["SHIFTS", "TIERS", "Draw", "Shift"]
