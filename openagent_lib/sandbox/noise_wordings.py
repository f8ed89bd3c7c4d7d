"""The words of NoisyAgent's noise, in disjoint pools for each split."""

from openagent_lib.sandbox.wordings import Pools

CLARIFICATIONS: Pools = {
    "train": (
        "The {field} is {value}.",
        "Oh, its {field} is {value}",
        "Here you go, {field}: {value}",
        "Found my note. It says the {field} is {value}.",
    ),
    "dev": ("Let me see. I believe the {field} is {value}.",),
    "test": (
        "Sorry, I meant the one whose {field} is {value}.",
        "I should have said so: its {field} is {value}.",
    ),
}

RETRACTIONS: Pools = {
    "train": (
        "Wait, scrap that.",
        "No, forget it.",
        "Actually I need something else.",
        "Hmm, not that.",
        "Ignore what I just asked.",
    ),
    "dev": ("I take that back.",),
    "test": ("On second thoughts, never mind.", "Oops, wrong question. This is the real one:"),
}

# Each says that another try is worth making.
PASSING_FAULTS: Pools = {
    "train": (
        "Timed out. Try again.",
        "Busy, please retry.",
        "Code 429. Retry now.",
        "The connection dropped; send it again.",
        "Brief glitch. Run it again.",
    ),
    "dev": ("The queue was full, so ask again.",),
    "test": ("Gateway error 504: a retry should succeed.", "No reply in time. Please call again."),
}

CUT_MARKS: Pools = {
    "train": ("", "...", " [cut]"),
    "dev": (" (more)",),
    "test": (" <truncated>", " -- stream closed"),
}

# Under these keys a result repeats the input that it is about.
ECHO_KEYS: Pools = {
    "train": ("for", "requested", "looked_up", "about"),
    "dev": ("subject",),
    "test": ("in_reply_to", "your_input"),
}

NEEDLESS_KEYS: Pools = {
    "train": ("trace", "shard", "elapsed_ms", "build", "bytes", "worker"),
    "dev": ("thread", "page", "epoch", "rack"),
    "test": ("request_id", "cache_age", "server_load", "quota_left", "revision"),
}
