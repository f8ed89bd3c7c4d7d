"""WAFT, World-Augmented Fine-Tuning: no two rows of training data come from the same world."""

from openagent_lib.methods.waft.demonstrator import bare_demonstrator, demonstrator
from openagent_lib.methods.waft.drills import cut_to_drills, cut_to_openings, deal
from openagent_lib.methods.waft.worlds import FAMILIES, DrawWorlds, Waft

__all__ = [
    "FAMILIES",
    "DrawWorlds",
    "Waft",
    "bare_demonstrator",
    "cut_to_drills",
    "cut_to_openings",
    "deal",
    "demonstrator",
]
