"""Which kinds of shift a run met before its test. Its test wordings are always new to it."""

from collections.abc import Iterable

from openagent_lib.models.cards import Support

# Practice worlds hold every other kind: as an event within an episode, or as a way in which one
# world differs from the next (names, keys, rules, graph, subject, call syntax).
_NOT_IN_PRACTICE = (
    "instruction_blurring",
    "information_redundancy",
    "semantic_trap",
    "format_shift",
    "trace_simplification",
)


def kinds_seen(shifts: Iterable[str], warm_start: Support | None) -> dict[str, str]:
    """For each shift: "warm start", "never", or "unknown" behind a warm start that is not ours."""

    def seen(shift: str) -> str:
        if warm_start and warm_start.source != "warm-start":
            return "unknown"
        return "warm start" if warm_start and shift not in _NOT_IN_PRACTICE else "never"

    return {shift: seen(shift) for shift in shifts if shift != "closed"}
