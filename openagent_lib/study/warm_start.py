"""Train the warm start: our stand-in for the tool training that the paper's backbone came with."""

import lzma
from pathlib import Path

import pandas as pd
from pydantic import PositiveInt
from tqdm import tqdm

from openagent_lib.agents.scripted import Reference, Remarks
from openagent_lib.analysis.intervals import percentage
from openagent_lib.conversation import Conversation
from openagent_lib.errors import InputError
from openagent_lib.evaluation.store import as_lines
from openagent_lib.files import DATA, digest, written_whole
from openagent_lib.methods import Recipe
from openagent_lib.models.cards import ADAPTERS, Card, read_card
from openagent_lib.provenance import provenance
from openagent_lib.sandbox.practice import practice_scenarios
from openagent_lib.sandbox.sizes import Sizes
from openagent_lib.settings import Precision, Settings
from openagent_lib.study.warm_start_checks import check_warm_start
from openagent_lib.training.compute import Compute
from openagent_lib.training.data import Demonstrations
from openagent_lib.training.job import TrainingJob
from openagent_lib.training.stages import SftSettings

RECIPE = DATA / "warm-start.yaml"
CHECKS = "checks.jsonl.xz"


class WarmStart(Settings):
    model: str
    worlds: PositiveInt
    seed: int = 0
    remarks: Remarks = "planning"
    precision: Precision = "auto"
    sft: SftSettings
    check_tasks: PositiveInt = 176
    check_probes: PositiveInt = 48


def practice_conversations(recipe: WarmStart) -> list[Conversation]:
    """One row of demonstrations for each world."""
    scenarios = practice_scenarios(recipe.worlds, recipe.sft.episodes_per_row, seed=recipe.seed)
    return Recipe(demonstrator=Reference(recipe.remarks))(scenarios)


def make_warm_start(recipe: WarmStart, out: Path) -> pd.DataFrame:
    """Trains it and checks it, as far as either is still to do, and returns the checks' results."""
    trained = recipe.model_dump(exclude={"check_tasks", "check_probes"})
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        _train(recipe, trained, out)
    elif not (card := read_card(out)) or _recipe_of(card) != trained:
        raise InputError(f"{out} holds something other than this recipe. Choose another --out.")
    if not (out / CHECKS).exists():
        from openagent_lib.agents.local import LocalAgent

        agent = LocalAgent.load(adapter=out, precision=recipe.precision)
        checks = check_warm_start(agent, recipe.check_tasks, recipe.check_probes, recipe.remarks)
        content = lzma.compress(as_lines(tqdm(checks, "checking", leave=False, unit="")))
        with written_whole(out / CHECKS) as draft:
            draft.write_bytes(content)
    return check_results(out)


def check_results(folder: Path = ADAPTERS / "warm-start") -> pd.DataFrame:
    """The percentage passed, with its interval, for each check in each kind of world."""
    checks = pd.read_json(folder / CHECKS, lines=True).assign(seed=0)
    rows = [
        (*names, len(group), *percentage(group, "passed"))
        for names, group in checks.groupby(["check", "world"], sort=False)
    ]
    return pd.DataFrame(
        rows, columns=["check", "world", "n", "passed", "passed_low", "passed_high"]
    )


def _recipe_of(card: Card) -> dict[str, object]:
    """A stored recipe that names no remarks wrote plans."""
    return {"remarks": "planning", **card.training.get("recipe", {})}


def _train(recipe: WarmStart, trained: dict[str, object], out: Path) -> None:
    from openagent_lib.models.loading import settled

    conversations, compute = practice_conversations(recipe), Compute(settled(recipe.precision))
    data = digest([conversation.turns() for conversation in conversations])
    training = {"recipe": trained, "data": data, "precision": compute.precision}
    card = Card(
        model=recipe.model, protocol="compact", sizes=Sizes(), training=training | provenance()
    )
    job = TrainingJob(card, recipe.seed, compute, recipe.sft, Demonstrations(conversations))
    job.run_with_a_bar(out, made_of=training)
