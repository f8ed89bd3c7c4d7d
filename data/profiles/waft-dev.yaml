# Every trial of WAFT, on the dev split. A trial's data is that of the commit in its run.json.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
evaluation:
  split: dev
  tasks: 120
  touched_per_shift: 24
  each_task_once: true
  max_turns: 10
  shifts: [
    instruction_blurring, information_redundancy, schema_change, parameter_drift,
    synonym_rewriting, noise_injection, semantic_trap, identity_erasure, backup_control,
    format_shift, null_return, error_return, tool_redirection, value_redirection, rule_change,
    trace_simplification, logic_inversion, missing_condition, fatal_error, domain_shift,
    fatal_beside_backup, passing_error, supplied_condition, own_slip
  ]
arms:
  trial_2:
    sft: &trial
      tasks: 4800
      waft: {}
      episodes_per_row: 8
      learning_rate: 2.0e-3
      lora_rank: 8
      checkpoint_every: 25
  trial_3:
    sft: {<<: *trial, tasks: 5120}
