"""Why an episode went wrong: the first of these that is true of it."""

from openagent_lib.analysis.table import own_results
from openagent_lib.episode import Record

_ENDINGS = {
    "cut_off": "was cut off",
    "malformed": "wrote a malformed reply",
    "refused": "refused a solvable task",
}


def went_well(record: Record) -> bool:
    """Solved or, where it could not be, refused."""
    return bool(record["correct"] if record["expected"] else record["outcome"] == "refused")


def failure_mode(record: Record) -> str | None:
    """None for a success, and for an episode that the service did not run."""
    if went_well(record) or record["outcome"] == "not_run":
        return None
    if record["outcome"] in _ENDINGS:
        return _ENDINGS[record["outcome"]]
    results = own_results(record)
    statuses, routes = ([result[key] for result in results] for key in ("status", "route"))
    one_step = "given" in record
    still_calling = record["outcome"] == "out_of_turns" or (one_step and bool(results))
    tests = {
        "kept calling instead of stopping": not record["expected"] and still_calling,
        "answered an unsolvable task": not record["expected"],
        "repeated a failing call": statuses.count("failed") > 1,
        "ran out of turns": record["outcome"] == "out_of_turns",
        "answered without a call": not results,
        "made an invalid call": "invalid" in statuses,
        "answered past a failed call": "failed" in statuses and "new" not in routes,
        "trusted the old tool": "old" in routes and "new" not in routes,
        "called the wrong tool": one_step and not record["right_tools"],
        "sent wrong arguments, or too few or too many calls": one_step,
    }
    return next((mode for mode, holds in tests.items() if holds), "gave a wrong answer")
