# Every setting of SFT that was tried, on all closed tasks of the dev split.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
evaluation: {split: dev, tasks: 176, shifts: [], max_turns: 10}
arms:
  base: {}
  sft_800:
    sft: &sft
      {tasks: 800, episodes_per_row: 8, learning_rate: 1.0e-3, lora_rank: 8, checkpoint_every: 50}
  sft_1600:
    sft: {<<: *sft, tasks: 1600}
  sft_1600_faster:
    sft: {<<: *sft, tasks: 1600, learning_rate: 2.0e-3}
  sft_2400:
    sft: {<<: *sft, tasks: 2400}
  sft_2400_faster:
    sft: {<<: *sft, tasks: 2400, learning_rate: 2.0e-3}
  sft_3200:
    sft: {<<: *sft, tasks: 3200}
  sft_full_2400:
    sft: &full {<<: *sft, tasks: 2400, lora_rank: null, learning_rate: 1.0e-4, checkpoint_every: 300}
  sft_full_2400_faster:
    sft: {<<: *full, learning_rate: 3.0e-4}
