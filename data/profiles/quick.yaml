# A real fine-tune in one sitting, with one or two shifts from each tier. Its demonstrations have
# plans: on so few bare calls, the model ends worse than it began.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
sandbox:
  protocol: compact
  sizes: {name_letters: 5, tel_digits: 4, coordinates: grid, decimals: 2, price_step: 10}
evaluation:
  tasks: 40
  touched_per_shift: 10
  max_turns: 10
  shifts:
    - semantic_trap
    - error_return
    - tool_redirection
    - logic_inversion
    - fatal_error
    - domain_shift
seeds: [0]
arms:
  base: {}
  sft:
    sft: &sft
      {tasks: 96, remarks: planning, episodes_per_row: 4, learning_rate: 1.5e-3, lora_rank: 8}
  paft:
    sft: {<<: *sft, paft: {alpha: 0.3}}
  waft:
    sft: {<<: *sft, waft: {}}
  grpo:
    grpo:
      steps: 3
      tasks_per_step: 4
      group_size: 4
      episodes_per_row: 8
      temperature: 1.15
      max_turns: 7
      learning_rate: 1.2e-3
      lora_rank: 8
