"""Generated worlds in which a small model learns to use tools before it meets the sandbox."""

from openagent_lib.sandbox.practice.tasks import practice_scenarios

__all__ = ["practice_scenarios"]
