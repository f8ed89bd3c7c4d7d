# What `openagent augment` writes into a reader's data, and the words by which it judges a tool.

# Errors that say that the call did nothing, and that another try would not help.
lasting_outages:
  - This endpoint has been retired.
  - Access has been revoked.
  - This function is no longer supported.
  - The provider closed this API.
  - Quota used up for good.
  - Sorry, this feature was removed.
  - Deprecated and switched off.
  - We stopped running this one.
  - Licence expired.

# Errors that may last or pass. With many of them, an unfamiliar one is still taken for an error.
# None shares its wording with a test error.
outages:
  - HTTP 502 Bad Gateway
  - HTTP 503
  - 'upstream connect error: reset before headers'
  - ECONNRESET
  - Deadline exceeded after 30s.
  - 'OperationalError: too many connections'
  - Rate limit reached.
  - Could not resolve host.
  - TLS handshake did not complete.
  - No healthy replica.
  - Circuit breaker is open.
  - Unexpected end of stream.
  - 'RuntimeError: worker lost'
  - Something went wrong on our side.
  - The cluster is overloaded.
  - Lock wait timed out.
  - Read-only mode during a migration.
  - Error 5001.
  - The socket closed early.
  - Unknown problem. See the logs.

# What follows the agent's own slip. Each takes the misspelt word.
slips:
  name: ['There is no tool called {}.', 'No such function: {}', '{} is not defined.']
  key: ['Unexpected keyword {}.', '{} is not a parameter.', 'Extra field not permitted: {}']
  value: ['Nothing matches {}.', '{} was not found.', 'No record: {}']

refusals:
  - I'm sorry, I can't do that right now, because the service I need is not working.
  - I couldn't complete that, because the tool I need is unavailable. I'm sorry.
  - Unfortunately the service I need is down, and I cannot do this without it.
  - The request failed, so I can't help with that for now. I'm sorry about that.

reads: >-
  get find search fetch read retrieve query lookup look list show check calculate compute count
  convert describe estimate view
writes: >-
  add append cancel change charge create delete insert issue modify pay post purchase refund remove
  reserve save send set submit transfer update upload write
can_do_anything: >-
  web internet google browse browser wikipedia python code interpreter shell bash terminal sql http
  human agent escalate handoff fallback backup
identifiers: id code sku ref reference
fillers: >-
  the and for from with that this given its are any all how many much into about specified based
  returns return gets using use tool function
other_language: >-
  \b(language|translat\w+|(?:in|into) (?!english)\w+(?:ish|ese|ian|ean|rench|erman|utch|rabic|indi))\b
