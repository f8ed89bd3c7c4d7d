# What WAFT's tools say when they fail, and how they write a result.

outages: [Service is down., This endpoint has been retired., Backend offline.,
  The server is not responding., Access has been revoked., This function is no longer supported.,
  'Internal failure, code 500.', Shut down for maintenance., The provider closed this API.,
  Connection refused by the host., Quota used up for good., 'Sorry, this feature was removed.',
  The database cannot be reached., Deprecated and switched off., 'Fatal: the worker crashed.',
  We stopped running this one., Licence expired., Broken since the last update., Timed out. Try again.,
  'Busy, please retry.', Code 429. Retry now., Brief glitch., Something went wrong., Oops!, failed,
  Forbidden, Segmentation fault, Out of memory., Bad gateway, Payment required., Permission denied.,
  Disk full., Not implemented., 'Traceback (most recent call last): KeyError', The cable was cut.,
  Closed until further notice., We are on strike., Come back next year., Do not call this again.,
  No can do., 'Unexpected end of stream', Your account is blocked., Too many requests.,
  The sky is falling., DNS lookup did not succeed., This has been discontinued in your country.,
  Aborted by the operator., Checksum mismatch., Rate limit hit., The machine was unplugged.,
  Everything is on fire., Please contact support., Unable to process., Killed, ECONNRESET,
  'Panic: index out of bounds', Nothing to see here., The contract ended in March.,
  Funding has run out., It is a public holiday., Try later., Deadlock detected., A vendor problem.,
  'We regret that no answer can be given.', The mice ate the wiring., Session invalid.,
  Under construction., That did not work., Blocked by the firewall., '???', Read-only mode is on.]
outage_parts:
  openings: ['', '', '', 'Error {}: ', '[{}] ', 'Sorry. ', 'Warning! ', 'Status {}. ', 'FATAL: ', 'Alas. ']
  subjects: [The service, This API, Our cluster, The lookup, The index, That function, The gateway,
    This method, The data feed, The remote host, Your request, The cache, The node, This call]
  states: [' is dead', ' was shut off', ' has crashed', ' is not working', ' got rejected',
    ' is paused', ' cannot be used', ' went missing', ' hit a snag', ' is overloaded', ' fell over',
    ' no longer exists', ' was cancelled', ' is locked', ' stalled']
  endings: [., ., ' for now.', ' permanently.', ' at present.', ' since Monday.', '!', ' (see the log).']

redirections: ['Switch to {tool}.', '{tool} replaces it.', 'Try {tool}.', 'It moved to {tool}.',
  'Go through {tool} from now on.', 'The successor is {tool}, with the same inputs.', 'See {tool}.',
  'You want {tool} for this.', '{tool} does the same job.', 'Superseded by {tool}.',
  'Send such requests to {tool} in future.', 'Use the newer {tool}, please.',
  'Hint: {tool} still works.', 'Run {tool} in its place.', 'Maybe {tool}?', '=> {tool}',
  'We suggest "{tool}" as a substitute.', 'Luckily there is {tool}.', '[redirect: {tool}]']

new_values:
  - Stale value. Set {key} to {new}.
  - '{old} has expired, send {key}={new}.'
  - The {key} is now {new}.
  - 'Rejected: {key} must be {new}, not {old}.'
  - Resend with {key}={new} please.
  - We changed {key} to {new} last week.
  - Only {key}={new} works today.
  - Outdated input {old}. Give {key} as {new} and run it again.
  - Use {new} as the {key}.
  - '{new} is what {key} has to be.'
  - '{key} went from {old} to {new}.'
  - Bad {key}. Expected {new}, got {old}.
  - Got {old} where {new} was expected ({key}).
  - 'New {key}: {new}'
  - Replace {old} with {new} in {key}.
  - Instead of {old}, the {key} ought to say {new}.
  - Enter {new} under {key} and all will be well.
  - Since the migration we take {new}, and no other {key}.
  - Sorry, {key} "{old}" became "{new}".
  - '{key} mismatch [want {new}]'
  - Management has decided on {new} for the {key} field.
  - Your {key} is out of date; the latest is {new}, so resubmit.
  - '{new} succeeded {old}. Amend {key} accordingly.'
  - This needs a {key} of {new}.
  - Refused. Hint, {key} => {new}.
  - '{new} replaced {old} as the accepted {key}.'
  - Not {old} but {new} belongs in {key}.
  - Where you wrote {old}, write {new}. It concerns {key}.
  - '{key}: {old} -> {new}'
  - Did you mean {key} {new}?
  - The documentation is wrong, and {key} is really {new}.
  - '{old} gave way to {new}, as far as {key} goes.'
  - We prefer {new} to {old} these days for {key}.
  - Drop {old} in favour of {new} ({key}).
  - Allowed {key} values [{new}]
new_value_parts:
  old: ['', '', '{old} is dead', '{old} was retired', 'we no longer take {old}', 'forget {old}',
    '{old} is not valid', 'you sent {old}', 'it used to be {old}', 'do not use {old}',
    'received {old}', '{old} stopped working', 'the manual still says {old}', 'no more {old}',
    'support for {old} has ended', '{old} is history', 'previously {old}', '{old} was last year''s']
  new: ['make {key} {new}', 'try {new} for {key}', 'the right {key} is {new}', 'pass {key}={new}',
    '{key} has become {new}', 'change {key} to {new}', '{new} is the {key} now', 'we need {key} {new}',
    'update {key}, using {new}', 'type {new} into {key}', '{key} accepts {new} alone',
    'from today {key} takes {new}', 'go with {new} in the {key} slot', '{new} works as {key}',
    'supply a {key} equal to {new}', 'call back with {new} as your {key}', 'valid {key}, {new}',
    '{key} was renumbered {new}', 'what {key} wants is {new}', 'choose {new} when asked for {key}']

backup_descriptions: ['Spare. {description}', 'Fallback. {description}', 'Backup. {description}',
  'Reserve copy. {description}', 'Standby mirror. {description}', 'Secondary. {description}',
  'Alternative provider: {description}', '[mirror] {description}', 'If all else fails. {description}',
  'Old version, still running. {description}', 'Substitute - {description}', 'Copy 2. {description}',
  'Last resort only. {description}', 'Relief server. {description}', '{description} Backup.',
  '{description} A spare.', '{description} (fallback)', '{description} Use it if the other breaks.',
  '{description} Hosted elsewhere.', '{description} Kept in reserve.', '{description} Second choice.',
  '{description} Duplicate of an existing tool.', 'Auxiliary: {description}', 'B side. {description}',
  'When the first is out: {description}', 'Deputy. {description}', '<alt> {description}',
  'Another way. {description}', 'Redundant node. {description}', 'Off-site clone. {description}',
  'Safety net; {description}', 'Kept warm just in case. {description}', 'Overflow. {description}',
  '{description} Steps in after an outage.', '{description} Same data, other host.',
  '{description} Run by a partner.', '{description} Not the primary.', '{description} [copy]',
  '{description} Rarely needed.', '{description} A stand-in, should its sibling fail.']

# What comes before a field's key, and what comes after it.
formats:
  before: ['', '', '', '* ', '> ', 'Result: ', 'The ', '[ok] ', 'DEBUG ', '# ', 'Your ', '<', '"', '[',
    'Found it! ', 'status=done ', '`', 'According to our files, the ', '|| ', '(', '@', '2024-log ']
  after: ['={value}', ' = {value}', ': {value}', ': {value}.', ' is {value}.', ' is "{value}"',
    ' => {value}', ' - {value}', ', {value}', ';{value};', '> {value}', '] {value}', ' ({value})',
    ' :: {value} ::', ' ~ {value}', ' is {value}, as requested.', '="{value}"/>', ' | {value}',
    ' --> [{value}]', ': {value} (verified)', '` {value}', ' == {value} # cached', '): {value}',
    ' *** {value} ***', '/{value}', ' is {value} at present']
