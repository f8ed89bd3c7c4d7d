"""Decoding that reads no token twice, and writes several tokens in a forward pass.

Tool prompts are read once, and caches are kept between turns. Episodes that are alike so far are
one branch, which forks when their samples differ. Each pass also checks a draft of what follows.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

from openagent_lib.models.attention import (
    Layout,
    common_start,
    forward,
    on_gpu,
    shared_prompt_attention,
)
from openagent_lib.models.caches import Padded, Reading, Run, Writing
from openagent_lib.models.speculative import Drafter

# A pass costs about this many tokens before its first one, since it must fetch every weight.
_PASS_IN_TOKENS = 32
_GPU_PASS_IN_TOKENS = 512


class Turn(NamedTuple):
    """Continue after `prompt`, the episode's `past` (as an earlier turn left it) and `new` ids."""

    prompt: tuple[int, ...]
    past: Any
    new: list[int]


class Continuation(NamedTuple):
    """The ids written, without the one that ended them. `past` is None if none did."""

    ids: list[int]
    past: Any


class _Past(NamedTuple):
    ids: list[int]
    cache: Tensor


@dataclass
class _Branch:
    """Turns that have seen and written the same."""

    turns: list[int]
    prompt: tuple[int, ...]
    told: list[int]
    slot: int
    room: int  # The most that it may write.
    written: list[int] = field(default_factory=list)
    draft: list[int] = field(default_factory=list)

    @property
    def seen(self) -> list[int]:
        return [*self.prompt, *self.told, *self.written]

    @property
    def cached(self) -> int:
        """The last token written has not been through the model."""
        return len(self.told) + len(self.written) - 1


class SharedPromptDecoder:
    """Greedy at a temperature of 0. Otherwise `entropies` gets an entry for each sampled token."""

    def __init__(
        self, model: Any, stop_ids: Sequence[int], context: int, temperature: float = 0
    ) -> None:
        self.temperature = temperature
        self.model, self.stop_ids, self.context = model, set(stop_ids), context
        self.drafter = Drafter()
        self._pads = on_gpu(model.device)
        config = model.config
        self._group = config.num_attention_heads // config.num_key_value_heads
        width = getattr(config, "head_dim", config.hidden_size // config.num_attention_heads)
        shape = config.num_hidden_layers, 2, config.num_key_value_heads, 0, width
        self._empty = torch.empty(shape, dtype=model.dtype, device=model.device)
        self.forget()

    def forget(self) -> None:
        """For when the weights change. What the drafter has learnt is still of use."""
        self.entropies: list[float] = []
        self._prompts: dict[tuple[int, ...], Tensor] = {}
        self._space = self._empty.flatten()

    @torch.inference_mode()
    def __call__(self, turns: Sequence[Turn], max_new_tokens: int) -> list[Continuation]:
        # Thrown in advance, so that no sample depends on what was drafted.
        self._dice = torch.rand(len(turns), max_new_tokens) if self.temperature else None
        with shared_prompt_attention(self.model):
            self._keep_prompts(list(dict.fromkeys(turn.prompt for turn in turns)))
            branches, own, logits = self._start(turns, max_new_tokens)
            ended: dict[int, Continuation] = {}
            while True:
                going_on = []
                for branch in self._grown(branches, logits):
                    if continuation := self._ending(branch, own):
                        ended |= dict.fromkeys(branch.turns, continuation)
                    else:
                        going_on.append(branch)
                if not (branches := going_on):
                    return [ended[turn] for turn in range(len(turns))]
                _into_the_first_slots(branches, own)
                logits = self._write(branches, own)

    def _keep_prompts(self, wanted: list[tuple[int, ...]]) -> None:
        """A changed menu is read only from where it leaves the nearest known one."""
        known = {(): self._empty} | self._prompts
        for prompt in (prompt for prompt in wanted if prompt not in known):
            shared = {other: len(common_start(prompt[:-1], other)) for other in known}
            nearest = max(shared, key=shared.__getitem__)
            start = known[nearest][:, :, :, : shared[nearest]]
            _, (rest,) = self._read([([start], prompt[shared[nearest] :])])
            known[prompt] = torch.cat([start, rest], 3)
        self._prompts = {prompt: known[prompt] for prompt in wanted}

    def _start(self, turns: Sequence[Turn], limit: int) -> tuple[list[_Branch], Tensor, Tensor]:
        """The branches, their caches, and the logits of their first tokens."""
        alike = defaultdict(list)
        for index, turn in enumerate(turns):
            alike[turn.prompt, id(turn.past), tuple(turn.new)].append(index)
        branches, pieces = [], []
        for slot, key in enumerate(sorted(alike, key=lambda key: key[0])):
            prompt, past, new = turns[alike[key][0]]
            ids, cache = past or _Past([], self._empty)
            room = min(limit, self.context + 1 - len(prompt) - len(ids) - len(new))
            branches.append(_Branch(alike[key], prompt, ids + new, slot, room))
            pieces.append(([self._prompts[prompt], cache], new))
        own = self._slots(len(turns), max(len(branch.told) for branch in branches) + limit)
        runs = []
        for slot, ((read, cache), new) in enumerate(pieces):
            own[:, :, slot, :, : cache.shape[3]] = cache
            runs.append(Run(read, slot, cache.shape[3], len(new)))
        logits, fresh = self._read(pieces, Padded(own, runs, self._group) if self._pads else None)
        for run, rest in zip(runs, fresh, strict=False):
            own[:, :, run.slot, :, run.length : run.length + run.count] = rest
        return branches, own, logits

    def _slots(self, count: int, tokens: int) -> Tensor:
        """Reused, because clearing a gigabyte takes longer than a pass. Stale values are masked."""
        layers, _, heads, _, width = self._empty.shape
        shape = torch.Size((layers, 2, count, heads, tokens, width))
        if shape.numel() > len(self._space):
            self._space = self._empty  # Let go of the old one first.
            self._space = self._empty.new_zeros(shape.numel())
        return self._space[: shape.numel()].view(shape)

    def _read(
        self, pieces: Sequence[tuple[list[Tensor], Sequence[int]]], in_place: Padded | None = None
    ) -> tuple[Tensor, Sequence[Tensor]]:
        """For each (earlier caches, new ids): the next logits and, unless in place, a new cache."""
        runs = [(sum(cache.shape[3] for cache in earlier), new) for earlier, new in pieces]
        lengths = [len(new) for _, new in pieces]
        last = [end - 1 for end in accumulate(lengths)]
        if in_place:
            return self._logits(runs, in_place, last), ()
        layers, _, heads, _, width = self._empty.shape
        fresh = self._empty.new_empty(layers, 2, heads, sum(lengths), width)
        layout = Reading([earlier for earlier, _ in pieces], lengths, fresh)
        return self._logits(runs, layout, last), fresh.split_with_sizes(lengths, 3)

    def _write(self, branches: list[_Branch], own: Tensor) -> Tensor:
        """The logits after each branch's last token, and after each token of its draft."""
        # A drafted token is worth its cost if it is likely enough to save its share of a pass.
        a_pass = _GPU_PASS_IN_TOKENS if self._pads else _PASS_IN_TOKENS
        least_chance = len(branches) / (len(branches) + a_pass)
        longest = 4 + min(a_pass // len(branches), _PASS_IN_TOKENS)
        for b in branches:
            most = min(longest, b.room - len(b.written) - 1)
            draft = self.drafter.draft(b.seen, most, least_chance)
            stops = (at for at, token in enumerate(draft) if token in self.stop_ids)
            b.draft = draft[: next(stops, None)]
        runs = [Run(self._prompts[b.prompt], b.slot, b.cached, 1 + len(b.draft)) for b in branches]
        fed = [(len(b.prompt) + b.cached, [b.written[-1], *b.draft]) for b in branches]
        layout = Padded(own, runs, self._group) if self._pads else Writing(own, runs)
        return self._logits(fed, layout, range(sum(run.count for run in runs)))

    def _logits(
        self, runs: Sequence[tuple[int, Sequence[int]]], layout: Layout, after: Sequence[int]
    ) -> Tensor:
        """A run is its first position and its ids."""
        ids = [token for _, run in runs for token in run]
        positions = [start + offset for start, run in runs for offset in range(len(run))]
        return forward(self.model, ids, positions, layout, after)

    def _grown(self, branches: list[_Branch], logits: Tensor) -> Iterator[_Branch]:
        """Each turn keeps its choices up to the first that is not the draft."""
        choices, entropies = self._choose(branches, logits)
        end = 0
        for branch in branches:
            start, end = end, end + 1 + len(branch.draft)
            forks = defaultdict(list)
            for turn in branch.turns:
                chosen = choices[turn if self.temperature else 0][start:end]
                kept = 1 + len(common_start(chosen, branch.draft))
                forks[tuple(chosen[:kept])].append(turn)
                self.entropies += entropies[start : start + kept]
            for tokens, turns in forks.items():
                self.drafter.learn(branch.seen, tokens)
                yield replace(branch, turns=turns, written=[*branch.written, *tokens])

    def _choose(
        self, branches: list[_Branch], logits: Tensor
    ) -> tuple[list[list[int]], list[float]]:
        """The token at each place, by each turn's dice if there are any, and the entropy there."""
        if self._dice is None:
            best = logits.max(-1).indices  # In bf16 on a CPU, `argmax` takes three times as long.
            return [best.tolist()], []
        chances = (logits.float() / self.temperature).softmax(-1)
        ladder = chances.cumsum(-1)
        places = [len(b.written) + ahead for b in branches for ahead in range(1 + len(b.draft))]
        dice = self._dice[:, places].T.to(ladder.device)
        chosen = torch.searchsorted(ladder, ((1 - dice) * ladder[:, -1:]).contiguous())
        return chosen.T.tolist(), torch.special.entr(chances).sum(-1).tolist()

    def _ending(self, branch: _Branch, own: Tensor) -> Continuation | None:
        *ids, last = branch.written
        if last in self.stop_ids:
            cache = own[:, :, branch.slot, :, : branch.cached].clone()
            return Continuation(ids, _Past(branch.told + ids, cache))
        return Continuation(branch.written, None) if len(branch.written) >= branch.room else None


def _into_the_first_slots(branches: list[_Branch], own: Tensor) -> None:
    """A fork gets a copy of its cache, and gaps are filled from the end."""
    staying = {branch.slot: branch for branch in branches if branch.slot < len(branches)}
    free = (slot for slot in range(len(branches)) if slot not in staying)
    for branch in branches:
        if staying.get(branch.slot) is not branch:
            used, slot = own[..., : branch.cached, :], next(free)
            used[:, :, slot] = used[:, :, branch.slot]
            branch.slot = slot
