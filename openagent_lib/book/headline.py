"""The front page's figure: few rows, plain labels, and the repairs beside what they repair."""

from matplotlib.figure import Figure

from openagent_lib.book.figures import looks_of, show_figure
from openagent_lib.book.tables import Tests, score_table
from openagent_lib.study.results import Results

ARMS = {"sft": "Plain fine-tuning", "paft": "The paper's repair", "waft": "Our repair"}
_RENAMINGS = "synonym_rewriting noise_injection semantic_trap identity_erasure".split()
ROWS: dict[str, Tests] = {
    "No shift": {"Nothing changes": ("accuracy", "closed")},
    "1. Perception": {
        "The question is reworded": (
            "accuracy",
            ["instruction_blurring", "information_redundancy"],
        ),
        "Names or syntax change": ("accuracy", ["schema_change", "parameter_drift", *_RENAMINGS]),
    },
    "2. Interaction": {
        "A tool fails; a backup exists": ("accuracy", ["null_return", "error_return"]),
        "An error says what to do": ("accuracy", ["tool_redirection", "value_redirection"]),
    },
    "3. Reasoning": {"A rule or a route changes": ("accuracy", "tier 3")},
    "4. Internalization": {
        "The subject is new": ("accuracy", "domain_shift"),
        "The task is impossible": ("refusals", ["missing_condition", "fatal_error"]),
    },
}


def show_headline(study: Results, caption: str, folder: str | None) -> None:
    tests = {label: test for rows in ROWS.values() for label, test in rows.items()}
    scores = score_table(study.only(*ARMS), tests)
    figure = Figure(figsize=(7, 3.9), layout="constrained")
    panels = figure.subplots(1, len(ARMS), sharey=True)
    heights, y = dict[str, float](), 0.0
    for tier, rows in ROWS.items():
        heights |= {tier: y + 0.15} | {label: y + n for n, label in enumerate(rows, 1)}
        y += len(rows) + 1
    for axes, (arm, (colour, _)) in zip(panels, looks_of(list(ARMS)).items(), strict=True):
        own = scores[scores["arm"] == arm]
        bars = axes.barh(own["test"].map(heights), own["value"], 0.75, color=colour)
        axes.bar_label(bars, fmt="{:.0f}%", padding=3, fontsize=10)
        axes.set_title(ARMS[arm], loc="left", fontsize=11, fontweight="bold")
        axes.set(xlim=(0, 138), ylim=(y - 0.4, -0.4), xticks=[], frame_on=False)
        axes.tick_params(length=0)
    panels[0].set_yticks(list(heights.values()), list(heights), fontsize=10.5)
    for label in panels[0].get_yticklabels():
        if label.get_text() in ROWS:
            label.set(color="0.45", fontweight="bold", fontsize=9)
    show_figure(figure, scores, "headline", folder, caption)
