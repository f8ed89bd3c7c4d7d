# Every setting of GRPO that was tried, on all closed tasks of the dev split.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
evaluation: {split: dev, tasks: 176, shifts: [], max_turns: 10}
arms:
  base: {}
  grpo:
    grpo: &first
      steps: 48
      tasks_per_step: 3
      episodes_per_row: 8
      max_turns: 7
      learning_rate: 4.0e-4
      lora_rank: 8
      checkpoint_every: 2
      reward: {false_refusal: 0.2}
  grpo_faster:
    grpo: {<<: *first, steps: 32, learning_rate: 1.2e-3}
  grpo_wider:
    grpo: &wider
      <<: *first
      steps: 32
      learning_rate: 1.2e-3
      tasks_per_step: 6
      group_size: 4
      temperature: 1.15
  grpo_longer:
    grpo: {<<: *wider, steps: 56}
  grpo_focused:
    grpo: &focused
      steps: 60
      tasks_per_step: 6
      group_size: 8
      episodes_per_row: 8
      episodes_at_once: 64
      temperature: 1.15
      max_turns: 8
      learning_rate: 8.0e-4
      lora_rank: 8
      checkpoint_every: 4
      reward: {success: 1, format: 0}
      loss_type: dapo
      focus: true
  grpo_hotter:
    start_from: grpo-dev/grpo_focused
    grpo: {<<: *focused, steps: 44, temperature: 1.5}
  sft_brief:  # Ten updates, so that GRPO has a success on a long distance to build on.
    sft: {tasks: 80, remarks: planning, episodes_per_row: 8, learning_rate: 2.0e-3, lora_rank: 8}
  grpo_after_sft:
    start_from: grpo-dev/sft_brief
    grpo: {<<: *focused, steps: 40}
