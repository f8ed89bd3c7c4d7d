"""Boxes and arrows on a Matplotlib figure, placed in inches from its top left corner."""

from typing import Any

from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text

GREY, BLUE, ORANGE, GREEN, RED = "#707070", "#0173b2", "#c77c00", "#029e73", "#d55e00"


class Sketch:
    def __init__(self, height: float) -> None:
        self.figure = Figure(figsize=(7, height))
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, 7), ylim=(height, 0))
        self.axes.set_axis_off()

    def text(self, x: float, y: float, text: str, **style: Any) -> Text:
        usual: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "fontsize": 9.5,
            "linespacing": 1.3,
        }
        return self.axes.text(x, y, text, **usual | style)

    def box(self, x: float, y: float, text: str, colour: str = GREY, **style: Any) -> Text:
        frame = {"boxstyle": "round,pad=0.45", "ec": colour, "fc": to_rgba(colour, 0.12)}
        return self.text(x, y, text, bbox=frame, **style)

    def block(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        """A rectangle around its centre."""
        xs, ys = (x - width / 2, x + width / 2), (y - height / 2, y + height / 2)
        self.axes.fill_between(xs, *ys, edgecolor=colour, facecolor=to_rgba(colour, 0.15))

    def arrow(self, start: Text, end: Text, bend: float = 0, colour: str = GREY) -> None:
        """From the edge of one box to the edge of another."""
        look = {"arrowstyle": "-|>", "color": colour, "connectionstyle": f"arc3,rad={bend}"}
        ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
        gaps = {"shrinkA": 3, "shrinkB": 3}
        self.axes.annotate(
            "", end.get_position(), start.get_position(), arrowprops=look | ends | gaps
        )
