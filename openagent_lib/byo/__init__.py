"""Bring your own agent, tools and data. Only training needs torch."""

from openagent_lib.byo.augmenting import augment
from openagent_lib.byo.domain import Domain
from openagent_lib.byo.evaluating import evaluate

__all__ = ["Domain", "augment", "evaluate"]
