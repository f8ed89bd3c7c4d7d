"""What an episode earns, and how it compares with the others of its group."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean, stdev

from openagent_lib.episode import Episode
from openagent_lib.settings import Settings

_GUARD = 1e-4  # TRL's, against a deviation of zero.


class Reward(Settings):
    """What an episode earns for `success`, and for keeping to the `format` up to its end.

    Refusing a solvable task earns `false_refusal` alone. Paid for, it is the easiest policy.
    """

    success: float = 0.8
    format: float = 0.2
    false_refusal: float = 0

    def __call__(self, episode: Episode) -> float:
        if episode.outcome == "refused" and not episode.succeeded:
            return self.false_refusal
        is_well_formed = episode.outcome in ("answered", "refused", "unjudged")
        return self.success * episode.succeeded + self.format * is_well_formed


reward = Reward()


def advantages(rewards: Sequence[float], groups: Sequence[Hashable]) -> list[float]:
    """Each reward as a z-score within its group. A group of equal rewards teaches nothing."""
    members = defaultdict(list)
    for value, group in zip(rewards, groups, strict=True):
        members[group].append(value)

    def advantage(value: float, peers: list[float]) -> float:
        return 0.0 if len(set(peers)) == 1 else (value - fmean(peers)) / (stdev(peers) + _GUARD)

    return [advantage(value, members[group]) for value, group in zip(rewards, groups, strict=True)]
