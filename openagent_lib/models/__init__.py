"""Internal: loading and running Hugging Face causal models. Most modules here import torch."""
