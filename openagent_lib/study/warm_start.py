"""Train the warm start: our stand-in for the tool training that the paper's backbone came with."""

import shutil
import time
from pathlib import Path

import pandas as pd
from pydantic import PositiveInt
from tqdm import tqdm

from openagent_lib.agents.scripted import Reference
from openagent_lib.conversation import Conversation
from openagent_lib.errors import InputError
from openagent_lib.files import DATA, digest, written_whole
from openagent_lib.loop import rollout
from openagent_lib.models.cards import Card
from openagent_lib.provenance import provenance
from openagent_lib.sandbox.practice import practice_scenarios
from openagent_lib.sandbox.sizes import Sizes
from openagent_lib.settings import Precision, Settings, SftSettings

RECIPE = DATA / "warm-start.yaml"


class Recipe(Settings):
    model: str
    worlds: PositiveInt
    seed: int = 0
    precision: Precision = "auto"
    sft: SftSettings


def practice_conversations(recipe: Recipe) -> list[Conversation]:
    """One row of demonstrations for each world."""
    scenarios = practice_scenarios(recipe.worlds, recipe.sft.episodes_per_row, seed=recipe.seed)
    return [episode.conversation for episode in rollout(Reference("planning"), scenarios)]


def train_warm_start(recipe: Recipe, out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} exists already. Choose another --out, or remove it.")
    from openagent_lib.models.loading import load_model, save_weights, settled
    from openagent_lib.training.sft import train_sft

    conversations = practice_conversations(recipe)
    training = {
        "recipe": recipe.model_dump(),
        "data": digest([conversation.turns() for conversation in conversations]),
        "precision": settled(recipe.precision),
    }
    # Named after all that shapes it, so that another recipe never resumes from it.
    checkpoints = out.with_name(f".{out.name}.{digest(training)}.partial")
    training |= provenance()
    model, tokenizer = load_model(recipe.model)
    started = time.monotonic()
    with tqdm(total=recipe.worlds, desc="warm start", unit="step") as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        model, curve = train_sft(
            model,
            tokenizer,
            conversations,
            recipe.sft,
            seed=recipe.seed,
            precision=recipe.precision,
            checkpoints=checkpoints,
            on_step=show,
        )
    training["seconds_since_last_start"] = round(time.monotonic() - started)
    card = Card(model=recipe.model, protocol="compact", sizes=Sizes(), training=training)
    with written_whole(out) as draft:
        save_weights(model, tokenizer, card, draft)
        pd.DataFrame(curve).to_csv(draft / "training.csv", index=False, float_format="%.5g")
    shutil.rmtree(checkpoints)
