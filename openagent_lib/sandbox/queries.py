"""Put a request into the words that a person might type."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from openagent_lib.meaning import Request

Choices = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Phrasebook:
    """One way of speaking. `questions["any"]` fits every field of one place; others fit theirs."""

    mentions: Choices
    nouns: Choices
    questions: Choices

    def word(self, request: Request, rng: Random) -> str:
        places = [rng.choice(self.mentions[g.field]).format(g.value) for g in request.givens]
        fields = [want.field for want in request.wants if want.field != "distance"]
        kind = request.wants[0].field
        if fields and fields[0].endswith("price"):
            state = "original" if request.wants[-1].original else "discounted"
            who = " and ".join(rng.choice(self.nouns[field]) for field in fields)
            price = rng.choice(self.nouns["price"]) + ("s" if len(fields) > 1 else "")
            what = f"{rng.choice(self.nouns[state])} {who} {price}"
            kind = "trip" if kind == "distance" else "price"
        else:
            what = rng.choice(self.nouns[kind]) if fields else ""
        wordings = self.questions.get(kind, ())
        if len(places) == 1:
            wordings += self.questions["any"]
        return rng.choice(wordings).format(what=what, it=places[0], to=places[-1])


EVERYDAY = Phrasebook(
    mentions={
        "name": ("{}", "{}", "the place called {}", "the venue named {}"),
        "tel": (
            "the place with phone number {}",
            "the venue with tel {}",
            "the place whose phone is {}",
            "the business on tel {}",
        ),
        "location": (
            "the place at {}",
            "the venue at location {}",
            "the spot with coordinates {}",
            "the place located at {}",
        ),
    },
    nouns={
        "name": ("name",),
        "tel": ("phone number", "tel", "telephone number"),
        "location": ("location", "location", "map location"),
        "district": ("district",),
        "category": ("category",),
        "adult price": ("adult",),
        "child price": ("child",),
        "price": ("price", "price", "ticket price"),
        "original": ("original", "original", "full"),
        "discounted": ("discounted", "discounted", "reduced"),
    },
    questions={
        "any": (
            "What's the {what} of {it}?",
            "Can you tell me the {what} of {it}?",
            "I need the {what} for {it}.",
            "Please look up the {what} of {it}.",
            "Hi, could you find the {what} for {it}? Thanks!",
            "About {it}: do you have the {what}?",
            "looking for the {what} of {it}",
        ),
        "name": ("What is {it} called?", "I forgot the name of {it}. What was it?"),
        "tel": ("What number do I phone to reach {it}?", "I want to call {it}. Got its {what}?"),
        "location": ("Where is {it}? Send me its {what}.", "What are the coordinates of {it}?"),
        "district": ("Which district is {it} in?", "In what district will I find {it}?"),
        "category": ("What category does {it} fall under?", "Which category is {it} listed in?"),
        "price": (
            "We're visiting {it} tomorrow. Can you check the {what}?",
            "Before I book {it}, tell me the {what}.",
            "How much should I expect for the {what} at {it}?",
        ),
        "distance": (
            "How far is it from {it} to {to}?",
            "What's the distance between {it} and {to}?",
            "I'm at {it} and heading to {to}. What distance is that?",
            "distance from {it} to {to} please",
            "Can you calculate the distance from {it} to {to}?",
            "How far apart are {it} and {to}?",
            "I need to get from {it} to {to}. How far is that?",
        ),
        "trip": (
            "How far is it from {it} to {to}, and what are the {what} there?",
            "We're going from {it} to {to}. Tell me the distance, then the {what} where we arrive.",
            "I need the distance from {it} to {to}, plus the {what} at the second place.",
            "Planning a day out from {it} to {to}: distance first, then the destination's {what}.",
        ),
    },
)
