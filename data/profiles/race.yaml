# SFT, GRPO, NoisyAgent and CIPR, from one checkpoint and on as many tasks.
# GRPO's settings are from grpo-dev.yaml.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
batch_size: 128
evaluation:
  tasks: 120
  touched_per_shift: 16
  each_task_once: true
  max_turns: 10
  shifts: [
    instruction_blurring, information_redundancy, schema_change, parameter_drift,
    synonym_rewriting, noise_injection, semantic_trap, identity_erasure, format_shift,
    null_return, error_return, tool_redirection, value_redirection, rule_change,
    trace_simplification, logic_inversion, missing_condition, fatal_error, domain_shift
  ]
seeds: [0, 1, 2]
repeated: [
  sft_brief, sft_continued, grpo_after_sft, noisy_after_sft, dr_after_sft, cipr_after_sft
]
arms:
  sft_brief:
    sft: &sft {tasks: 80, remarks: planning, episodes_per_row: 8, learning_rate: 2.0e-3, lora_rank: 8}
    more_shifts: &both
      touched_per_shift: 24
      shifts: [
        user_ambiguous, user_inconsistent, user_redundant, tool_failure, tool_incomplete,
        tool_misleading, tool_redundant,
        typos, redundant_tool, duplicate_blank_empty, duplicate_same_empty,
        duplicate_blank_foreign, duplicate_same_foreign, duplicate_all_foreign, cost_decoy_tag,
        cost_decoy_prose, cost_decoy_abbreviated, latency_decoy_tag, latency_decoy_prose,
        latency_decoy_abbreviated, uninformative_names,
        typos+uninformative_names, redundant_tool+uninformative_names,
        duplicate_blank_empty+uninformative_names, duplicate_same_empty+uninformative_names,
        duplicate_blank_foreign+uninformative_names, duplicate_same_foreign+uninformative_names,
        duplicate_all_foreign+uninformative_names, cost_decoy_tag+uninformative_names,
        cost_decoy_prose+uninformative_names, cost_decoy_abbreviated+uninformative_names,
        latency_decoy_tag+uninformative_names, latency_decoy_prose+uninformative_names,
        latency_decoy_abbreviated+uninformative_names
      ]
  sft_continued:
    start_from: race/sft_brief
    sft: {<<: *sft, tasks: 240}
  grpo_after_sft: &tracked
    start_from: race/sft_brief
    grpo: &grpo
      steps: 40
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
    evaluate_at: [20]
    earlier_sample:
      tasks: 40
      touched_per_shift: 12
      shifts: &noise_names [
        user_ambiguous, user_inconsistent, user_redundant, tool_failure, tool_incomplete,
        tool_misleading, tool_redundant
      ]
    more_shifts: *both
  noisy_after_sft:
    <<: *tracked
    grpo: {<<: *grpo, noise: {schedule: gap}}
    more_shifts: &noises {touched_per_shift: 24, shifts: *noise_names}
  noisy_after_sft_flat:
    start_from: race/sft_brief
    grpo: {<<: *grpo, noise: {schedule: flat}}
    more_shifts: *noises
  noisy_after_sft_all:
    start_from: race/sft_brief
    grpo: {<<: *grpo, noise: {schedule: all}}
    more_shifts: *noises
  dr_after_sft:
    start_from: race/sft_brief
    grpo: {<<: *grpo, interfaces: {relabel_weight: 0, twin_weight: 0}}
    more_shifts: &perturbations
      touched_per_shift: 24
      shifts: [
        typos, redundant_tool, duplicate_blank_empty, duplicate_same_empty,
        duplicate_blank_foreign, duplicate_same_foreign, duplicate_all_foreign, cost_decoy_tag,
        cost_decoy_prose, cost_decoy_abbreviated, latency_decoy_tag, latency_decoy_prose,
        latency_decoy_abbreviated, uninformative_names,
        typos+uninformative_names, redundant_tool+uninformative_names,
        duplicate_blank_empty+uninformative_names, duplicate_same_empty+uninformative_names,
        duplicate_blank_foreign+uninformative_names, duplicate_same_foreign+uninformative_names,
        duplicate_all_foreign+uninformative_names, cost_decoy_tag+uninformative_names,
        cost_decoy_prose+uninformative_names, cost_decoy_abbreviated+uninformative_names,
        latency_decoy_tag+uninformative_names, latency_decoy_prose+uninformative_names,
        latency_decoy_abbreviated+uninformative_names
      ]
  cipr_after_sft:
    start_from: race/sft_brief
    grpo: {<<: *grpo, interfaces: {relabel_weight: 0.02, twin_weight: 0.005}}
    more_shifts: *perturbations
