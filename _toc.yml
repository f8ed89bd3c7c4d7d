format: jb-book
root: book/index
parts:
  - caption: Begin
    numbered: 1
    chapters:
      - file: notebooks/introduction
      - file: notebooks/sandbox
  - caption: Train
    numbered: 1
    chapters:
      - file: notebooks/sft
      - file: notebooks/grpo
  - caption: Break
    numbered: 1
    chapters:
      - file: notebooks/perception
      - file: notebooks/interaction
      - file: notebooks/reasoning
      - file: notebooks/internalization
      - file: notebooks/fragility
      - file: notebooks/plans
      - file: notebooks/sft_against_grpo
  - caption: Repair
    numbered: 1
    chapters:
      - file: notebooks/paft
      - file: notebooks/paft_ablations
      - file: notebooks/cipr
      - file: notebooks/noisy_agent
      - file: notebooks/scoreboard
      - file: notebooks/waft
  - caption: Take it home
    numbered: 1
    chapters:
      - file: notebooks/fine_tune
      - file: notebooks/test_your_agent
      - file: notebooks/harden_your_data
      - file: notebooks/close_the_loop
      - file: book/lessons
  - caption: Appendices
    chapters:
      - file: book/glossary
      - file: notebooks/all_arms
      - file: notebooks/luck
      - file: notebooks/paper_tables
      - file: notebooks/warm_start
      - file: book/methods
      - file: notebooks/tuning_grpo
      - file: notebooks/tuning_waft
      - file: book/shifts
      - file: book/metrics
      - file: book/departures
      - file: notebooks/speed
  - caption: Manual
    chapters:
      - file: book/reproduce
      - file: book/batch
      - file: notebooks/your_arm
      - file: book/gpu
      - file: book/endpoints
      - file: book/your_files
      - file: book/your_agent
      - file: book/formats
      - file: book/reference
      - file: book/tables_and_figures
      - file: book/code
      - file: book/teaching
      - file: book/bibliography
