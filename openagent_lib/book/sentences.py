"""Sentences that are computed from the results."""

from collections import defaultdict
from collections.abc import Sequence

from IPython.display import Markdown

from openagent_lib.book.page import listed, say
from openagent_lib.episode import Record
from openagent_lib.files import DATA
from openagent_lib.study.profiles import load_profile
from openagent_lib.study.results import Results

_FEW_UPDATES = 16


def scope(study: Results, arms: Sequence[str], shifts: Sequence[str] = ()) -> Markdown:
    """What a chapter's results are, and the command for each arm or shift that they lack."""
    profile, settings = study.manifest["profile"], study.manifest["settings"]
    own = study.only(*arms)
    stages = {run["arm"]: run["settings"]["arm"] for run in own.runs.values()}
    by_training, by_seeds = defaultdict(list), defaultdict(list)
    for arm in own.arms:
        if training := _training(stages[arm]):
            by_training[training].append(arm)
            by_seeds[len(own.only(arm).runs)].append(arm)
    sentences = [
        f"These results are the `{profile}` profile's, played by `{settings['model']}` on the "
        f"{settings['evaluation']['split']} split.",
        *(f"{listed(alike)} trained on {what}." for what, alike in by_training.items()),
    ]
    if any(arm["grpo"] and arm["grpo"]["steps"] < _FEW_UPDATES for arm in stages.values()):
        sentences.append("**So few updates are no fair test of GRPO.**")
    for count in sorted(by_seeds.keys() - {1}, reverse=True):
        sentences.append(f"We pool {count} training seeds of {listed(by_seeds[count])}.")
    if 1 in by_seeds:
        which = "Each arm" if len(by_seeds) == 1 else "Each other arm"
        sentences.append(f"{which} was trained only once, so its results are provisional.")
    if not study.as_recorded:
        sentences.append("The prose around them describes the book's recorded runs.")

    shipped = DATA / "profiles" / f"{profile}.yaml"
    offered = load_profile(str(shipped)).arms if shipped.exists() else ()
    lacks = [
        f"- No `{arm}`: `openagent reproduce --profile {profile if arm in offered else 'cpu'} "
        f"--arm {arm}`."
        for arm in arms
        if arm not in stages
    ]
    played = {*study.shifts, *(record["shift"] for record in own.records)} if shifts else ()
    if unplayed := [shift for shift in shifts if shift not in played]:
        lacks.append(
            f"- Not played: {listed(unplayed)}. Name them under a profile's "
            "`evaluation.shifts`, or in `openagent evaluate --shifts`."
        )
    return say(" ".join(sentences), "\n".join(lacks))


def lesson(study: Results, text: str) -> str:
    """A caption's lesson. It is of the recorded runs, so a figure of other runs goes without."""
    return text if study.as_recorded else ""


def closed_gain(study: Results, arm: str) -> Markdown:
    """What an arm and `base` solve in the closed world, and the difference."""
    if not {"base", arm} <= set(study.arms):
        return say(f"These results cannot compare `{arm}` with `base`.")
    before, after = (study.measure("accuracy", each).value for each in ("base", arm))
    gain, tasks = study.gain(arm, over="base"), study.manifest["settings"]["evaluation"]["tasks"]
    return say(
        f"Of {tasks} closed tasks about new places, `base` solves {before:.0f}% and `{arm}` "
        f"{after:.0f}%. Task by task, that is {gain.value:+z.0f} points "
        f"(95% interval {gain.low:z.0f} to {gain.high:z.0f})."
    )


def _training(arm: Record) -> str:
    sft, grpo = arm["sft"], arm["grpo"]
    episodes = grpo and grpo["steps"] * grpo["tasks_per_step"] * grpo["group_size"]
    stages = [
        sft and f"{sft['tasks']:,} demonstrations",
        grpo and f"{episodes:,} sampled episodes, in {grpo['steps']} updates",
    ]
    return " and then ".join(filter(None, stages))
