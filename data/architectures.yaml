# The shapes of the GPU profiles' models, as Qwen publishes them, so that
# `openagent check --random-weights` needs no download.
Qwen/Qwen2.5-1.5B-Instruct: &qwen
  model_type: qwen2
  hidden_size: 1536
  intermediate_size: 8960
  num_hidden_layers: 28
  num_attention_heads: 12
  num_key_value_heads: 2
  vocab_size: 151936
  max_position_embeddings: 32768
  rope_theta: 1.0e+6
  tie_word_embeddings: true
Qwen/Qwen2.5-7B-Instruct:
  <<: *qwen
  hidden_size: 3584
  intermediate_size: 18944
  num_attention_heads: 28
  num_key_value_heads: 4
  vocab_size: 152064
  tie_word_embeddings: false
