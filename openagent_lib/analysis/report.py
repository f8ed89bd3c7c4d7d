"""Show an evaluation: a short table for the terminal, and one self-contained HTML page."""

import base64
import gzip
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from openagent_lib.analysis.failures import failure_mode, went_well
from openagent_lib.analysis.intervals import percentage
from openagent_lib.analysis.table import own_results
from openagent_lib.episode import Record
from openagent_lib.shifts import TIERS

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
    lost = [column for column in ("not_run", "cut_off") if summary[column].any()]
    table = summary[["shift", "n", *lost]].copy()
    for column, heading in _HEADINGS.items():
        table[heading] = [_number(value, 2 if column == "aes" else 1) for value in summary[column]]
    table["accuracy"] = table["accuracy"].mask(summary["estimated"], "~" + table["accuracy"])
    return table


def scores(summary: pd.DataFrame) -> "pd.Series[float]":
    """One figure for each shift: accuracy on touched tasks or, if none is solvable, refusals."""
    by_shift = summary.set_index("shift")
    return by_shift["touched_accuracy"].fillna(by_shift["refusal_rate"])


def report_html(
    agent: str, summary: pd.DataFrame, records: Sequence[Record], notes: Sequence[str] = ()
) -> str:
    environment = Environment(
        loader=PackageLoader("openagent_lib.analysis", "page"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters["number"] = _number
    modes = list(map(failure_mode, records))
    weakest_first = scores(summary).sort_values(kind="stable").index
    rows = summary.set_index("shift", drop=False).loc[weakest_first].to_dict("records")
    return environment.get_template("report.html.j2").render(
        agent=agent,
        notes=notes,
        total=len(records),
        glance=_glance(records),
        rows=rows,
        modes=_mode_counts(records, modes),
        episodes=_packed(records, modes),
    )


def _glance(records: Sequence[Record]) -> list[Record]:
    """Success on the closed tasks, and on those that each tier's shifts touch."""
    ran = pd.DataFrame(
        [(r.get("seed", 0), r["task"], _group(r), went_well(r)) for r in records if _counts(r)],
        columns=["seed", "task", "group", "well"],
    )
    titles = {"closed": "Closed world"} | {
        f"tier-{n}": f"{n}. {name.title()}" for n, name in TIERS.items()
    }
    groups = {group: ran[ran["group"] == group] for group in titles}
    return [
        {
            "tag": f"group:{group}",
            "title": titles[group],
            "n": len(rows),
            "rate": percentage(rows, "well"),
        }
        for group, rows in groups.items()
    ]


def _counts(record: Record) -> bool:
    return bool(record["touched"] and record["outcome"] != "not_run")


def _group(record: Record) -> str:
    in_a_tier = record["tier"] and record["shift"] != "backup_control"
    return f"tier-{record['tier']}" if in_a_tier else record["shift"]


def _mode_counts(records: Sequence[Record], modes: Sequence[str | None]) -> list[Record]:
    pairs = [
        (mode, r["shift"]) for r, mode in zip(records, modes, strict=True) if mode and r["touched"]
    ]
    return [
        {
            "name": mode,
            "count": count,
            "shifts": Counter(s for m, s in pairs if m == mode).most_common(3),
        }
        for mode, count in Counter(mode for mode, _ in pairs).most_common()
    ]


def _packed(records: Sequence[Record], modes: Sequence[str | None]) -> str:
    """Every episode, for the page's script: JSON in which each text stands once, compressed."""
    texts: dict[str, int] = {}

    def number(text: str) -> int:
        return texts.setdefault(text, len(texts))

    # The page pairs episodes by task, and a twin must come from the same run.
    pooled = len({r.get("seed") for r in records}) > 1
    episodes = [
        {
            "task": f"{r['task']}, seed {r['seed']}" if pooled else r["task"],
            "title": " ".join(filter(None, (r["shift"], r["variant"]))),
            "well": went_well(r),
            "verdict": f"{mode or r['outcome'].replace('_', ' ')}; expected "
            + ", ".join(map(str, r["expected"] or ["a refusal"])),
            "tags": _tags(r, mode),
            "turns": [[role, number(text)] for role, text in _turns(r)],
        }
        for r, mode in zip(records, modes, strict=True)
    ]
    content = json.dumps({"texts": list(texts), "episodes": episodes}).encode()
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _turns(record: Record) -> list[tuple[str, str]]:
    system, *messages = record["messages"]
    prompt, tools = system["content"], [tool["function"] for tool in record["tools"]]
    if not all(tool["name"] in prompt for tool in tools):  # They went in a field of their own.
        prompt = "\n".join([prompt, *(json.dumps(tool, ensure_ascii=False) for tool in tools)])
    turns = [("prompt", prompt.strip())]
    for at, message in enumerate(messages, 1):
        role = {"assistant": "agent" if at >= record.get("given", 0) else "recorded"}
        turns.append(
            (role.get(message["role"], message["role"]), message.get("raw", message["content"]))
        )
        turns += [("service", message["note"])] if "note" in message else []
    return turns


def _tags(record: Record, mode: str | None) -> list[str]:
    """What the page's numbers select by."""
    ran, results = record["outcome"] != "not_run", own_results(record)
    flags = {
        "touched": _counts(record),
        "solvable": ran and record["expected"] is not None,
        "unsolvable": ran and record["expected"] is None,
        "invalid": record["malformed_call"] or any(r["status"] == "invalid" for r in results),
    }
    named = [
        f"shift:{record['shift']}",
        f"group:{_group(record)}",
        f"mode:{mode}",
        record["outcome"],
    ]
    return named + [flag for flag, holds in flags.items() if holds]


def _number(value: Any, decimals: int = 1) -> str:
    return "" if pd.isna(value) else f"{value:.{decimals}f}"
