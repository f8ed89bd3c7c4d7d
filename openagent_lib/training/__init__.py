"""Internal: training on TRL. Nothing is imported here, so that Unsloth can be imported first."""
