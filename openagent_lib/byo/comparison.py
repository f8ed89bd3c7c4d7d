"""Pair two results by task, and give each shift's change with its interval."""

import re
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

import pandas as pd

from openagent_lib.analysis import with_failure_modes
from openagent_lib.analysis.intervals import Bootstrap, Estimate
from openagent_lib.analysis.report import Page, in_figures
from openagent_lib.analysis.table import went_well
from openagent_lib.episode import Record
from openagent_lib.errors import InputError
from openagent_lib.evaluation import store
from openagent_lib.files import digest, written_whole

PAGE, TABLE = "compare.html", "compare.csv"

_KEY = ["shift", "variant", "task"]
_SAME_TASKS = "Evaluate both on the same tasks, with the same --seed."
_OURS = {PAGE: b"<title>OpenAgent comparison: ", TABLE: b"shift,n,before,after,change,low,high"}


def compare(
    before: str | Path, after: str | Path, *, out: str | Path | None = None
) -> pd.DataFrame:
    """One row a shift, in percent and points. Its `attrs["notes"]` are for the reader.

    Each side is an evaluation, a run, or an arm's folder of seeds. `out` gets a page and a table.
    """
    sides = {"before": _runs(Path(before)), "after": _runs(Path(after))}
    every = pd.DataFrame(row for arm, runs in sides.items() for row in _rows(arm, runs))
    size = sum(map(len, sides.values()))
    paired = every[every.groupby(_KEY)["well"].transform("size") == size] if len(every) else every
    if paired.empty:
        raise InputError(f"{before} and {after} have no task in common. {_SAME_TASKS}")
    if len(unlike := paired[paired.groupby(_KEY)["asks"].transform("nunique") > 1]):
        shift, _, task = unlike[_KEY].iloc[0]
        raise InputError(f"{task}, under {shift}, is another task in each result. {_SAME_TASKS}")
    firsts = paired[paired["seed"] == 0].pivot(index=_KEY, columns="arm", values="well")
    changed = firsts[firsts["before"] != firsts["after"]]["after"].map(
        {True: "gained", False: "lost"}
    )
    bootstrap = Bootstrap(paired)
    table = pd.DataFrame(
        _summary(rows, bootstrap, changed[changed.index.get_level_values(0) == shift])
        for shift, rows in paired.groupby("shift", sort=False)
    )
    table.attrs["notes"] = list(_notes(sides, every, paired))
    if out is not None:
        page = _page(sides["before"][0], sides["after"][0], set(changed.index))
        rows, notes = table.to_dict("records"), table.attrs["notes"]
        html = page.html("compare", before=before, after=after, rows=rows, notes=notes)
        # A spreadsheet would run a reader's shift name that begins like a formula.
        safe = table.assign(shift=[re.sub(r"^(?=[=+\-@\t\r])", "'", s) for s in table["shift"]])
        _write(
            Path(out), {PAGE: html, TABLE: safe.round(4).to_csv(index=False, lineterminator="\n")}
        )
    return table


def short_table(table: pd.DataFrame) -> pd.DataFrame:
    """The main columns as text."""
    shown = table[["shift", "n"]].join(table[["before", "after"]].map(in_figures))
    changes = table[["change", "low", "high"]].itertuples(index=False)
    refusals = table[["false_refusals_before", "false_refusals_after"]].map(in_figures)
    shown["change (95% interval)"] = [f"{Estimate(*change):+.1f}" for change in changes]
    shown["false refusals"] = [old and f"{old} → {new}" for old, new in refusals.to_numpy()]
    return shown


def _runs(path: Path) -> list[Path]:
    runs = [path] if (path / store.MANIFEST).is_file() else sorted(path.glob("seed-*"))
    if not runs:
        raise InputError(
            f"{path} is not a result. Give the --out of an evaluation, a run's folder, or an arm's."
        )
    return runs


def _rows(arm: str, runs: Sequence[Path]) -> Iterator[Record]:
    for seed, run in enumerate(runs):
        for record in store.episodes_of(run):
            try:
                if record["touched"] and record["outcome"] != "not_run":
                    yield {"arm": arm, "seed": seed} | _row(record)
            except (LookupError, TypeError):
                raise InputError(f"{run} has a damaged episode. Restore its file.") from None


def _row(record: Record) -> Record:
    asked = [m["content"] for m in record["messages"][: record.get("given")] if m["role"] == "user"]
    return {key: record[key] for key in _KEY} | {
        "well": went_well(record),
        "solvable": record["expected"] is not None,
        "refused": record["outcome"] == "refused",
        "unjudged": record["outcome"] == "unjudged",
        "asks": digest([asked[:1], record["expected"]]),
    }


def _summary(rows: pd.DataFrame, bootstrap: Bootstrap, changed: "pd.Series[str]") -> Record:
    sides = {arm: rows[rows["arm"] == arm] for arm in ("before", "after")}
    old, new = (100 * bootstrap.rate(side, "well") for side in sides.values())
    change = Estimate.of(new - old)
    return (
        {"shift": rows["shift"].iloc[0], "n": len(rows.drop_duplicates(_KEY))}
        | {"before": old[0], "after": new[0], "change": change.value}
        | {"low": change.low, "high": change.high}
        | {way: int((changed == way).sum()) for way in ("gained", "lost")}
        | {
            f"false_refusals_{a}": 100 * s["refused"][s["solvable"]].mean()
            for a, s in sides.items()
        }
        | {f"unjudged_{arm}": int(side["unjudged"].sum()) for arm, side in sides.items()}
    )


def _notes(
    sides: dict[str, list[Path]], every: pd.DataFrame, paired: pd.DataFrame
) -> Iterator[str]:
    if alone := len(every) - len(paired):
        shifts = ", ".join(every["shift"][~every["shift"].isin(paired["shift"])].unique())
        yield f"Episodes left out for want of a partner: {alone:,}." + (
            f" These shifts have no pair at all: {shifts}." if shifts else ""
        )
    if paired["unjudged"].any():
        old, new = (paired["unjudged"][paired["arm"] == arm].sum() for arm in sides)
        yield f"Unjudged episodes earn no credit: {old:,} before, and {new:,} after."
    old, new = (_conditions(store.read_manifest(runs[0])) for runs in sides.values())
    yield from (f"Not only the agent differs: {each}." for each in store.differences(old, new))
    if new["judge"] or old["judge"]:
        yield "Some verdicts may be a judging model's. Their episodes say so."
    if max(map(len, sides.values())) > 1:
        yield "Intervals cover the seeds. What was gained and lost is of each side's first seed."


def _conditions(manifest: Record) -> Record:
    settings = manifest["settings"]
    protocol = settings.get("sandbox", settings).get("protocol")
    return {"protocol": protocol, "ignore": settings.get("ignore"), "judge": manifest.get("judge")}


def _page(before: Path, after: Path, changed: Set[tuple[str, str, str]]) -> Page:
    page = Page()
    old: dict[tuple[str, str, str], Record]
    new: dict[tuple[str, str, str], Record]
    old, new = (
        {
            store.key_of(record): page.episode(record, mode) | {"title": title}
            for record, mode in with_failure_modes(store.episodes_of(run))
            if store.key_of(record) in changed
        }
        for title, run in (("Before", before), ("After", after))
    )
    for key, episode in new.items():
        episode["tags"].append("gained" if episode["well"] else "lost")
        page.add(episode | {"twin": old[key]})
    return page


def _write(out: Path, texts: dict[str, str]) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as fault:
        raise InputError(f"Cannot make the folder {out}: {fault.strerror}.") from None
    for path in filter(Path.exists, (out / name for name in texts)):
        if not path.is_file() or _OURS[path.name] not in path.read_bytes()[:500]:
            raise InputError(f"{path} is not ours, and would be overwritten. Choose another --out.")
    for name, text in texts.items():
        with written_whole(out / name) as draft:
            draft.write_bytes(text.encode(errors="backslashreplace"))
