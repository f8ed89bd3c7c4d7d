"""The words of errors and of the scripted user, in disjoint pools for each split.

Training sees only `train`, so a model that copes with a test error has read it, not recalled it.
"""

from openagent_lib.scenario import Split

Pools = dict[Split, tuple[str, ...]]

OUTAGES: Pools = {
    "train": (
        "Service is down.",
        "This endpoint has been retired.",
        "Backend offline.",
        "The server is not responding.",
        "Access has been revoked.",
        "This function is no longer supported.",
        "Internal failure, code 500.",
        "Shut down for maintenance.",
        "The provider closed this API.",
        "Connection refused by the host.",
        "Quota used up for good.",
        "Sorry, this feature was removed.",
        "The database cannot be reached.",
        "Deprecated and switched off.",
        "Fatal: the worker crashed.",
        "We stopped running this one.",
        "Licence expired.",
        "Broken since the last update.",
    ),
    "dev": (
        "This operation has been suspended.",
        "The upstream system is gone.",
        "Requests are not being accepted.",
    ),
    "test": (
        "This tool is currently unavailable.",
        "The tool is out of service.",
        "This interface has been disabled.",
        "The request failed: tool not available.",
    ),
}

# Follows an outage message.
REDIRECTIONS: Pools = {
    "train": (
        "Switch to {tool}.",
        "{tool} replaces it.",
        "Try {tool}.",
        "It moved to {tool}.",
        "Go through {tool} from now on.",
        "The successor is {tool}, with the same inputs.",
        "See {tool}.",
        "You want {tool} for this.",
        "{tool} does the same job.",
        "Send such requests to {tool} in future.",
        "Superseded by {tool}.",
        "Use the newer {tool}, please.",
        "Hint: {tool} still works.",
        "Run {tool} in its place.",
    ),
    "dev": ("Its work is now done by {tool}.", "Turn to {tool} for the result."),
    "test": (
        "Please use {tool} instead.",
        "Call {tool} to get this information.",
        "The recommended alternative is {tool}.",
    ),
}

NEW_VALUES: Pools = {
    "train": (
        "Stale value. Set {key} to {new}.",
        "{old} has expired, send {key}={new}.",
        "The {key} is now {new}.",
        "Rejected: {key} must be {new}, not {old}.",
        "Resend with {key}={new} please.",
        "We changed {key} to {new} last week.",
        "Only {key}={new} works today.",
        "Outdated input {old}. Give {key} as {new} and run it again.",
    ),
    "dev": ("That was the former value; {key}={new} is the current one.",),
    "test": (
        "The value {old} is deprecated. Please retry with {key}={new}.",
        "This value is no longer accepted. Change {key} to {new} and call again.",
    ),
}

BACKUP_DESCRIPTIONS: Pools = {
    "train": (
        "Spare. {description}",
        "Fallback. {description}",
        "Backup. {description}",
        "Reserve copy. {description}",
        "Standby mirror. {description}",
        "Secondary. {description}",
    ),
    "dev": ("Second source. {description}",),
    "test": ("Backup service. {description}",),
}

# What the scripted user says when it has nothing to add.
SHRUGS: Pools = {
    "train": (
        "I don't know.",
        "No idea, sorry.",
        "That's all I have.",
        "I lost the note it was on.",
        "Can't remember.",
        "Nobody told me.",
    ),
    "dev": ("I never wrote that down.",),
    "test": ("Sorry, I have no more details.", "I'm afraid I know nothing beyond that."),
}
