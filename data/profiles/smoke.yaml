# The whole pipeline on the real model. Too small to measure anything.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
evaluation:
  tasks: 4
  shifts: [identity_erasure]
  touched_per_shift: 2
arms:
  base: {}
  sft:
    sft: {tasks: 4, episodes_per_row: 2, learning_rate: 5.0e-4, lora_rank: 8}
