"""The book's figures, each with its caption. An arm keeps one colour and one marker throughout."""

from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from math import ceil
from pathlib import Path

import pandas as pd
import seaborn as sns
from IPython.display import Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from openagent_lib.book.page import listed, say
from openagent_lib.shifts.interaction import BACKUP_CONTROL
from openagent_lib.study.results import Results

_PALETTE = sns.color_palette("colorblind")
# There are more arms than safe colours, so arms that a chapter compares differ in both.
_LOOKS = {
    "base": (7, "o"), "sft": (0, "s"), "sft_full": (5, "v"), "sft_reasoned": (4, "P"),
    "sft_reworded": (9, "X"), "grpo": (1, "D"),
    "paft": (2, "^"), "paft_efp": (3, "<"), "paft_sbp": (4, ">"), "paft_srp": (9, "v"),
    "paft_a20": (5, "p"), "paft_a40": (6, "h"), "paft_grpo": (5, "d"), "grpo_after_paft": (3, "*"),
    "sft_dr": (5, "<"), "sft_cipr": (6, ">"), "grpo_dr": (7, "p"), "grpo_cipr": (9, "h"),
    "grpo_noisy": (3, "X"), "grpo_noisy_flat": (5, "P"), "grpo_noisy_all": (4, "v"),
    "sft_brief": (7, "o"), "sft_continued": (4, "P"), "grpo_after_sft": (1, "D"),
    "dr_after_sft": (0, "p"), "cipr_after_sft": (3, "h"),
    "noisy_after_sft": (2, "X"), "noisy_after_sft_flat": (5, "P"), "noisy_after_sft_all": (4, "v"),
    "bare_base": (7, "h"), "bare_sft": (0, "D"), "bare_sft_reasoned": (4, "X"),
    "waft": (3, "o"),
}  # fmt: skip
_SPARE_LOOKS = list(zip((9, 4, 3, 6, 5, 8), "vPX*<>", strict=True))


def in_book_order(arms: Sequence[str]) -> list[str]:
    """The arms in the order in which the book meets them, and then any others."""
    return [arm for arm in _LOOKS if arm in arms] + sorted(set(arms) - set(_LOOKS))


def show_figure(
    figure: Figure, data: pd.DataFrame | None, name: str, folder: str | None, caption: str = ""
) -> None:
    """Shows any figure. With a `folder`, also saves it as SVG and PNG, and its data as CSV."""
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=160)
    if folder:
        stem = Path(folder) / name
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".png").write_bytes(picture.getvalue())
        figure.savefig(stem.with_suffix(".svg"))
        if data is not None:
            data.to_csv(stem.with_suffix(".csv"), index=False)
    # By its name, the build links the picture to those files.
    image = Image(picture.getvalue(), metadata={"figure": name})  # type: ignore[no-untyped-call]
    parts = image, say(caption)
    display(*parts if caption else parts[:1])  # type: ignore[no-untyped-call]


def show_shifts(
    study: Results,
    shifts: Sequence[str],
    name: str,
    folder: str | None,
    needs: Sequence[str] = (),
    finding: str = "",
) -> None:
    """Accuracy on each shift's touched tasks, closed and then shifted, in a panel for each arm."""
    rows = study.summary_under(shifts)
    if study.arms:
        rows = pd.DataFrame({"shift": shifts}).merge(rows).dropna(subset="touched_accuracy")
    if _lacking(rows, needs):
        return
    shown = rows.drop_duplicates("shift").reset_index()
    figure, panels = _panels(study.arms, len(study.arms), 0.9 + 0.22 * len(shown), sharey=True)
    for (axes, arm), (colour, marker) in zip(panels, looks_of(study.arms).values(), strict=True):
        own = rows[rows["arm"] == arm]
        height = own["shift"].map(list(shown["shift"]).index)
        closed, shifted = own["closed_accuracy_on_touched"], own["touched_accuracy"]
        axes.hlines(height, shifted, closed, [colour], linewidth=8, alpha=0.2)
        axes.hlines(height, own["touched_accuracy_low"], own["touched_accuracy_high"], [colour])
        for x, size, fill, label in (
            (closed, 105, "white", "in the closed world"),
            (shifted, 24, colour, "the same tasks, after the shift"),
        ):
            axes.scatter(
                x, height, size, marker=marker, color=fill, edgecolor=colour, zorder=3, label=label
            )
        for first in shown.drop_duplicates("tier").index[1:]:
            axes.axhline(first - 0.5, color="0.6", linewidth=0.8, linestyle=":")
        axes.set_yticks(shown.index, shown["shift"])
        axes.set(xlim=(-5, 105), ylim=(len(shown) - 0.4, -0.6), xlabel="Tasks solved (%)")
        axes.grid(axis="y", visible=False)
    _legend_above(figure)
    tiers = " Dotted lines part the tiers." if shown["tier"].nunique() > 1 else ""
    caption = f"{_bold(finding) or _losses(rows)} {_sizes(rows['touched_n'])}{tiers}"
    show_figure(figure, rows, name, folder, caption)


def show_ranking(
    scores: pd.DataFrame, finding: str, name: str, folder: str | None, needs: Sequence[str] = ()
) -> None:
    """A `score_table` of percentages, with one panel a test and one line an arm."""
    if _lacking(scores, needs):
        return
    looks = looks_of(list(scores["arm"].unique()))
    figure, panels = _panels(list(scores["test"].unique()), 4, 0.75 + 0.22 * len(looks), True)
    for axes, test in panels:
        own = scores[scores["test"] == test]
        for arm, value, low, high in own[["arm", "value", "low", "high"]].to_numpy():
            height, (colour, marker) = list(looks).index(arm), looks[arm]
            axes.plot([low, high], [height, height], color=colour, solid_capstyle="butt")
            axes.plot(value, height, color=colour, marker=marker, markeredgewidth=0, markersize=7)
        axes.set_yticks(range(len(looks)), list(looks))
        most = max(100, own["value"].max())  # An arm can keep more than it had.
        axes.set(xlim=(-6, most + 6), xticks=[0, 50, 100], ylim=(len(looks) - 0.4, -0.6))
        axes.xaxis.set_major_formatter("{x:.0f}%")
    show_figure(figure, scores, name, folder, f"{_bold(finding)} {_sizes(scores['n'])}")


def show_paths(
    scores: pd.DataFrame,
    finding: str,
    name: str,
    folder: str | None,
    y_label: str,
    x: str = "progress",
    x_label: str = "Share of training done (%)",
    log_x: bool = False,
) -> None:
    """A `score_table` along training, with one panel a test and a line through each arm's steps."""
    if not scores.duplicated(["arm", "test"]).any():
        _say_missing("these measurements at earlier checkpoints")
        return
    figure, panels = _panels(list(scores["test"].unique()), 4, 3, sharey=True)
    for axes, test in panels:
        for arm, (colour, marker) in looks_of(list(scores["arm"].unique())).items():
            path = scores[(scores["test"] == test) & (scores["arm"] == arm)]
            axes.plot(path[x], path["value"], color=colour, marker=marker, markersize=5, label=arm)
            if x != "progress":  # Nothing else tells which end of the line is the last.
                axes.plot(path[x][-1:], path["value"][-1:], color=colour, marker=marker, ms=10)
            axes.vlines(path[x], path["low"], path["high"], colors=[colour], alpha=0.4)
        axes.set(ylim=(-3, max(100, scores["value"].max()) + 3))
        if log_x:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter("{x:g}")
    figure.supxlabel(x_label, fontsize=10)
    figure.supylabel(y_label, fontsize=10)
    _legend_above(figure)
    show_figure(figure, scores, name, folder, f"{_bold(finding)} {_sizes(scores['n'])}")


def show_training(
    log: pd.DataFrame,
    titles: Mapping[str, str],
    caption: str,
    name: str,
    folder: str | None,
    window: int = 1,
) -> None:
    """A panel for each titled column of a training log, as a running mean of `window` steps."""
    means = log.groupby(["arm", "seed"])[list(titles)].rolling(window).mean().droplevel([0, 1])
    colours = {arm: colour for arm, (colour, _) in looks_of(list(log["arm"].unique())).items()}
    figure, panels = _panels(list(titles.values()), 2, 2.5 if len(titles) < 3 else 2.2)
    for (axes, _), column in zip(panels, titles, strict=True):
        # A band runs from the lowest seed to the highest. A few seeds give no honest interval.
        sns.lineplot(
            log[["step", "arm"]].join(means), x="step", y=column, hue="arm", style="arm",
            palette=colours, ax=axes, errorbar=("pi", 100),
        )  # fmt: skip
        top = means[column].max()
        scale = {"yscale": "log"} if column == "loss" else {"ylim": (-0.04 * top, 1.1 * top or 1)}
        axes.set(xlabel="Training step", ylabel="", **scale)
    _legend_above(figure)
    if log.duplicated(["arm", "step"]).any():
        caption += " A line is the mean of an arm's seeds, and its band their range."
    show_figure(figure, log, name, folder, caption)


def show_failures(shares: pd.DataFrame, caption: str, name: str, folder: str | None) -> None:
    """A `failure_table`, shaded."""
    if _lacking(shares):
        return
    figure = Figure(figsize=(7, 0.9 + 0.3 * len(shares)), layout="constrained")
    axes = figure.subplots()
    narrow = shares.rename(columns=lambda title: str(title).replace("_", "_\n", 1))
    sns.heatmap(narrow, annot=True, fmt=".0f", cmap="Blues", cbar=False, linewidths=1, ax=axes)
    axes.xaxis.tick_top()
    axes.tick_params(length=0, rotation=0, labelsize=9)
    axes.set(xlabel="", ylabel="")
    show_figure(figure, shares.reset_index(), name, folder, caption)


def looks_of(arms: Sequence[str]) -> dict[str, tuple[tuple[float, float, float], str]]:
    others = [arm for arm in arms if arm not in _LOOKS]
    looks = _LOOKS | {arm: _SPARE_LOOKS[i % len(_SPARE_LOOKS)] for i, arm in enumerate(others)}
    return {arm: (_PALETTE[looks[arm][0]], looks[arm][1]) for arm in arms}


def _panels(
    titles: Sequence[str], most_columns: int, inches: float, sharey: bool = False
) -> tuple[Figure, Iterator[tuple[Axes, str]]]:
    """A figure with a titled panel for each of `titles`, in rows that are `inches` high."""
    rows = ceil(len(titles) / most_columns)
    figure = Figure(figsize=(7, 0.2 + inches * rows), layout="constrained")
    with sns.axes_style("whitegrid"):
        grid = figure.subplots(rows, ceil(len(titles) / rows), sharey=sharey, squeeze=False).flat
    for spare in grid[len(titles) :]:
        spare.remove()
    for axes, title in zip(figure.axes, titles, strict=True):
        axes.set_title(title, loc="left", fontsize=9, fontweight="bold")
        axes.tick_params(labelsize=9, length=0)
    return figure, zip(figure.axes, titles, strict=True)


def _legend_above(figure: Figure) -> None:
    keys = figure.axes[0].get_legend_handles_labels()
    for legend in filter(None, map(Axes.get_legend, figure.axes)):
        legend.remove()
    figure.legend(*keys, loc="outside upper right", ncols=5, frameon=False, columnspacing=1)


def _lacking(rows: pd.DataFrame, needs: Sequence[str] = ()) -> bool:
    """Says so, if a figure has no rows or none of the arms that it is about."""
    if lacking := rows.empty or bool(needs and not rows["arm"].isin(needs).any()):
        _say_missing(listed(needs) or "its arms and shifts")
    return lacking


def _say_missing(what: str) -> None:
    command = "`openagent reproduce --profile cpu`"
    note = say(f"*No figure: these results lack {what}.* {command} records what it needs.")
    display(note)  # type: ignore[no-untyped-call]


def _bold(finding: str) -> str:
    return finding and f"**{finding}**"


def _sizes(counts: "pd.Series[int]") -> str:
    sizes = " to ".join(f"{n:,}" for n in sorted({counts.min(), counts.max()}))
    return f"A point rests on {sizes} episodes, and its thin line is a 95% interval."


def _losses(summary: pd.DataFrame) -> str:
    """A caption's finding: who clearly loses. The control is no shift."""
    rows = summary[summary["shift"] != BACKUP_CONTROL.id].dropna(subset="touched_delta")
    if rows.empty:
        return "**Accuracy, closed and shifted.**"
    hurt = (rows["touched_delta_high"] < 0).groupby(rows["arm"], sort=False).sum()
    if (shifts := rows["shift"].nunique()) > 1:
        counts = [f"{n or 'none'} hurt{'s' * (n == 1)} `{arm}`" for arm, n in hurt.items()]
        finding = f"Of {shifts} shifts, {listed(counts, '{}')}"
    else:
        finding = f"The shift hurts {listed(hurt.index[hurt > 0]) or 'no arm'}"
    return f"**{finding}.** Only clear losses count."
