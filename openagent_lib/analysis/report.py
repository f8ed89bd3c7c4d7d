"""Show an evaluation: a short table for the terminal, and one self-contained HTML page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from openagent_lib.episode import Record
from openagent_lib.shifts import TIERS

EXAMPLES_PER_SHIFT = 3

_HEADINGS = {
    "accuracy": "accuracy",
    "touched_accuracy": "touched",
    "touched_delta": "touched Δ",
    "ter": "TER",
    "aes": "AES",
    "refusal_rate": "refusals",
    "false_refusal_rate": "false refusals",
}


def short_table(summary: pd.DataFrame) -> pd.DataFrame:
    """The main columns as text. A "~" marks an estimate."""
    table = summary[["shift", "n"]].copy()
    for column, heading in _HEADINGS.items():
        table[heading] = [_number(value, 2 if column == "aes" else 1) for value in summary[column]]
    table["accuracy"] = table["accuracy"].mask(summary["estimated"], "~" + table["accuracy"])
    return table


def report_html(agent: str, summary: pd.DataFrame, records: Sequence[Record]) -> str:
    environment = Environment(
        loader=PackageLoader("openagent_lib.analysis", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters["number"] = _number
    examples = {
        shift: sorted((r for r in records if r["shift"] == shift and r["touched"]), key=went_well)
        for shift in summary["shift"]
    }
    return environment.get_template("report.html.j2").render(
        agent=agent,
        rows=summary.to_dict("records"),
        headings=_HEADINGS,
        tiers=TIERS,
        examples={shift: found[:EXAMPLES_PER_SHIFT] for shift, found in examples.items()},
        went_well=went_well,
    )


def went_well(record: Record) -> bool:
    """Solved or, where it could not be, refused."""
    return bool(record["correct"] if record["expected"] else record["outcome"] == "refused")


def _number(value: Any, decimals: int = 1) -> str:
    return "" if pd.isna(value) else f"{value:.{decimals}f}"
