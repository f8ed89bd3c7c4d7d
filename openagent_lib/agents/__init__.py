"""Agents. `openagent_lib.agents.local` needs torch, so it is imported on its own."""

from openagent_lib.agents.scripted import Memoriser, Reference, always_refuse

__all__ = ["Memoriser", "Reference", "always_refuse"]
