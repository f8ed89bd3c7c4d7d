# WAFT and its rivals on the sealed split. A set of weights plays it once, and every play is kept.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
evaluation:
  split: sealed
  tasks: 120
  touched_per_shift: 30
  each_task_once: true
  max_turns: 10
  shifts: [
    instruction_blurring, information_redundancy, schema_change, parameter_drift,
    synonym_rewriting, noise_injection, semantic_trap, identity_erasure, backup_control,
    format_shift, null_return, error_return, tool_redirection, value_redirection, rule_change,
    trace_simplification, logic_inversion, missing_condition, fatal_error, domain_shift,
    fatal_beside_backup, passing_error, supplied_condition, own_slip
  ]
seeds: [0, 1, 2]
repeated: [waft]
arms:
  base: {}
  sft: {start_from: cpu/sft}
  sft_reasoned: {start_from: cpu/sft_reasoned}
  paft: {start_from: cpu/paft}
  waft_first: {start_from: waft-dev/trial_2}  # Its weights are not shipped.
  waft: {start_from: cpu/waft}
  waft_near_misses: {start_from: waft-hard/near_misses}  # Its weights are not shipped.
  waft_all_wide: {start_from: waft-hard/all_wide}  # Nor are these.
  waft_made_up_nouns: {start_from: waft-hard/made_up_nouns}  # Nor these.
  grpo_after_sft: {start_from: race/grpo_after_sft}
  sft_reasoned_long:  # As many tokens as waft, all from the closed world.
    sft: &sft
      tasks: 5560
      remarks: planning
      episodes_per_row: 8
      learning_rate: 2.0e-3
      lora_rank: 8
      checkpoint_every: 25
  paft_retry:  # PAFT, with WAFT's failures in place of its own, and as many.
    sft:
      <<: *sft
      tasks: 2400
      remarks: none
      paft: {parts: [srp], alpha: 0.1}
      waft: {without: [rules, interface, queries, slips], share: 0.25, drills: false}
  waft_no_feedback: {sft: &waft {<<: *sft, tasks: 5120, waft: {without: [feedback]}}}
  waft_no_interface: {sft: {<<: *waft, waft: {without: [interface]}}}
  waft_no_rules: {sft: {<<: *waft, waft: {without: [rules]}}}
  waft_no_queries: {sft: {<<: *waft, waft: {without: [queries]}}}
  waft_no_slips: {sft: {<<: *waft, waft: {without: [slips]}}}
