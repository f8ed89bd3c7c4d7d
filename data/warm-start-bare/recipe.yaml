# The warm start's worlds, shown as bare calls. Beside it lies all that it made, but for the weights.
model: HuggingFaceTB/SmolLM2-135M-Instruct
worlds: 680
seed: 0
remarks: none
sft:
  learning_rate: 1.0e-3
  lora_rank: 16
  episodes_per_row: 5
  checkpoint_every: 25
