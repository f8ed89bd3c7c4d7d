"""The book's diagrams. What they say of tools and shifts is read from the sandbox."""

from collections.abc import Callable
from itertools import pairwise
from statistics import fmean

from openagent_lib.book.figures import show_figure
from openagent_lib.book.sketch import BLUE, GREEN, GREY, ORANGE, RED, Sketch
from openagent_lib.errors import unknown
from openagent_lib.sandbox import Sandbox
from openagent_lib.sandbox.toolmaking import job_of
from openagent_lib.shifts import SHIFTS, TIERS
from openagent_lib.training.rewards import advantages

_AXES = {"Q": "queries", "A": "tools", "O": "results", "D": "domain"}


def show_diagram(name: str, caption: str, folder: str | None) -> None:
    if name not in _DIAGRAMS:
        raise unknown("diagram", name, _DIAGRAMS)
    show_figure(_DIAGRAMS[name]().figure, None, f"diagram_{name}", folder, caption)


def _loop() -> Sketch:
    sketch = Sketch(3)
    user = sketch.box(0.9, 1.5, "The user")
    agent = sketch.box(3.3, 1.5, "The agent:\na language model", BLUE)
    tools = sketch.box(6, 1.5, "The tools", ORANGE)
    for start, end in ((user, agent), (agent, user), (agent, tools), (tools, agent)):
        sketch.arrow(start, end, -0.35)
    for x, y, label in ((1.9, 0.92, "query"), (1.9, 2.08, "answer or refusal"),
                        (4.8, 0.87, "call"), (4.8, 2.13, "result")):  # fmt: skip
        sketch.text(x, y, label)
    for x, y, label in (
        (1.9, 0.66, "Q: it is asked in other words"),
        (4.9, 0.62, "A: other tools are on offer"),
        (4.9, 2.39, "O: something else comes back"),
        (3.5, 2.75, "D: all three move to another subject"),
    ):
        sketch.text(x, y, label, color=RED, fontweight="bold")
    sketch.text(3.5, 0.2, "The loop of an episode, and the four things that can change", color=GREY)
    return sketch


def _tiers() -> Sketch:
    sketch, top = Sketch(4.4), 0.4
    columns = dict(zip(_AXES, (2.0, 3.6, 5.05, 6.35), strict=True))
    for axis, x in columns.items():
        sketch.text(x, 0.2, f"{axis}: {_AXES[axis]}", color=RED, fontweight="bold")
    shifts = [shift for shift in SHIFTS.values() if shift.id != "backup_control"]
    for tier, title in TIERS.items():
        cells = {a: [s.id for s in shifts if (s.tier, s.axis) == (tier, a)] for a in _AXES}
        height = 0.3 + 0.175 * max(map(len, cells.values()))
        middle = top + height / 2
        sketch.axes.axhline(top, color="0.8", linewidth=0.8)
        sketch.text(0.05, middle, f"Tier {tier}\n{title}", ha="left", fontweight="bold", fontsize=9)
        for axis, names in cells.items():
            if names:
                sketch.box(columns[axis], middle, "\n".join(names), BLUE, fontsize=8)
        top += height + 0.03
    return sketch


def _family() -> Sketch:
    sketch = Sketch(3.6)
    model = sketch.box(0.6, 1.8, "SmolLM2\n135M")
    base = sketch.box(2.15, 1.8, "base", fontweight="bold")
    sketch.arrow(model, base)
    sketch.text(1.42, 1.5, "warm\nstart", fontsize=8.5, color=GREY)
    for row, (arm, data, colour) in enumerate((
        ("sft", "imitates bare calls", BLUE),
        ("sft_reasoned", "imitates calls with plans", BLUE),
        ("paft", "bare calls, 30% of them edited", GREEN),
        ("waft", "a new world for every eight tasks", GREEN),
        ("sft_cipr", "tools under random labels", GREEN),
        ("grpo", "learns from rewards", ORANGE),
        ("grpo_noisy", "rewards, in a noisy world", GREEN),
    )):  # fmt: skip
        y = 0.3 + 0.5 * row
        sketch.arrow(base, sketch.text(3.4, y, ""))
        sketch.box(3.5, y, arm, colour, fontweight="bold", ha="left")
        sketch.text(4.75, y, data, ha="left")
    return sketch


def _graph() -> Sketch:
    sketch, task = Sketch(2.6), Sandbox().scenarios("test")[0]
    for left, shift in ((0, "closed"), (3.5, "logic_inversion")):
        spots = {"name": (1.75, 0.65), "location": (2.85, 2), "tel": (0.65, 2)}
        nodes = {key: sketch.box(left + x, y, key, BLUE) for key, (x, y) in spots.items()}
        sketch.text(left + 1.75, 0.15, shift, fontweight="bold")
        for tool in SHIFTS[shift](task).listed_tools:
            takes, gives = job_of(tool.meaning) if tool.meaning else ("", "")
            if takes in nodes and gives in nodes:
                sketch.arrow(nodes[takes], nodes[gives])
                x, y = (fmean(ends) for ends in zip(spots[takes], spots[gives], strict=True))
                turn = 0 if y > 1.9 else 51 if x < 1.75 else -51
                x, y = (x, y + 0.33) if y > 1.9 else (x + 0.3 * (x - 1.75) / 0.55, y - 0.15)
                sketch.text(left + x, y, tool.name, fontsize=7.5, rotation=turn, color=GREY)
    return sketch


def _lora() -> Sketch:
    sketch = Sketch(2.2)
    for x, width, height, colour, letter, note in (
        (1.5, 1.3, 1.3, GREY, "W", "frozen\n576 × 576 numbers"),
        (3.4, 0.2, 1.3, BLUE, "B", "trained\n576 × 8"),
        (5, 1.3, 0.2, BLUE, "A", "trained\n8 × 576"),
    ):
        sketch.block(x, 0.85, width, height, colour)
        sketch.text(x, 0.85, letter, fontweight="bold")
        sketch.text(x, 1.85, note, color=colour)
    sketch.text(2.7, 0.85, "+", fontsize=16)
    sketch.text(3.92, 0.85, "×", fontsize=16)
    return sketch


def _group() -> Sketch:
    sketch = Sketch(2.6)
    tries = {"right answer": 1, "wrong answer": 0.2, "gives up": 0, "runs out of turns": 0}
    task = sketch.box(0.6, 1.45, "One task")
    for x, title in (
        (2.4, "four tries"),
        (3.8, "reward"),
        (4.75, "advantage"),
        (6.1, "the update"),
    ):
        sketch.text(x, 0.2, title, fontweight="bold")
    gains = advantages(list(tries.values()), ["one group"] * len(tries))
    for row, ((ending, reward), gain) in enumerate(zip(tries.items(), gains, strict=True)):
        y, colour = 0.7 + 0.5 * row, GREEN if gain > 0 else RED
        sketch.arrow(task, sketch.box(2.4, y, ending, BLUE))
        sketch.text(3.8, y, f"{reward:.1f}")
        sketch.text(4.75, y, f"{gain:+.2f}", color=colour)
        sketch.text(6.1, y, "more likely" if gain > 0 else "less likely", color=colour)
    return sketch


def _paft() -> Sketch:
    sketch = Sketch(2.7)
    rows = {
        "Clean": ("query", "call", "result", "answer"),
        "EFP": ("query", "call", "*error: use X", "*call X", "result", "answer"),
        "SBP": ("query", "call", "*fatal error", "*refusal"),
        "SRP": ("query", "*renamed call", "result", "answer"),
    }
    for row, (part, steps) in enumerate(rows.items()):
        y, x, boxes = 0.35 + 0.65 * row, 0.75, []
        sketch.text(0.05, y, part, ha="left", fontweight="bold")
        for step in steps:
            half = 0.1 + 0.038 * len(step.lstrip("*"))
            boxes.append(sketch.box(x + half, y, step.lstrip("*"), RED if "*" in step else GREY))
            x += 2 * half + 0.33
        for start, end in pairwise(boxes):
            sketch.arrow(start, end)
    return sketch


def _waft() -> Sketch:
    sketch = Sketch(2.9)
    tasks = sketch.box(0.65, 1.2, "Training\ntasks")
    model = sketch.box(6.3, 1.2, "One\nmodel", BLUE)
    for y, world in (
        (0.35, "A bakery, whose tools have no real names"),
        (0.9, "A cinema, whose lookups run backwards"),
        (1.45, "A gym, with a broken tool and its backup"),
        (2, "… and another for every eight tasks"),
    ):
        sketch.box(3.5, y, world, GREEN)
        sketch.arrow(tasks, sketch.text(1.95, y, ""))
        sketch.arrow(sketch.text(5.05, y, ""), model)
    note = "Each world draws its own rules, interface, queries, feedback and slips."
    sketch.text(3.5, 2.6, note, color=GREY)
    return sketch


_DIAGRAMS: dict[str, Callable[[], Sketch]] = {
    "loop": _loop, "tiers": _tiers, "family": _family, "graph": _graph,
    "lora": _lora, "group": _group, "paft": _paft, "waft": _waft,
}  # fmt: skip
