"""Judge every claim, on a set of runs and on the paper's own tables."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

import pandas as pd

from openagent_lib.analysis.intervals import is_clearly_positive
from openagent_lib.claims.admissible import Admissible
from openagent_lib.claims.evidence import Comparison, Evidence
from openagent_lib.claims.measured import Measured
from openagent_lib.claims.published import Published, paper_tables
from openagent_lib.claims.stand_ins import FULLY_TUNED, IN_THE_RACE, RACERS, StandIns
from openagent_lib.claims.statements import CLAIMS, ON_TABLE_1
from openagent_lib.episode import Record


class Scoreboard(NamedTuple):
    """One row a claim, and one row for each comparison in it, in our runs and in the paper."""

    claims: pd.DataFrame
    parts: pd.DataFrame


def verdict(parts: Sequence[Comparison]) -> str:
    """What the intervals show, where one training seed settles nothing.

    One part that is clearly false settles it, even where others could not be measured.
    """
    margins = [part.margin for part in parts]
    if any(is_clearly_positive(-margin.draws) and margin.seeds > 1 for margin in margins):
        return "fails"
    if any(margin.lacks for margin in margins):
        return "not testable"
    settled = all(is_clearly_positive(margin.draws) and margin.seeds > 1 for margin in margins)
    return "holds" if settled else "inconclusive"


def leaning(parts: Sequence[Comparison]) -> str:
    """Of an inconclusive claim: "true" if every measured value is on its side, and else "false"."""
    if verdict(parts) != "inconclusive":
        return ""
    # Rounded, so that a tie is a tie on every machine.
    return "true" if all(round(part.margin.estimate.value, 9) > 0 for part in parts) else "false"


def reason(parts: Sequence[Comparison]) -> str:
    """The obstacle, or the comparison that the verdict turns on."""
    found = verdict(parts)
    if found == "not testable":
        return next(why for part in parts for why in part.margin.lacks)
    deciding = [part for part in parts if verdict([part]) == found]
    worst = min(deciding, key=lambda part: part.margin.estimate.value)
    one_seed = ", with one seed" if worst.margin.seeds == 1 else ""
    return f"{worst}: the margin is {worst.margin.estimate:+.2f}{one_seed}"


@cache
def on_the_paper() -> dict[str, list[Comparison]]:
    """The claims that OpenAgent's tables can be put through."""
    tables = paper_tables()
    table_1, appendix = (Published(tables[(tables["table"] == 1) == one]) for one in (True, False))
    return {
        name: claim.test(table_1 if name in ON_TABLE_1 else appendix)
        for name, claim in CLAIMS.items()
        if not claim.reported
    }


def scoreboard(
    measured: Measured,
    practised: Collection[str] = (),
    collapsed: Collection[str] = (),
    race: Measured | None = None,
) -> Scoreboard:
    """The warm start has `practised` some kinds of shift, and some arms have `collapsed`.

    A `race` has a GRPO that learns the task, so CIPR's and NoisyAgent's claims take theirs from it.
    OpenAgent's claims are tested there a second time.
    """
    claims, parts = [], []
    for name, claim in CLAIMS.items():
        taught = [shift for shift in claim.untaught if shift in practised]
        ours = Admissible(measured, taught, collapsed)
        raced = Admissible(race, taught, collapsed, start=IN_THE_RACE["base"]) if race else None
        sources = _sources(name, ours, raced)
        found = {source: claim.test(evidence) for source, evidence in sources.items()}
        if list(map(str, found.get("sft_full", []))) == list(map(str, found["ours"])):
            del found["sft_full"]  # The claim does not name `sft`.
        leans = {source: leaning(comparisons) for source, comparisons in found.items()}
        reasons = {source: reason(comparisons) for source, comparisons in found.items()}
        if name in on_the_paper():
            found["paper"] = on_the_paper()[name]
        margins = [part.margin for part in found["ours"]]
        seeds = min((margin.seeds for margin in margins if not margin.lacks), default=None)
        verdicts = {source: verdict(comparisons) for source, comparisons in found.items()}
        claims.append(
            {
                "claim": name,
                "verdict": verdicts["ours"],
                "provisional": seeds == 1 and verdicts["ours"] != "not testable",
                "seeds": seeds,
                "lacks": "; ".join(dict.fromkeys(why for m in margins for why in m.lacks)),
                "verdict_sft_full": verdicts.get("sft_full"),
                "verdict_paper": verdicts.get("paper"),
                "reported": claim.reported,
                "statement": claim.statement,
                "leans": leans["ours"],
                "leans_sft_full": leans.get("sft_full"),
                "reason": reasons["ours"],
                "reason_sft_full": reasons.get("sft_full"),
                "changed": claim.changed,
                "verdict_race": verdicts.get("race"),
                "leans_race": leans.get("race"),
                "reason_race": reasons.get("race"),
            }
        )
        parts += [_row(name, source, part) for source in found for part in found[source]]
    return Scoreboard(pd.DataFrame(claims).astype({"seeds": "Int64"}), pd.DataFrame(parts))


def _sources(claim: str, ours: Admissible, race: Admissible | None) -> dict[str, Evidence]:
    """The evidence that a claim is tested on. That of "ours" gives its verdict."""
    if not claim.startswith("C"):
        return {"ours": StandIns(ours, IN_THE_RACE, race) if race else ours}
    sources: dict[str, Evidence] = {"ours": ours}
    if FULLY_TUNED["sft"] in ours.measured.arms:
        sources["sft_full"] = StandIns(ours, FULLY_TUNED, ours)
    if race:
        sources["race"] = StandIns(race, RACERS, race)
    return sources


def _row(claim: str, source: str, part: Comparison) -> Record:
    margin = zip(("margin", "margin_low", "margin_high"), part.margin.estimate, strict=True)
    return {
        "claim": claim,
        "source": source,
        "comparison": str(part),
        "left": part.left.estimate.value,
        "right": part.right.estimate.value,
        **dict(margin),
        "verdict": verdict([part]),
    }
