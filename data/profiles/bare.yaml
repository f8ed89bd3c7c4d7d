# Three arms of `cpu`, on a warm start that learned bare calls. Its weights are not shipped, so first:
#   openagent warm-start --recipe data/warm-start-bare/recipe.yaml --out warm-start-bare
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start-bare
batch_size: 128
evaluation:
  tasks: 360
  touched_per_shift: 60
  main_shifts: [semantic_trap, tool_redirection, logic_inversion, fatal_error]
  touched_per_main_shift: 200
  each_task_once: true
  max_turns: 10
seeds: [0, 1, 2]
repeated: [bare_sft, bare_sft_reasoned]
arms:
  bare_base: {}
  bare_sft:
    sft: &sft
      {tasks: 2400, episodes_per_row: 8, learning_rate: 2.0e-3, lora_rank: 8, checkpoint_every: 50}
  bare_sft_reasoned:
    sft: {<<: *sft, remarks: planning}
