# Does size help? waft-135m and waft-360m differ in the model alone. Neither has a warm start.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
evaluation:
  split: dev
  seed: 1
  tasks: 120
  touched_per_shift: 80
  each_task_once: true
  max_turns: 10
  shifts: [
    instruction_blurring, error_return, value_redirection, rule_change, logic_inversion,
    domain_shift, supplied_condition
  ]
arms:
  waft_135m:
    sft: &sft
      tasks: 2560
      waft: {}
      episodes_per_row: 8
      learning_rate: 2.0e-3
      lora_rank: 8
      checkpoint_every: 25
  larger_adapter:  # The rate is divided by the root of the rank's growth.
    sft: {<<: *sft, lora_rank: 64, learning_rate: 7.0e-4}
