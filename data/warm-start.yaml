# The recipe of data/adapters/warm-start. `openagent warm-start --out DIR` trains it.
model: HuggingFaceTB/SmolLM2-135M-Instruct
worlds: 680
seed: 0
sft:
  learning_rate: 1.0e-3
  lora_rank: 16
  episodes_per_row: 5
  checkpoint_every: 25
