# For a T4. book/gpu.md has the estimates of memory and time. It has not run on a GPU.
format: 1
model: Qwen/Qwen2.5-1.5B-Instruct
precision: fp16
recompute: true
gpu_memory_gb: 12
max_new_tokens: 256
sandbox:
  protocol: paper
evaluation:
  tasks: 200
  touched_per_shift: 40
arms:
  base: {}
  sft:
    sft: &sft {tasks: 3200, episodes_per_row: 2, learning_rate: 2.0e-4, checkpoint_every: 50}
  grpo:
    grpo: {steps: 60, learning_rate: 5.0e-5, episodes_per_row: 1, episodes_at_once: 16}
  paft:
    sft: {<<: *sft, paft: {alpha: 0.3}}
  sft_reasoned:
    sft: {<<: *sft, remarks: planning}
  waft:
    sft: {<<: *sft, waft: {}}
