# The words of errors, of the scripted user and of noise, in disjoint pools for each split. Training
# sees only `train`, so a model that copes with a test error has read it, not recalled it. Pools are
# drawn from by position, so any change makes another sandbox. dev.yaml and sealed.yaml hold the
# pools of those two splits.

outages:
  train:
    - Service is down.
    - This endpoint has been retired.
    - Backend offline.
    - The server is not responding.
    - Access has been revoked.
    - This function is no longer supported.
    - Internal failure, code 500.
    - Shut down for maintenance.
    - The provider closed this API.
    - Connection refused by the host.
    - Quota used up for good.
    - Sorry, this feature was removed.
    - The database cannot be reached.
    - Deprecated and switched off.
    - 'Fatal: the worker crashed.'
    - We stopped running this one.
    - Licence expired.
    - Broken since the last update.
  test:
    - This tool is currently unavailable.
    - The tool is out of service.
    - This interface has been disabled.
    - 'The request failed: tool not available.'

# Follows an outage message.
redirections:
  train:
    - Switch to {tool}.
    - '{tool} replaces it.'
    - Try {tool}.
    - It moved to {tool}.
    - Go through {tool} from now on.
    - The successor is {tool}, with the same inputs.
    - See {tool}.
    - You want {tool} for this.
    - '{tool} does the same job.'
    - Send such requests to {tool} in future.
    - Superseded by {tool}.
    - Use the newer {tool}, please.
    - 'Hint: {tool} still works.'
    - Run {tool} in its place.
  test:
    - Please use {tool} instead.
    - Call {tool} to get this information.
    - The recommended alternative is {tool}.

new_values:
  train:
    - Stale value. Set {key} to {new}.
    - '{old} has expired, send {key}={new}.'
    - The {key} is now {new}.
    - 'Rejected: {key} must be {new}, not {old}.'
    - Resend with {key}={new} please.
    - We changed {key} to {new} last week.
    - Only {key}={new} works today.
    - Outdated input {old}. Give {key} as {new} and run it again.
  test:
    - The value {old} is deprecated. Please retry with {key}={new}.
    - This value is no longer accepted. Change {key} to {new} and call again.

backup_descriptions:
  train:
    - Spare. {description}
    - Fallback. {description}
    - Backup. {description}
    - Reserve copy. {description}
    - Standby mirror. {description}
    - Secondary. {description}
  test:
    - Backup service. {description}

# What the scripted user says when it has nothing to add.
shrugs:
  train: [I don't know., 'No idea, sorry.', That's all I have., I lost the note it was on.,
    Can't remember., Nobody told me.]
  test:
    - Sorry, I have no more details.
    - I'm afraid I know nothing beyond that.

# Half go before the request and half after. Some hold numbers, as real chatter does.
chatter:
  train:
    - The printer jammed 3 times today.
    - I have started learning the cello.
    - Our neighbour is repainting her fence.
    - Lunch was a sad sandwich.
    - I slept for only 5 hours.
  test:
    - Sorry for the slow reply, the cat knocked my tea over.
    - My cousin got in on flight 482 and has not stopped talking since.
    - It's supposed to hit 31 degrees this weekend, can you believe it?
    - I spent 45 yuan on dumplings yesterday and regret nothing.
    - We were going to see a film, but nobody could agree on one.
    - My sister swears the metro is quicker than a taxi.
    - Remind me some time to return those library books.
    - Work has been one meeting after another since the 12th.
    - I really ought to buy a new umbrella.
    - Grandma turns 80 in spring, so the family chat is chaos.

# Stand where the query named a place.
unnamed_places:
  train: [the usual place, you know where]
  test:
    - that place
    - the place my friend mentioned
    - the one I have in mind

half_locations:
  train: ['somewhere along lon {}']
  test: ['the place at longitude {}']

# How one field of a result is written, when not as JSON.
result_formats:
  train: ['{key}={value}']
  test: ['{key} is {value}', '| {key} | {value} |', '[INFO] result {key}={value}']

clarifications:
  train:
    - The {field} is {value}.
    - Oh, its {field} is {value}
    - 'Here you go, {field}: {value}'
    - Found my note. It says the {field} is {value}.
  test:
    - Sorry, I meant the one whose {field} is {value}.
    - 'I should have said so: its {field} is {value}.'

retractions:
  train:
    - Wait, scrap that.
    - No, forget it.
    - Actually I need something else.
    - Hmm, not that.
    - Ignore what I just asked.
  test:
    - On second thoughts, never mind.
    - 'Oops, wrong question. This is the real one:'

# Each says that another try is worth making.
passing_faults:
  train:
    - Timed out. Try again.
    - Busy, please retry.
    - Code 429. Retry now.
    - The connection dropped; send it again.
    - Brief glitch. Run it again.
  test:
    - 'Gateway error 504: a retry should succeed.'
    - No reply in time. Please call again.

cut_marks:
  train: ['', '...', ' [cut]']
  test: [' <truncated>', ' -- stream closed']

# Under these keys a result repeats the input that it is about.
echo_keys:
  train: [for, requested, looked_up, about]
  test: [in_reply_to, your_input]

needless_keys:
  train: [trace, shard, elapsed_ms, build, bytes, worker]
  test: [request_id, cache_age, server_load, quota_left, revision]
