"""Checks before the first update. A backend may replace a forward pass or a loss without a word."""

from typing import Any

import torch
from torch import Tensor
from transformers import TrainerCallback

from openagent_lib.errors import InputError
from openagent_lib.models.attention import (
    PackedRow,
    can_share_prompt,
    forgo_prompt_sharing,
    logits_at,
    on_gpu,
)
from openagent_lib.models.decoding import SharedPromptDecoder, Turn

_PROMPT, _FIRST, _OTHER, _SECOND = ([*range(start, start + 8)] for start in (10, 20, 30, 40))


def settle_packing(model: Any, unsloth_grpo: bool) -> str | None:
    """Puts the model on plain rows if it has to train on those, and gives the reason."""
    reason: str | None
    if not can_share_prompt(model):
        reason = f"{model.config.model_type} models cannot share a prompt"
    else:
        reason = packing_fault(model)
    if reason:
        forgo_prompt_sharing(model)
    elif unsloth_grpo and on_gpu(model.device):  # Rollouts and added terms still share.
        reason = "on a GPU, Unsloth computes GRPO's loss itself"
    if reason:
        print(f"Training on plain rows: {reason}.")
    return reason


def packing_fault(model: Any) -> str | None:
    """Why the model, in training mode, cannot take packed rows. None if it can."""

    def packed_after(first: list[int]) -> Tensor:
        pieces = _PROMPT, first, _SECOND
        ids = [token for piece in pieces for token in piece]
        places = range(len(ids) - len(_SECOND), len(ids))
        return logits_at(model, ids, PackedRow(list(map(len, pieces))), places).detach()

    alone = torch.tensor([_PROMPT + _SECOND], device=model.device)
    plain = model.train()(input_ids=alone, use_cache=False).logits[0, len(_PROMPT) :].detach()
    try:
        packed, after_another = packed_after(_FIRST), packed_after(_OTHER)
    except (TypeError, ValueError, RuntimeError, KeyError) as fault:
        return f"a packed row raised {type(fault).__name__}"
    if not _close(packed, after_another, 1e-4):
        return "the episodes of a packed row see each other"
    if not _close(packed, plain.float(), 1e-3 if model.dtype == torch.float32 else 0.1):
        return "a packed row does not give the plain result"
    return None


@torch.no_grad()
def decoding_fault(model: Any) -> str | None:
    """Whether, over two turns, our decoder writes a token that the plain pass ranks far lower."""
    ends = range(0, model.config.vocab_size, 5)  # So many that any model soon ends a turn.
    decode = SharedPromptDecoder(model.eval(), ends, context=2048)
    turns = [Turn(tuple(_PROMPT), None, new) for new in (_FIRST, _OTHER, _SECOND[:3])]
    texts = [_PROMPT] * len(turns)
    for _ in range(2):
        played = list(zip(texts, turns, decode(turns, 16), strict=True))
        for text, turn, got in played:
            ids = torch.tensor([text + turn.new + got.ids], device=model.device)
            logits = model(input_ids=ids, use_cache=False).logits[0, -len(got.ids) - 1 :].float()
            chosen = logits[range(len(got.ids)), got.ids]
            last = logits[-1, ends if got.past else slice(None)].max()
            best = logits.amax(-1)
            if not (best - torch.cat([chosen, last[None]]) <= 0.1 * (best - logits.mean(-1))).all():
                return "cached decoding does not give the plain result"
        texts = [text + turn.new + got.ids for text, turn, got in played if got.past]
        if not (turns := [Turn(t.prompt, got.past, _SECOND) for _, t, got in played if got.past]):
            break
    return None


def _close(found: Tensor, wanted: Tensor, tolerance: float) -> bool:
    same_shape = found.shape == wanted.shape
    return same_shape and bool((found - wanted).norm() <= tolerance * wanted.norm())


class AddedTermGuard(TrainerCallback):
    """Stops training unless the terms passed through `watched` reach the gradient."""

    def __init__(self) -> None:
        # The term itself may be a constant 0 in some steps. This zero always leaves a trace.
        self._tracer = torch.zeros((), requires_grad=True)
        self._detached = False

    def watched(self, term: Tensor) -> Tensor:
        self._detached |= bool(term) and not term.requires_grad
        return term + self._tracer.to(term.device)

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if self._tracer.grad is None or self._detached:
            raise InputError(
                "The added loss term does not reach the gradient with this backend. "
                "Set `backend: transformers`."
            )
