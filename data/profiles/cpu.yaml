# The study's main arms under all of OpenAgent's shifts. `openagent bench` samples its work.
# It has not been recorded, and its settings may still change.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
evaluation: {tasks: 200, touched_per_shift: 60, max_turns: 10}
arms:
  base: {}
  sft:
    sft: &sft {tasks: 1600, episodes_per_row: 8, learning_rate: 1.0e-3, lora_rank: 8}
  sft_reasoned:
    sft: {<<: *sft, remarks: planning}
  grpo:
    grpo:
      steps: 56
      tasks_per_step: 6
      group_size: 4
      episodes_per_row: 8
      temperature: 1.15
      max_turns: 7
      learning_rate: 1.2e-3
      lora_rank: 8
  paft:
    sft: {<<: *sft, paft: {alpha: 0.3}}
