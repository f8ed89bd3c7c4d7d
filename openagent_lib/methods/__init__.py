"""The repairs, each under its name, and the recipe that joins their steps."""

from openagent_lib.methods.cipr.interfaces import RandomInterfaces
from openagent_lib.methods.paft import Paft, perturb
from openagent_lib.methods.recipe import Recipe
from openagent_lib.methods.waft import DrawWorlds, Waft

__all__ = ["DrawWorlds", "Paft", "RandomInterfaces", "Recipe", "Waft", "perturb"]
