"""Put a request into the words that a person might type."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random

from openagent_lib.meaning import Request
from openagent_lib.word_pools import VARIED_WORDS, word_pools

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


_BOOKS = word_pools("phrasebooks")
EVERYDAY, MEDICAL = Phrasebook(**_BOOKS.everyday), Phrasebook(**_BOOKS.medical)
BLURRED = {
    split: replace(EVERYDAY, **changes)
    for split, changes in (_BOOKS.blurred | {s: w.blurred for s, w in VARIED_WORDS.items()}).items()
}
