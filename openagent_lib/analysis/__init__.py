"""From episodes to tables, intervals and figures."""

from openagent_lib.analysis.metrics import summarise
from openagent_lib.analysis.table import episode_table

__all__ = ["episode_table", "summarise"]
