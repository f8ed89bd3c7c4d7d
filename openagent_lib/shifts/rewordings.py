"""Other ways to put a query, by split. The paper has an LLM write these; we use templates."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random

from openagent_lib.sandbox.queries import EVERYDAY, Phrasebook
from openagent_lib.sandbox.wordings import Pools
from openagent_lib.scenario import Split

BLURRED: dict[Split, Phrasebook] = {
    "train": replace(
        EVERYDAY,
        questions={
            "any": ("yo, {it}, {what}, go", "If only somebody knew the {what} of {it}."),
            "distance": ("yo, {it} to {to}, long way or what",),
            "trip": ("yo, {it} to {to}: how long a way, and the {what} at the end",),
        },
    ),
    "dev": replace(
        EVERYDAY,
        questions={
            "any": ("Is it too much to hope for the {what} of {it}?", "So, {it}... {what}, eh?"),
            "distance": ("Is it too much to hope that {it} is near {to}? Put a figure on it.",),
            "trip": ("So, {it} to {to}... the length of it, eh? And the {what} at that end?",),
        },
    ),
    "test": Phrasebook(
        mentions={
            "name": ("that {} place", "this joint they call {}"),
            "tel": ("whoever picks up when you ring {}", "the folks you get by dialling {}"),
            "location": ("whatever's sitting at {} on the map", "that thing pinned at {}"),
        },
        nouns={
            "name": ("name over the door", "name people know it by"),
            "tel": ("number to ring", "digits to dial"),
            "location": ("exact spot on the map", "map coordinates"),
            "district": ("part of town, district-wise,", "home district"),
            "category": ("official pigeonhole, the category,", "category code"),
            "adult price": ("grown-up",),
            "child price": ("kid",),
            "price": ("ticket cost", "entry charge"),
            "original": ("pre-discount", "no-deal, original"),
            "discounted": ("after-discount", "marked-down"),
        },
        questions={
            "any": (
                "Ugh, drawing a total blank on the {what} for {it}. Help a friend out?",
                "Surely someone as clever as you knows the {what} for {it}, no?",
                "It would make my day if the {what} for {it} just turned up in this chat.",
                "Why does nobody ever write down the {what} for {it}?",
                "hey so um, {it}, right? kinda wondering about the {what} lol",
            ),
            "distance": (
                "Am I mad to think I could walk from {it} to {to}? What sort of hike is that?",
                "My legs would love to know what they're in for between {it} and {to}.",
                "so like, {it} over to {to}, how much ground are we talking",
                "Who could say how much of the map lies between {it} and {to}?",
            ),
            "trip": (
                "Say we trek from {it} to {to}. How much ground is that, and then what's the "
                "damage in {what} once we get in?",
                "Wouldn't it be nice to know the length of the haul from {it} to {to}, and after "
                "that the {what} waiting at the far end?",
            ),
        },
    ),
}

# Half go before the request and half after. Some hold numbers, as real chatter does.
CHATTER: Pools = {
    "train": (
        "The printer jammed 3 times today.",
        "I have started learning the cello.",
        "Our neighbour is repainting her fence.",
        "Lunch was a sad sandwich.",
        "I slept for only 5 hours.",
    ),
    "dev": (
        "The lift in my building is out again.",
        "I found 2 odd socks this morning.",
        "My tomato plants are finally flowering.",
        "There's a good documentary on tonight.",
    ),
    "test": (
        "Sorry for the slow reply, the cat knocked my tea over.",
        "My cousin got in on flight 482 and has not stopped talking since.",
        "It's supposed to hit 31 degrees this weekend, can you believe it?",
        "I spent 45 yuan on dumplings yesterday and regret nothing.",
        "We were going to see a film, but nobody could agree on one.",
        "My sister swears the metro is quicker than a taxi.",
        "Remind me some time to return those library books.",
        "Work has been one meeting after another since the 12th.",
        "I really ought to buy a new umbrella.",
        "Grandma turns 80 in spring, so the family chat is chaos.",
    ),
}

# Stand where the query named a place.
UNNAMED_PLACES: Pools = {
    "train": ("the usual place", "you know where"),
    "dev": ("the place from before",),
    "test": ("that place", "the place my friend mentioned", "the one I have in mind"),
}
HALF_LOCATIONS: Pools = {
    "train": ("somewhere along lon {}",),
    "dev": ("a point whose lon is {}",),
    "test": ("the place at longitude {}",),
}

# How one field of a result is written, when not as JSON.
RESULT_FORMATS: Pools = {
    "train": ("{key}={value}",),
    "dev": ("- {key}: {value}",),
    "test": ("{key} is {value}", "| {key} | {value} |", "[INFO] result {key}={value}"),
}


def buried(query: str, split: Split, rng: Random) -> str:
    chatter = rng.sample(CHATTER[split], 4)
    return " ".join([*chatter[:2], query, *chatter[2:]])


def in_lines(fields: Mapping[str, object], line: str) -> str:
    return "\n".join(line.format(key=key, value=value) for key, value in fields.items())
