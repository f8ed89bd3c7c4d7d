"""SFT on a reader's file, in the model's own tool-calling protocol, by the study's trainer."""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from openagent_lib.byo.formats import Recording, has_media, read_recordings
from openagent_lib.conversation import Conversation
from openagent_lib.errors import InputError
from openagent_lib.evaluation.store import CURVE
from openagent_lib.files import digest
from openagent_lib.models.cards import card_on_top, resolve_weights
from openagent_lib.protocols import Native
from openagent_lib.provenance import provenance
from openagent_lib.settings import validated
from openagent_lib.training.compute import Compute, chosen_backend, gpu_memory
from openagent_lib.training.data import Demonstrations
from openagent_lib.training.job import TrainingJob, check_is_free
from openagent_lib.training.stages import SftSettings

if TYPE_CHECKING:
    from openagent_lib.models.tool_chat import ToolChat

_ROW_TOKENS = 2048  # Only short conversations share a row, so that sharing costs little memory.
_CHATS_PER_STEP = 8


@dataclass(frozen=True)
class Trained:
    """`left_out` counts records by the reason. `curve` has the loss at each step."""

    records: int
    left_out: dict[str, int]
    curve: pd.DataFrame

    def __str__(self) -> str:
        loss, tenth = self.curve["loss"], math.ceil(len(self.curve) / 10)
        return (
            f"Trained on {self.records:,} records for {len(loss):,} steps. The loss went from "
            f"{loss.head(tenth).mean():.3f} to {loss.tail(tenth).mean():.3f}."
        )


def train(
    file: str | Path,
    out: str | Path,
    *,
    model: str | Path,
    epochs: int = 1,
    learning_rate: float | None = None,
    lora_rank: int | None = None,
    full: bool = False,
    seed: int = 0,
    tools: str | Path | None = None,
    answers: str | Path | None = None,
) -> Trained:
    """Writes a PEFT adapter to `out` or, with `full`, a whole model. It goes on after a stop."""
    if full and lora_rank is not None:
        raise InputError("Give --lora-rank or --full, not both.")
    if not 0 <= seed < 2**32:
        raise InputError("--seed must be from 0 to 4,294,967,295.")
    given = {"epochs": epochs, "learning_rate": learning_rate, "lora_rank": lora_rank}
    defaults = {"learning_rate": 1e-5, "lora_rank": None} if full else {"learning_rate": 2e-4}
    sft = validated(
        defaults | {k: v for k, v in given.items() if v is not None}, SftSettings, "train"
    )
    check_is_free(out := Path(out))
    extras = (Path(path) if path else None for path in (tools, answers))
    recordings, start = list(read_recordings(Path(file), *extras)), resolve_weights(model, None)

    from transformers import AutoConfig

    from openagent_lib.models.loading import loading_errors
    from openagent_lib.models.tool_chat import SUPPLIED, ToolChat

    chat, left_out = ToolChat.of(start), Counter[str]()
    with loading_errors(start.model):
        config = AutoConfig.from_pretrained(start.model).get_text_config()
    limit = getattr(config, "max_position_embeddings", chat.tokenizer.model_max_length)
    usable = list(_usable(recordings, chat, limit, left_out))
    notes = [f"Left out: {reason} ({count:,})." for reason, count in left_out.items()]
    if not usable:
        raise InputError(" ".join([f"{file} has nothing to train on.", *notes]))
    for note in notes + [SUPPLIED] * (not chat.is_own):
        print(note, file=sys.stderr)

    conversations, lengths, digests = map(list, zip(*usable, strict=True))
    per_row = min(max(_ROW_TOKENS // max(lengths), 1), _CHATS_PER_STEP // 2)
    layout = {
        "episodes_per_row": per_row,
        "rows_per_step": _CHATS_PER_STEP // per_row,
        "checkpoint_every": min(math.ceil(epochs * len(usable) / _CHATS_PER_STEP / 4), 100),
    }
    sft, compute = sft.model_copy(update=layout), _compute(full)
    training = {"sft": sft.model_dump(), "seed": seed, "data": digest(digests), **vars(compute)}
    card = card_on_top(start, Native.name, training | {"records": len(usable)} | provenance())
    job = TrainingJob(
        card, seed, compute, sft, Demonstrations(conversations), chat_template=chat.template
    )
    job.run_with_a_bar(out.resolve(), [start.digest(), card.model, training])
    return Trained(len(usable), dict(left_out), pd.read_csv(out / CURVE))


def _usable(
    recordings: Iterable[Recording], chat: "ToolChat", limit: int, left_out: Counter[str]
) -> Iterator[tuple[Conversation, int, str]]:
    """Each conversation that can be learnt whole, with its length past the prompt, and a digest."""
    for recording in recordings:
        whole, originals = recording.conversation(), recording.record["messages"]
        messages = tuple(
            replace(
                message,
                no_loss=original.get("weight") == 0,
                thoughts=str(original.get("reasoning_content") or ""),
            )
            for message, original in zip(whole.messages, originals, strict=True)
        )
        conversation = recording.before(len(messages), replace(whole, messages=messages))
        try:
            examples = list(chat.examples(conversation))
        except InputError as fault:
            left_out[str(fault)] += 1
            continue
        if any(map(has_media, originals)):
            left_out["records with an image or other media"] += 1
        elif not examples:
            left_out["records without a reply to learn"] += 1
        elif max(len(each.prompt) + len(each.ids) for each in examples) > limit:
            left_out[f"records longer than the model's {limit:,} tokens"] += 1
        else:
            yield conversation, max(len(each.ids) for each in examples), digest(examples)


def _compute(full: bool) -> Compute:
    from openagent_lib.models.loading import settled

    precision, has_gpu = settled("auto"), bool(gpu_memory())
    if has_gpu and precision == "fp32" and not full:  # A card without bf16, such as a T4.
        precision = "fp16"
    return Compute(precision, chosen_backend("auto"), recompute=has_gpu)
