"""Show an evaluation: a short table for the terminal, and one self-contained HTML page."""

import base64
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from openagent_lib.analysis.failures import with_failure_modes
from openagent_lib.analysis.intervals import percentage
from openagent_lib.analysis.table import own_results, went_well
from openagent_lib.analysis.weak_spots import advice_for, places_of
from openagent_lib.episode import Record
from openagent_lib.shifts import TIERS

_HISTORY = 40  # The page shows at most this many of the recorded messages before a step.
_MOST_SPOTS, _MOST_PLACES = 6, 15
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
    lost = [column for column in ("not_run", "cut_off", "unjudged") if summary[column].any()]
    table = summary[["shift", "n", *lost]].copy()
    for column, heading in _HEADINGS.items():
        table[heading] = [
            in_figures(value, 2 if column == "aes" else 1) for value in summary[column]
        ]
    table["accuracy"] = table["accuracy"].mask(summary["estimated"], "~" + table["accuracy"])
    return table


def scores(summary: pd.DataFrame) -> "pd.Series[float]":
    """One figure for each shift: accuracy on touched tasks or, if none is solvable, refusals."""
    by_shift = summary.set_index("shift")
    return by_shift["touched_accuracy"].fillna(by_shift["refusal_rate"])


def verdict_in_words(record: Record, mode: str | None = None) -> str:
    """How an episode ended, and what was expected of it."""
    ending = mode or record["outcome"].replace("_", " ")
    if record.get("free_text_differs"):
        ending = "right tool, free text differs"
    if judge := record.get("judge"):
        ending += f" (the model {judge['model']} judged it: {judge['verdict'] or 'no verdict'})"
    return f"{ending}; expected {', '.join(map(str, record['expected'] or ['a refusal']))}"


class Page:
    """One HTML file whose numbers open its episodes. It keeps each distinct text once."""

    def __init__(self) -> None:
        self._texts: dict[str, int] = {}
        self._episodes: list[str] = []

    def episode(self, record: Record, mode: str | None) -> Record:
        """For the page's script."""
        # The page pairs episodes by task, and a twin must come from the same run.
        run, texts = f", seed {record['seed']}" if "seed" in record else "", self._texts
        return {
            "task": f"{record['task']}{run}",
            "shift": record["shift"],
            "variant": record["variant"],
            "title": " ".join(filter(None, (record["shift"], record["variant"]))),
            "well": went_well(record),
            "verdict": verdict_in_words(record, mode),
            "tags": _tags(record, mode),
            "turns": [[role, texts.setdefault(text, len(texts))] for role, text in _turns(record)],
        }

    def add(self, episode: Record) -> None:
        self._episodes.append(json.dumps(episode))

    def html(self, template: str, back: str = "", **context: object) -> str:
        texts, episodes = json.dumps(list(self._texts)), ",".join(self._episodes)
        content = f'{{"texts": {texts}, "episodes": [{episodes}]}}'.encode()
        environment = Environment(
            loader=PackageLoader("openagent_lib.analysis", "page"),
            autoescape=True,
            undefined=StrictUndefined,
        )
        environment.filters["number"] = in_figures
        return environment.get_template(f"{template}.html.j2").render(
            context,
            back=back,
            total=len(self._episodes),
            episodes=base64.b64encode(gzip.compress(content, 6, mtime=0)).decode(),
        )


def report_html(
    agent: str,
    summary: pd.DataFrame,
    records: Iterable[Record],
    notes: Sequence[str] = (),
    back: str = "",
) -> str:
    """It reads `records` once. A task that is lost in the closed world is counted only there.

    `back` is the address of the chapter that links to it.
    """
    page, outcomes, lost = Page(), [], set[tuple[int, str]]()
    modes, places = (defaultdict[str, Counter[str]](Counter) for _ in range(2))
    for record, mode in with_failure_modes(records):
        episode, shift = page.episode(record, mode), record["shift"]
        if _counts(record):
            task = record.get("seed", 0), record["task"]
            is_paired = shift != "closed" and record["expected"] is not None
            is_again = is_paired and task in lost
            if shift == "closed" and not episode["well"]:
                lost.add(task)
            kind = shift, record["tier"] or 0, _group(record)
            outcomes.append((*task, *kind, episode["well"], bool(mode), is_paired, is_again))
            if mode:
                episode["tags"].append("again" if is_again else "fresh")
            if mode and not is_again:
                modes[mode][shift] += 1
                for place in (": ".join(filter(None, each)) for each in places_of(record)):
                    places[place][shift] += 1
                    episode["tags"].append(f"at:{place}")
        page.add(episode)
    columns = "seed task shift tier group well failed is_paired is_again".split()
    table = pd.DataFrame(outcomes, columns=columns).astype({"failed": bool, "is_again": bool})
    weakest_first = scores(summary).sort_values(kind="stable").index
    return page.html(
        "report",
        back,
        agent=agent,
        notes=notes,
        unjudged=int(summary["unjudged"].sum()),
        again=int((table["failed"] & table["is_again"]).sum()),
        glance=_glance(table),
        spots=_weak_spots(table[~table["is_again"]]),
        rows=summary.set_index("shift", drop=False).loc[weakest_first].to_dict("records"),
        modes=sorted(modes.items(), key=lambda mode: -mode[1].total()),
        places=sorted(places.items(), key=lambda place: -place[1].total())[:_MOST_PLACES],
    )


def _weak_spots(outcomes: pd.DataFrame) -> list[Record]:
    """The shifts that cost the largest share of their tasks, each with its advice."""
    spots: Iterator[Record] = (
        advice_for(str(shift), rows["tier"].iloc[0])
        | {"shift": shift, "n": len(rows), "failed": rows["failed"].sum()}
        | {"is_paired": rows["is_paired"].all()}
        for shift, rows in outcomes.groupby("shift", sort=False)
        if rows["failed"].any()
    )
    return sorted(spots, key=lambda spot: -spot["failed"] / spot["n"])[:_MOST_SPOTS]


def _glance(outcomes: pd.DataFrame) -> Iterator[Record]:
    """Success on the closed tasks, and on those that each tier's shifts touch."""
    tiers = {f"tier-{n}": f"{n}. {name.title()}" for n, name in TIERS.items()}
    for group, title in ({"closed": "Closed world"} | tiers).items():
        rows = outcomes[outcomes["group"] == group]
        rate = percentage(rows, "well")
        yield {"tag": f"group:{group}", "title": title, "n": len(rows), "rate": rate}


def _counts(record: Record) -> bool:
    return bool(record["touched"] and record["outcome"] != "not_run")


def _group(record: Record) -> str:
    in_a_tier = record["tier"] and record["shift"] != "backup_control"
    return f"tier-{record['tier']}" if in_a_tier else record["shift"]


def _turns(record: Record) -> Iterator[tuple[str, str]]:
    messages, given = record["messages"], record.get("given", 0)
    prompt, tools = messages[0]["content"], [tool["function"] for tool in record["tools"]]
    if not all(tool["name"] in prompt for tool in tools):  # They went in a field of their own.
        prompt = "\n".join([prompt, *(json.dumps(tool, ensure_ascii=False) for tool in tools)])
    yield "prompt", prompt.strip()
    start = max(1, given - _HISTORY)
    if start > 1:
        yield "left out", f"Earlier messages of your log: {start - 1 + record.get('omitted', 0):,}."
    for at, message in enumerate(messages[start:], start):
        if message.get("thoughts"):
            yield "thoughts", str(message["thoughts"])
        role = {"assistant": "agent" if at >= given else "recorded"}
        yield role.get(message["role"], message["role"]), message.get("raw", message["content"])
        if "note" in message:
            yield "service", message["note"]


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


def in_figures(value: Any, decimals: int = 1) -> str:
    return "" if pd.isna(value) else f"{value:.{decimals}f}"
