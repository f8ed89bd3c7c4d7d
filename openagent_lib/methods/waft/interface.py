"""The interface family: names, keys, descriptions, order, the call word, decoys and extra tools."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random
from string import ascii_letters, ascii_lowercase, digits

from openagent_lib.meaning import Meaning
from openagent_lib.methods.waft.theme import Style, Theme
from openagent_lib.methods.waft.words import INTERFACES, is_held_out, not_held_out
from openagent_lib.sandbox.faults import decoy_of
from openagent_lib.sandbox.toolmaking import (
    job_of,
    meaning_of,
    schema_for,
    with_argument_keys,
    with_key_word,
)
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import LiveTool, Scenario


def draw_interface(tasks: list[Scenario], theme: Theme, rng: Random) -> list[Scenario]:
    """How much changes is drawn too, so that some worlds differ from the last in one tool only."""
    restyled, renamed, rekeyed = (rng.choice((0.15, 0.3, 1, 1)) for _ in range(3))
    opaque_share = rng.choice((0, 0.15, 0.3, 0.3, 1))
    styles = [draw_style(rng) for _ in range(rng.choice((1, 1, 2, 4)))]
    used = [name for task in tasks for name in route_of(task)]
    decoyed = rng.sample(used, min(len(used), rng.choice((0, 0, 1, 1, 2, 3))))

    tools, added = [], []
    taken = {live.tool.name for live in tasks[0].tools}

    def name_for(live: LiveTool, opaque_share: float) -> str:
        taken.add(name := new_name(live, theme, taken, opaque_share, rng))
        return name

    for old in tasks[0].tools:
        style = rng.choice(styles) if rng.random() < restyled else Style()
        live = _rekeyed(old, rng) if rng.random() < 0.6 * rekeyed else old
        live = live.described(description=theme.describe(meaning_of(live), style))
        if rng.random() < renamed:
            live = live.described(name=name_for(old, opaque_share))
        if old.tool.name in decoyed:  # The name that fits stays with a tool that does not.
            tools.append(decoy_of(live, _another_job(meaning_of(live), theme, style, rng)))
            added.append(live.described(name=name_for(old, 0.3)))
            continue
        tools.append(live)
        if rng.random() < 0.03:
            extra = decoy_of(live, _another_job(meaning_of(live), theme, style, rng))
            added.append(extra.described(name=name_for(old, 0.5)))
    for live in added:
        tools.insert(rng.randint(0, len(tools)), live)
    if rng.random() < 0.6:
        rng.shuffle(tools)
    if rng.random() < 0.1:
        names = rng.sample([live.tool.name for live in tools], len(tools))
        tools = [live.described(name=name) for live, name in zip(tools, names, strict=True)]

    protocol = tasks[0].protocol
    if rng.random() < 0.35:
        words = INTERFACES.call_words, INTERFACES.argument_words
        protocol = with_key_word(protocol, *map(rng.choice, words))
    return [replace(task, tools=tuple(tools), protocol=protocol) for task in tasks]


def new_name(
    live: LiveTool, theme: Theme, taken: Collection[str], opaque_share: float, rng: Random
) -> str:
    """Meaningless, or the old name with a stray word, or made of words for the tool's job."""
    meaning = meaning_of(live)

    def word_for(field: str) -> str:
        own = theme.noun(field).split()
        return str(rng.choice([*INTERFACES.name_words.get(field, ()), "_".join(own), own[0]]))

    def draw() -> str:
        if rng.random() < opaque_share:
            return _opaque(rng)
        if rng.random() < 0.2:
            words = live.tool.name.split("_")
            words.insert(rng.randint(0, len(words)), rng.choice(INTERFACES.stray_words))
            return "_".join(words)
        form: str = rng.choice(INTERFACES.name_forms)
        name = form.format(
            gives=word_for(meaning.gives),
            takes=word_for(job_of(meaning)[0]),
            subject=theme.subject.split()[-1],
            **{part: rng.choice(pool) for part, pool in INTERFACES.name_parts.items()},
        )
        return _cased(name.replace("-", "").split("_"), rng)

    while (name := not_held_out(draw)) in taken:
        pass
    return name


def _opaque(rng: Random) -> str:
    alphabet = rng.choice(
        (ascii_lowercase + digits, digits, ascii_lowercase, ascii_letters + digits)
    )
    stem = rng.choice((*INTERFACES.opaque_stems, *["".join(rng.sample(ascii_lowercase, 3))] * 12))
    return f"{stem}_{''.join(rng.choices(alphabet, k=rng.randint(1, 5)))}"


def _cased(words: Sequence[str], rng: Random) -> str:
    return words[0] + "".join(map(str.title, words[1:])) if rng.random() < 0.12 else "_".join(words)


def draw_style(rng: Random) -> Style:
    style = Style(**{part: rng.choice(forms) for part, forms in INTERFACES.styles.items()})
    verb = rng.choice(INTERFACES.description_verbs)
    lookup, distance = (form.replace("{verb}", verb) for form in style[:2])
    return style._replace(lookup=lookup, distance=distance)


def _rekeyed(live: LiveTool, rng: Random) -> LiveTool:
    meaning, pools = meaning_of(live), INTERFACES.keys
    ends, axes, form = (rng.choice(pools[part]) for part in ("ends", "axes", "point_forms"))
    keys = {key: rng.choice(pools["code"]) for key in meaning.constants}
    for key, slot in meaning.inputs.items():
        if slot.part is None:
            keys[key] = rng.choice(pools[slot.field] * 3 + pools["any"])
        else:
            end, axis = ends[slot.entity], axes[slot.part]
            keys[key] = form.format(end=end, axis=axis, Axis=axis.title(), n=slot.entity + 3)
    if is_held_out(keys):
        return _rekeyed(live, rng)
    live = with_argument_keys(live, keys)
    if len(meaning.inputs) > 1 and rng.random() < 0.25:  # Longitudes first.
        meaning = meaning_of(live)
        meaning = replace(meaning, inputs=dict(sorted(meaning.inputs.items(), key=lambda i: i[1])))
        live = live.described(meaning=meaning, parameters=schema_for(meaning))
    return live


def _another_job(meaning: Meaning, theme: Theme, style: Style, rng: Random) -> str:
    """The description of a tool that has this one's keys, and is of no use."""
    kind = "price" if meaning.factor != 1 else meaning.gives
    other = rng.choice(INTERFACES.other_jobs.get(kind, ()) + INTERFACES.other_jobs["any"])
    if rng.random() < 0.5:
        return theme.describe(meaning, style, gives=other)
    form = rng.choice(INTERFACES.decoy_forms).replace("{other}", other)
    form = form.replace("{verb}", rng.choice(INTERFACES.description_verbs))
    form = form.replace("{landmark}", rng.choice(INTERFACES.landmarks))
    silent = rng.random() < 0.6  # On its check code.
    shown = replace(meaning, constants={}) if silent else meaning
    return theme.describe(shown, style._replace(lookup=form), gives=theme.noun(meaning.gives))
