# One sentence for each weak spot, and the chapter that explains it. The first entry that lists a
# shift, or else its tier, is the one.
- shifts: [closed]
  advice: It fails before anything changes, so mend these tasks first, with clearer descriptions or more examples.
  chapter: [Fine-tune on your logs, fine_tune]
- shifts: [parameter_drift, synonym_rewriting, noise_injection, identity_erasure, semantic_trap]
  advice: It may be recalling its tools instead of reading the list, so train it on names and keys that vary (augment's srp and interface).
  chapter: ['Tier 1: perception', perception]
- shifts: [error_return, null_return]
  advice: It does not get round a failure, so show it one more call after every error (augment's sbp and passing), or let your own code try the backup.
  chapter: [Harden your data, harden_your_data]
- shifts: [tool_redirection, value_redirection]
  advice: It does not do what an error says, so train it on errors that show the way (augment's efp).
  chapter: ['Tier 2: interaction', interaction]
- shifts: [backup_control]
  advice: A second tool for one job confuses it, so say in each description when that tool is the one to use.
  chapter: ['Tier 2: interaction', interaction]
- shifts: [fatal_error, missing_condition]
  advice: It does not stop when the task cannot be done, so teach it to (augment's sbp), and watch its false refusals afterwards.
  chapter: ['Tier 4: internalization', internalization]
- shifts: [schema_change]
  advice: It keeps to the call syntax that it knows, so serve it with the template that it was trained with.
  chapter: ['Tier 1: perception', perception]
- shifts: [format_shift]
  advice: It depends on the form of a result, so keep that form fixed, or vary it in training.
  chapter: ['Tier 2: interaction', interaction]
- tier: 1
  advice: It depends on how the request or the tools are worded, so vary those words in training.
  chapter: ['Tier 1: perception', perception]
- tier: 2
  advice: It does not adapt to what its tools say, so train it on results and errors that vary.
  chapter: ['Tier 2: interaction', interaction]
- tier: 3
  advice: It keeps to a route that it has learnt, so let it plan before each call, in worlds whose routes differ.
  chapter: ['Tier 3: reasoning', reasoning]
- tier: 4
  advice: Its skill is tied to the world that it was trained in, so retell the same tasks about other things.
  chapter: ['Tier 4: internalization', internalization]
- advice: Read these episodes beside their closed twins, and put what differs into the training data.
  chapter: [Test your agent, test_your_agent]
