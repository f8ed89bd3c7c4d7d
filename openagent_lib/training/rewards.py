"""What an episode earns, and how it compares with the others of its group."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean, stdev

from openagent_lib.episode import Episode

_GUARD = 1e-4  # TRL's, against a deviation of zero.


def succeeded(episode: Episode) -> bool:
    """It gave the right answer or, where there is none, refused."""
    return episode.correct if episode.scenario.expected else episode.outcome == "refused"


def reward(episode: Episode) -> float:
    """0.8 for success, and 0.2 for keeping to the protocol up to an answer or a refusal."""
    return 0.8 * succeeded(episode) + 0.2 * (episode.outcome in ("answered", "refused"))


def advantages(rewards: Sequence[float], groups: Sequence[Hashable]) -> list[float]:
    """Each reward as a z-score within its group. A group of equal rewards teaches nothing."""
    members = defaultdict(list)
    for value, group in zip(rewards, groups, strict=True):
        members[group].append(value)

    def advantage(value: float, peers: list[float]) -> float:
        return 0.0 if len(set(peers)) == 1 else (value - fmean(peers)) / (stdev(peers) + _GUARD)

    return [advantage(value, members[group]) for value, group in zip(rewards, groups, strict=True)]
