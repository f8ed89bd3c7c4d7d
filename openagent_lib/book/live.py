"""What a notebook shows while a run works: a bar for each stage, and the training curves so far."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

import pandas as pd
from IPython.display import DisplayHandle, Image
from matplotlib.figure import Figure

from openagent_lib.study.progress import following
from openagent_lib.study.run import CHECKPOINTS, Run
from openagent_lib.training.compute import LOG

_SECONDS_A_PICTURE = 20  # Drawing takes its time from the training.
_CURVES = {
    "SFT: loss per agent token": (LOG, "loss"),
    "GRPO: share of episodes solved": (f"grpo/{LOG}", "episodes/success"),
}


@contextmanager
def watching(run: Run) -> Iterator[None]:
    """Unsloth trains in another process, so all that we show is read from the run's files."""
    place, drawn, shown = DisplayHandle(), 0.0, None  # type: ignore[no-untyped-call]
    place.display({"text/plain": ""}, raw=True)  # type: ignore[no-untyped-call]

    def draw(at_once: bool = False) -> None:
        nonlocal drawn, shown
        if not at_once and time.monotonic() - drawn < _SECONDS_A_PICTURE:
            return
        curves = _curves(run.work / CHECKPOINTS)
        if curves and (steps := sum(map(len, curves.values()))) != shown:
            place.update(Image(_picture(curves)))  # type: ignore[no-untyped-call]
            drawn, shown = time.monotonic(), steps

    with following(run.work, f"{run.arm} seed {run.seed}", draw):
        yield
    draw(at_once=True)


def _curves(folder: Path) -> dict[str, "pd.Series[float]"]:
    curves = {}
    for title, (file, column) in _CURVES.items():
        with suppress(OSError, ValueError):  # Not there yet, or in the middle of a line.
            entries = map(json.loads, (folder / file).read_text().splitlines())
            if values := {entry["step"]: entry[column] for entry in entries if column in entry}:
                curves[title] = pd.Series(values)
    return curves


def _picture(curves: dict[str, "pd.Series[float]"]) -> bytes:
    figure, picture = Figure(figsize=(7, 2.4), layout="constrained"), BytesIO()
    panels = figure.subplots(1, len(curves), squeeze=False).flat
    for axes, (title, curve) in zip(panels, curves.items(), strict=True):
        axes.plot(curve, marker=".", markersize=4, linewidth=1)
        axes.set_title(title, loc="left", fontsize=9, fontweight="bold")
        axes.set(xlabel="Training step", ylim=(0, None))
        axes.locator_params("x", integer=True)
    figure.savefig(picture, format="png")
    return picture.getvalue()
