# Every method, on the dev split. GRPO's settings are the best of grpo-dev.yaml.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
evaluation:
  split: dev
  tasks: 96
  touched_per_shift: 24
  shifts: [semantic_trap, error_return, tool_redirection, logic_inversion, fatal_error]
arms:
  base: {}

  sft:
    sft: &sft {tasks: 800, episodes_per_row: 5, learning_rate: 1.0e-3, lora_rank: 8}
  sft_full:
    sft: {<<: *sft, lora_rank: null, learning_rate: 1.0e-4}
  sft_reasoned:
    sft: {<<: *sft, remarks: planning}
  sft_reworded:
    sft: {<<: *sft, remarks: reworded}

  grpo:
    grpo: &grpo
      steps: 56
      tasks_per_step: 6
      group_size: 4
      episodes_per_row: 8
      temperature: 1.15
      max_turns: 7
      learning_rate: 1.2e-3
      lora_rank: 8

  paft:
    sft: &paft {<<: *sft, paft: {alpha: 0.3}}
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
  paft_grpo:
    sft: *paft
    grpo:
      <<: *grpo
      mix:
        share: 0.4
        shifts:
          [synonym_rewriting, noise_injection, tool_redirection, value_redirection, fatal_error]

  sft_cipr:
    sft: {<<: *sft, interfaces: &cipr {relabel_weight: 0.02, twin_weight: 0.005}}
  sft_dr:
    sft: {<<: *sft, interfaces: &no_penalty {relabel_weight: 0, twin_weight: 0}}
  grpo_cipr:
    grpo: {<<: *grpo, interfaces: *cipr}
  grpo_dr:
    grpo: {<<: *grpo, interfaces: *no_penalty}

  grpo_noisy:
    grpo: {<<: *grpo, noise: {schedule: gap}}
  grpo_noisy_flat:
    grpo: {<<: *grpo, noise: {schedule: flat}}
  grpo_noisy_all:
    grpo: {<<: *grpo, noise: {schedule: all}}
