# Further trials of WAFT, on a larger sample of the shifts where the shipped run falls short.
format: 1
model: HuggingFaceTB/SmolLM2-135M-Instruct
warm_start: warm-start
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
  waft: {start_from: cpu/waft}
  more_worlds:
    start_from: cpu/waft
    sft: &more
      tasks: 1600
      waft: {first_world: 640}
      episodes_per_row: 8
      learning_rate: 1.0e-3
      lora_rank: 8
      checkpoint_every: 25
  more_openings:  # As many tokens as more_worlds.
    start_from: cpu/waft
    sft:
      <<: *more
      tasks: 2496
      episodes_per_row: 16
      waft: {first_world: 640, openings: 0.7, more_words: 0.7}
  many_openings:  # Longer, and with a world for every eight tasks again.
    start_from: cpu/waft
    sft:
      <<: *more
      tasks: 4000
      rows_per_step: 2
      waft: {first_world: 640, openings: 0.7, more_words: 0.7}
  near_misses:  # Fewer openings, since many_openings had begun to fail in its later turns.
    start_from: cpu/waft
    sft:
      <<: *more
      tasks: 4000
      rows_per_step: 2
      waft: {first_world: 640, openings: 0.3, more_words: 0.7, near_misses: 0.4}
  fewer_openings:  # The control of near_misses.
    start_from: cpu/waft
    sft:
      <<: *more
      tasks: 4000
      rows_per_step: 2
      waft: {first_world: 640, openings: 0.3, more_words: 0.7}
  from_the_start:  # As cpu/waft is trained, but on the newer data throughout.
    sft:
      <<: *more
      tasks: 5120
      learning_rate: 2.0e-3
      waft: {openings: 0.5, more_words: 0.7, near_misses: 0.4}
  all_wide:  # What near_misses still fails is mostly in unfamiliar words.
    start_from: waft-hard/near_misses
    sft:
      <<: *more
      tasks: 1760
      rows_per_step: 2
      learning_rate: 5.0e-4
      waft: {first_world: 1140, openings: 0.3, more_words: 1, near_misses: 0.4}
  made_up_nouns:  # A pool of nouns can be memorised, however wide it is.
    start_from: waft-hard/all_wide
    sft:
      <<: *more
      tasks: 2080
      rows_per_step: 2
      learning_rate: 5.0e-4
      waft: {first_world: 1360, openings: 0.3, more_words: 0.7, made_up_nouns: 0.7}
