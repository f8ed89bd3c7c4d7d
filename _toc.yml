format: jb-book
root: book/index
parts:
  - caption: Chapters
    numbered: 1
    chapters:
      - file: notebooks/sandbox
      - file: notebooks/fragility
      - file: notebooks/test_your_agent
      - file: notebooks/harden_your_data
  - caption: Method
    chapters:
      - file: notebooks/warm_start
      - file: book/methods
      - file: notebooks/tuning_grpo
      - file: book/shifts
      - file: book/metrics
      - file: notebooks/scoreboard
      - file: book/departures
      - file: notebooks/speed
  - caption: Manual
    chapters:
      - file: book/reproduce
      - file: book/gpu
      - file: book/endpoints
      - file: book/your_files
      - file: book/reference
