"""The queries family: wording, chatter with distracting values, and a place that is left out."""

from dataclasses import replace
from random import Random

from openagent_lib.meaning import Given
from openagent_lib.methods.waft.theme import Theme
from openagent_lib.methods.waft.words import QUERIES, not_held_out
from openagent_lib.sandbox.queries import Phrasebook
from openagent_lib.scenario import Scenario

_REWORDED, _AMID_CHATTER, _LEFT_OUT, _SUPPLIED = 0.75, 0.2, 0.14, 0.6


def draw_queries(tasks: list[Scenario], theme: Theme, rng: Random) -> list[Scenario]:
    return [_asked_anew(task, theme, rng) for task in tasks]


def _asked_anew(task: Scenario, theme: Theme, rng: Random) -> Scenario:
    book, givens = _phrasebook(theme, rng), list(task.request.givens)
    if rng.random() >= _REWORDED:
        plain = theme.plain_phrasebook()
        book = replace(plain, mentions={**book.mentions, **plain.mentions})
    spoken = task.request
    if rng.random() < _LEFT_OUT:
        at = rng.randrange(len(givens))
        lost = givens[at]
        vague = Given("nothing", "")
        if lost.field == "location" and rng.random() < 0.5:
            vague = Given("half", str(lost.value).split(",")[0])
        spoken = replace(spoken, givens=(*givens[:at], vague, *givens[at + 1 :]))
        givens[at] = Given(lost.field, None)
        task = replace(task, request=replace(task.request, givens=tuple(givens)))
        if rng.random() < _SUPPLIED:
            task = replace(task, user_reply=_clarification(rng).format(*lost))
        else:
            task = replace(
                task, user_reply=_filled(rng.choice(QUERIES.dead_ends), rng), expected=None
            )
    sentences = [book.word(spoken, rng)]
    for _ in range(rng.randint(1, 5) * (rng.random() < _AMID_CHATTER)):
        sentences.insert(rng.randint(0, len(sentences)), _filled(rng.choice(QUERIES.chatter), rng))
    return replace(task, query=" ".join(sentences))


def _phrasebook(theme: Theme, rng: Random) -> Phrasebook:
    """For one query. Its question is put together from an opening, a core and an ending."""

    def framed(core: str) -> str:
        opening, ending = (
            rng.choice(pool) * (rng.random() < 0.35) for pool in QUERIES.frames.values()
        )
        return f"{opening} {core} {ending}".strip()

    one_place, two_places, then = (rng.choice(pool) for pool in QUERIES.questions.values())
    questions = {"any": one_place, "distance": two_places, "trip": f"{two_places} {then}"}
    mentions = {
        field: tuple(
            t.format("{}", subject=theme.subject, phone=theme.nouns["tel"][0]) for t in texts
        )
        for field, texts in theme.vocabulary.mentions.items()
    }
    return Phrasebook(mentions, theme.nouns, {k: (framed(q),) for k, q in questions.items()})


def _clarification(rng: Random) -> str:
    if rng.random() < 0.3:
        return str(rng.choice(QUERIES.clarifications))
    return not_held_out(lambda: "".join(map(rng.choice, QUERIES.clarification_parts.values())))


def _filled(sentence: str, rng: Random) -> str:
    """Some numbers look like a tel or a coordinate."""
    return sentence.format(
        few=rng.randint(2, 9), some=rng.randint(10, 99), many=rng.randint(100, 9999)
    )
