# The paper's model and settings, for one 80 GB GPU. See book/gpu.md. It has not run on a GPU.
format: 1
model: Qwen/Qwen2.5-7B-Instruct
precision: bf16
optimizer: adamw_8bit
recompute: true
gpu_memory_gb: 70
batch_size: 128
sandbox:
  protocol: paper
  sizes:
    {name_letters: 8, tel_digits: 8, coordinates: degrees, decimals: 6, price_step: 1, price_levels: 500}
arms:
  base: {}
  sft:
    sft: &sft
      {tasks: 1600, episodes_per_row: 2, learning_rate: 3.0e-5, lora_rank: null, checkpoint_every: 200}
    evaluate_at: [200, 400, 600]
  grpo:
    grpo:
      steps: 280
      learning_rate: 1.0e-6
      lora_rank: null
      tasks_per_step: 8
      group_size: 8
      episodes_per_row: 1
      episodes_at_once: 16
      checkpoint_every: 20
    evaluate_at: [40, 80, 160, 240]
  paft:
    sft: {<<: *sft, paft: {alpha: 0.3}}
    evaluate_at: [200, 400, 600]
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
  sft_reasoned:
    sft: {<<: *sft, remarks: planning}
  waft:
    sft: {<<: *sft, waft: {}}
