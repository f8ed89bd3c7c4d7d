"""A world's nouns, and the descriptions and queries that are made of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from openagent_lib.meaning import Meaning
from openagent_lib.methods.waft.words import USUAL, Vocabulary
from openagent_lib.sandbox.queries import EVERYDAY, Choices, Phrasebook
from openagent_lib.sandbox.toolmaking import job_of


class Style(NamedTuple):
    """The forms in which tools are described. The defaults are the closed world's."""

    lookup: str = "Get the {gives} from a {takes}"
    distance: str = "Calculate the distance between two locations (lon,lat), in {unit}"
    rule: str = ", {reduced} to {factor} x the original"
    code: str = "; use {}"
    tel_given: str = "tel ({phone})"
    tel_taken: str = "tel"


@dataclass(frozen=True)
class Theme:
    """`nouns` has, for each of the sandbox's, the tool list's word and then what people say."""

    subject: str
    nouns: Choices
    unit: str
    vocabulary: Vocabulary

    @classmethod
    def of_the_sandbox(cls, unit: str, vocabulary: Vocabulary = USUAL) -> "Theme":
        return cls("place", vocabulary.nouns.sandbox, unit, vocabulary)

    def redrawn(self, rng: Random) -> "Theme":
        pools = self.vocabulary.nouns
        adult, child = rng.sample(pools.goods, 2)
        reduced = rng.choice(pools.reductions)
        qualifiers = (word + " " for word in rng.sample(pools.qualifiers, 3))
        drawn: Mapping[str, tuple[str, ...]] = {
            field: (next(qualifiers) * (rng.random() < 0.7) + rng.choice(pool),)
            for field, pool in pools.fields.items()
        }
        nouns = {
            **self.nouns,
            **drawn,
            "adult price": adult,
            "child price": child,
            "price": rng.choice(pools.prices),
            "discounted": (reduced, reduced, reduced, rng.choice(self.nouns["discounted"])),
            "original": ("original", f"un{reduced}", rng.choice(self.nouns["original"])),
        }
        return replace(self, subject=rng.choice(pools.subjects), nouns=nouns)

    def noun(self, field: str) -> str:
        """What a plan calls the field. The three keys and the distance keep their names."""
        if field.endswith("price"):
            return f"{self.nouns[field][0]} {self.nouns['price'][0]}"
        return self.nouns[field][0] if field in ("district", "category") else field

    def describe(self, meaning: Meaning, style: Style, gives: str | None = None) -> str:
        """With `gives`, as if the tool gave that."""
        words = {"phone": self.nouns["tel"][0], "subject": self.subject, "unit": self.unit}
        takes, _ = job_of(meaning)
        glossed = {"tel": style.tel_given.format(**words), "location": "location (lon,lat)"}
        text = (
            style.distance if meaning.gives == "distance" and not gives else style.lookup
        ).format(
            gives=gives or glossed.get(meaning.gives, self.noun(meaning.gives)),
            takes=style.tel_taken.format(**words) if takes == "tel" else takes,
            **words,
        )
        if meaning.factor != 1 and not gives:
            text += style.rule.format(reduced=self.nouns["discounted"][0], factor=meaning.factor)
        text += "".join(style.code.format(f"{k}={code}") for k, code in meaning.constants.items())
        return re.sub(r"\ba (?=[aeio])", "an ", f"{text[0].upper()}{text[1:]}.")

    def plain_phrasebook(self) -> Phrasebook:
        """The closed world's questions, about this world."""
        if self.nouns is self.vocabulary.nouns.sandbox:
            return EVERYDAY
        mentions = {
            field: tuple(
                re.sub("phone( number)?", self.nouns["tel"][0], text)
                .replace("place", self.subject)
                .replace("venue", self.subject)
                for text in texts
            )
            for field, texts in EVERYDAY.mentions.items()
        }
        kinds = ("any", "price", "distance", "trip")  # The others spell out the sandbox's nouns.
        nouns = {field: words[:1] for field, words in self.nouns.items()}
        return Phrasebook(mentions, nouns, {kind: EVERYDAY.questions[kind] for kind in kinds})
