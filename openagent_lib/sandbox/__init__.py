"""The closed world that agents are trained in."""

from openagent_lib.sandbox.sizes import PAPER_SIZES, Sizes
from openagent_lib.sandbox.world import Sandbox

__all__ = ["PAPER_SIZES", "Sandbox", "Sizes"]
