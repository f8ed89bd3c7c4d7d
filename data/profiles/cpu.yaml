# The whole study, on a small model. Its rates are the best of sft-dev.yaml and grpo-dev.yaml, with
# half as many demonstrations again, and groups twice as large. Full tuning takes a tenth of LoRA's.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
batch_size: 128
probes: true
evaluation:
  tasks: 360  # rule_change touches one in six.
  touched_per_shift: 60
  main_shifts: [semantic_trap, tool_redirection, logic_inversion, fatal_error]
  touched_per_main_shift: 200
  each_task_once: true
  max_turns: 10
seeds: [0, 1, 2]
repeated: [sft, sft_reasoned, grpo, paft, waft, sft_cipr, sft_dr]
arms:
  base:
    more_shifts: &held_out
      touched_per_shift: 24
      shifts: [
        typos, redundant_tool, duplicate_blank_empty, duplicate_same_empty,
        duplicate_blank_foreign, duplicate_same_foreign, duplicate_all_foreign, cost_decoy_tag,
        cost_decoy_prose, cost_decoy_abbreviated, latency_decoy_tag, latency_decoy_prose,
        latency_decoy_abbreviated, user_ambiguous, user_inconsistent, user_redundant,
        tool_failure, tool_incomplete, tool_misleading, tool_redundant
      ]
  sft:
    sft: &sft
      {tasks: 2400, episodes_per_row: 8, learning_rate: 2.0e-3, lora_rank: 8, checkpoint_every: 50}
    evaluate_at: &sft_steps [20, 60, 120, 200]
    earlier_sample: &earlier
      tasks: 80
      touched_per_shift: 24
      shifts: [
        synonym_rewriting, noise_injection, semantic_trap, identity_erasure, null_return,
        error_return, tool_redirection, logic_inversion, fatal_error
      ]
    more_shifts: &also_with_names_hidden
      touched_per_shift: 24
      shifts: [
        typos, redundant_tool, duplicate_blank_empty, duplicate_same_empty,
        duplicate_blank_foreign, duplicate_same_foreign, duplicate_all_foreign, cost_decoy_tag,
        cost_decoy_prose, cost_decoy_abbreviated, latency_decoy_tag, latency_decoy_prose,
        latency_decoy_abbreviated, user_ambiguous, user_inconsistent, user_redundant,
        tool_failure, tool_incomplete, tool_misleading, tool_redundant, uninformative_names,
        typos+uninformative_names, redundant_tool+uninformative_names,
        duplicate_blank_empty+uninformative_names, duplicate_same_empty+uninformative_names,
        duplicate_blank_foreign+uninformative_names, duplicate_same_foreign+uninformative_names,
        duplicate_all_foreign+uninformative_names, cost_decoy_tag+uninformative_names,
        cost_decoy_prose+uninformative_names, cost_decoy_abbreviated+uninformative_names,
        latency_decoy_tag+uninformative_names, latency_decoy_prose+uninformative_names,
        latency_decoy_abbreviated+uninformative_names
      ]
  sft_reasoned:
    sft: {<<: *sft, remarks: planning}
    evaluate_at: *sft_steps
    earlier_sample: *earlier
    more_shifts: *held_out
  grpo:
    grpo: &grpo
      steps: 56
      tasks_per_step: 6
      group_size: 8
      episodes_per_row: 8
      episodes_at_once: 64
      temperature: 1.15
      max_turns: 7
      learning_rate: 1.2e-3
      lora_rank: 8
      checkpoint_every: 8
      reward: {false_refusal: 0.2}  # As recorded. Paying for it probably collapsed grpo_dr.
    evaluate_at: [8, 16, 32, 44]
    earlier_sample:
      <<: *earlier
      shifts: [
        synonym_rewriting, noise_injection, semantic_trap, identity_erasure, null_return,
        error_return, tool_redirection, logic_inversion, fatal_error, user_ambiguous,
        user_inconsistent, user_redundant, tool_failure, tool_incomplete, tool_misleading,
        tool_redundant
      ]
    more_shifts: *also_with_names_hidden
  paft:
    sft: &paft {<<: *sft, paft: {alpha: 0.3}}
    evaluate_at: *sft_steps
    earlier_sample: *earlier
    more_shifts: *held_out
  waft:
    sft: {<<: *sft, tasks: 5120, waft: {}, checkpoint_every: 25}
    more_shifts: *held_out

  sft_full:
    sft: {<<: *sft, lora_rank: null, learning_rate: 2.0e-4, checkpoint_every: 150}
    evaluate_at: [20]
    earlier_sample: *earlier
  sft_reworded:
    sft: {<<: *sft, remarks: reworded}
  paft_efp:
    sft: {<<: *sft, paft: {parts: [efp]}}
  paft_sbp:
    sft: {<<: *sft, paft: {parts: [sbp]}}
  paft_srp:
    sft: {<<: *sft, paft: {parts: [srp]}}
  paft_a20:
    sft: {<<: *sft, paft: {alpha: 0.2}}
  paft_a40:
    sft: {<<: *sft, paft: {alpha: 0.4}}

  sft_cipr:
    sft: {<<: *sft, interfaces: &cipr {relabel_weight: 0.02, twin_weight: 0.005}}
    more_shifts: *also_with_names_hidden
  sft_dr:
    sft: {<<: *sft, interfaces: &no_penalty {relabel_weight: 0, twin_weight: 0}}
    more_shifts: *also_with_names_hidden
  grpo_cipr:
    grpo: {<<: *grpo, interfaces: *cipr}
    more_shifts: *also_with_names_hidden
  grpo_dr:
    grpo: {<<: *grpo, interfaces: *no_penalty}
    more_shifts: *also_with_names_hidden
  grpo_noisy:
    grpo: {<<: *grpo, noise: {schedule: gap, window: 2}}  # As recorded. It is too short.
    evaluate_at: [16, 32]
    earlier_sample:
      <<: *earlier
      shifts: [
        user_ambiguous, user_inconsistent, user_redundant, tool_failure, tool_incomplete,
        tool_misleading, tool_redundant
      ]
    more_shifts: *held_out
  grpo_noisy_flat:
    grpo: {<<: *grpo, noise: {schedule: flat, window: 2}}
    more_shifts: *held_out
  grpo_noisy_all:
    grpo: {<<: *grpo, noise: {schedule: all, window: 2}}
    more_shifts: *held_out
  paft_grpo:
    sft: *paft
    grpo:
      <<: *grpo
      mix: &mix
        share: 0.4
        shifts:
          [synonym_rewriting, noise_injection, tool_redirection, value_redirection, fatal_error]
    more_shifts: *held_out
  grpo_after_paft:  # As paft_grpo, with the settings of GRPO in race.yaml.
    start_from: cpu/paft
    grpo:
      <<: *grpo
      steps: 40
      max_turns: 8
      learning_rate: 8.0e-4
      checkpoint_every: 4
      reward: {success: 1, format: 0}
      loss_type: dapo
      focus: true
      mix: *mix
    more_shifts: *held_out
