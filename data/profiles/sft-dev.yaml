# Every setting of SFT that was tried, on all closed tasks of the dev split.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
evaluation: {split: dev, tasks: 176, shifts: [], max_turns: 10}
arms:
  sft_800:
    sft: &sft
      {tasks: 800, episodes_per_row: 8, learning_rate: 1.0e-3, lora_rank: 8, checkpoint_every: 50}
  sft_1600_faster:
    sft: {<<: *sft, tasks: 1600, learning_rate: 2.0e-3}
