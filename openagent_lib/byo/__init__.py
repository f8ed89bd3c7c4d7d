"""Bring your own agent, tools and data. Only training needs torch."""

from openagent_lib.byo.augmentation import augment
from openagent_lib.byo.comparison import compare
from openagent_lib.byo.domain import Domain
from openagent_lib.byo.fine_tuning import train
from openagent_lib.byo.suites import evaluate

__all__ = ["Domain", "augment", "compare", "evaluate", "train"]
