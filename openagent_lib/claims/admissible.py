"""Which measurements may test a claim. Those of a run that has learned nothing may not."""

from collections.abc import Collection
from dataclasses import dataclass

from openagent_lib.analysis.intervals import Draws
from openagent_lib.claims.evidence import Evidence, Lacking, Metric, Shifts, members
from openagent_lib.claims.measured import FLOOR, Measured

_COLLAPSED = 0.5  # Of the closed accuracy of the start.


@dataclass(frozen=True)
class Admissible(Evidence):
    """Leaves out collapsed weights, weights at the floor, and shifts that were `taught`.

    A checkpoint that is left out is passed over, so a claim about early training reads the next.
    """

    measured: Measured
    taught: Collection[str] = ()
    collapsed: Collection[str] = ()  # The arms whose training logs show it.
    start: str = "base"  # The arm that the others were trained from.

    def steps(self, arm: str) -> set[int]:
        return {step for step in self.measured.steps(arm) if not self._objection(arm, step)}

    def measure(
        self, metric: Metric, arm: str, shift: Shifts, step: int | None
    ) -> tuple[Draws, float]:
        if taught := [name for name in members(shift) if name in self.taught]:
            raise Lacking(f"the warm start taught {taught[0]}")
        if objection := self._objection(arm, step):
            raise Lacking(objection)
        return self.measured.measure(metric, arm, shift, step)

    def _objection(self, arm: str, step: int | None) -> str:
        closed = self.measured.episodes(arm, "closed", step)["correct"].mean()
        start = self.measured("accuracy", self.start)
        if arm in self.collapsed or 100 * closed < _COLLAPSED * start.draws[0]:
            return f"{arm} has collapsed"
        return f"{arm} is at the floor" if closed <= FLOOR else ""
