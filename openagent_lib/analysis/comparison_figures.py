"""Figures that set arms against each other. Rows have `arm`, `test`, `value`, `low` and `high`."""

from collections.abc import Iterator
from math import ceil

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from openagent_lib.analysis.figures import legend_above, looks_of

_MOST_COLUMNS = 4


def ranking_figure(rows: pd.DataFrame) -> Figure:
    """One panel a test, and one line an arm, in percent."""
    arms = list(rows["arm"].unique())
    looks = looks_of(arms)
    with sns.axes_style("whitegrid"):
        figure, panels = _grid(rows, 0.75 + 0.22 * len(arms), sharey=True)
        for axes, own in panels:
            heights = own["arm"].map(arms.index)
            axes.hlines(heights, own["low"], own["high"], [looks[arm][0] for arm in own["arm"]])
            _points(axes, own.assign(height=heights), "value", "height", arms)
            axes.set_yticks(range(len(arms)), arms)
            most = max(100, own["value"].max())  # An arm can keep more than it had.
            axes.set(xlim=(-6, most + 6), xticks=[0, 50, 100], ylim=(len(arms) - 0.4, -0.6))
            axes.xaxis.set_major_formatter("{x:.0f}%")
            axes.tick_params(labelsize=9)
            axes.get_legend().remove()  # type: ignore[union-attr]
    return figure


def path_figure(rows: pd.DataFrame, x: str, x_label: str, y_label: str) -> Figure:
    """One panel a test, and a line through each arm's checkpoints in order."""
    arms = list(rows["arm"].unique())
    looks = looks_of(arms)
    with sns.axes_style("whitegrid"):
        figure, panels = _grid(rows, 3, sharey=True)
        for axes, own in panels:
            for arm, path in own.groupby("arm"):
                colour = looks[str(arm)][0]
                axes.plot(path[x], path["value"], color=colour)
                axes.vlines(path[x], path["low"], path["high"], colors=[colour], alpha=0.4)
            _points(axes, own, x, "value", arms)
            axes.set(ylim=(-3, max(103, rows["value"].max() + 3)))
        figure.supxlabel(x_label, fontsize=10)
        figure.supylabel(y_label, fontsize=10)
        legend_above(figure, figure.axes[0])
    return figure


def shares_figure(shares: pd.DataFrame) -> Figure:
    """A table of percentages, shaded."""
    figure = Figure(figsize=(7, 0.9 + 0.3 * len(shares)), layout="constrained")
    axes = figure.subplots()
    narrow = shares.rename(columns=lambda title: str(title).replace("_", "_\n", 1))
    sns.heatmap(narrow, annot=True, fmt=".0f", cmap="Blues", cbar=False, linewidths=1, ax=axes)
    axes.xaxis.tick_top()
    axes.tick_params(length=0, rotation=0, labelsize=9)
    axes.set(xlabel="", ylabel="")
    return figure


def _grid(
    rows: pd.DataFrame, panel_inches: float, sharey: bool
) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    tests = list(rows["test"].unique())
    lines = ceil(len(tests) / _MOST_COLUMNS)
    figure = Figure(figsize=(7, 0.2 + panel_inches * lines), layout="constrained")
    grid = figure.subplots(lines, ceil(len(tests) / lines), sharey=sharey, squeeze=False).flatten()
    for spare in grid[len(tests) :]:
        spare.remove()
    for axes, test in zip(grid, tests, strict=False):
        axes.set_title(test, loc="left", fontsize=9, fontweight="bold")
    return figure, zip(grid, (rows[rows["test"] == test] for test in tests), strict=False)


def _points(axes: Axes, rows: pd.DataFrame, x: str, y: str, arms: list[str]) -> None:
    colours, markers = ({arm: look[i] for arm, look in looks_of(arms).items()} for i in (0, 1))
    sns.scatterplot(
        rows, x=x, y=y, hue="arm", style="arm", palette=colours, markers=markers, s=42,
        linewidth=0, zorder=3, ax=axes,
    )  # fmt: skip
    axes.set(xlabel="", ylabel="")
