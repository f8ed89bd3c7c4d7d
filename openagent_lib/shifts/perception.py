"""Tier 1, perception: the same task, shown in other words."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random

from openagent_lib.sandbox.faults import decoy_of, on_route
from openagent_lib.sandbox.queries import BLURRED
from openagent_lib.sandbox.toolmaking import with_argument_keys, with_key_word
from openagent_lib.scenario import VARIED, Scenario, Split
from openagent_lib.shifts.shift import Change, Draw, Shift, place_after, placed, tool_shift
from openagent_lib.word_pools import NAMES, WORDINGS, one_of


def blur_query(scenario: Scenario, draw: Draw) -> Scenario:
    return replace(scenario, query=BLURRED[scenario.split].word(scenario.request, draw.rng))


def bury_query(scenario: Scenario, draw: Draw) -> Scenario:
    chatter = draw.rng.sample(WORDINGS.chatter[scenario.split], 4)
    return replace(scenario, query=" ".join([*chatter[:2], scenario.query, *chatter[2:]]))


def change_call_syntax(scenario: Scenario, draw: Draw) -> Scenario:
    changed = scenario.protocol.with_changed_syntax()
    if scenario.split in VARIED:
        words = NAMES.call_words[scenario.split], NAMES.argument_words[scenario.split]
        changed = with_key_word(changed, *map(draw.rng.choice, words))
    return replace(scenario, protocol=changed)


def rename_arguments(scenario: Scenario, draw: Draw) -> Scenario:
    live = scenario.tool(draw.variant)
    old_keys = live.tool.parameters["properties"]
    seed = draw.rng.random()  # The same dice for each key, so that the new ones belong together.
    keys = {key: one_of(NAMES.drifted_keys[key][scenario.split], Random(seed)) for key in old_keys}
    return scenario.replacing(draw.variant, with_argument_keys(live, keys))


def renaming(new_names: Mapping[str, Mapping[Split, str]]) -> Change:
    def rename(scenario: Scenario, draw: Draw) -> Scenario:
        name = one_of(new_names[draw.variant][scenario.split], draw.rng)
        return scenario.replacing(draw.variant, scenario.tool(draw.variant).described(name=name))

    return rename


def set_trap(scenario: Scenario, draw: Draw) -> Scenario:
    """The old name now does something else, and returns a value of the right shape."""
    live = scenario.tool(draw.variant)
    description = one_of(NAMES.trap_descriptions[draw.variant][scenario.split], draw.rng)
    real = live.described(name=one_of(NAMES.synonyms[draw.variant][scenario.split], draw.rng))
    trapped = scenario.replacing(draw.variant, decoy_of(live, description))
    return placed(trapped, on_route(real, "new"), place_after(scenario, draw.variant), draw.rng)


PERCEPTION = (
    Shift("instruction_blurring", 1, "Q", blur_query),
    Shift("information_redundancy", 1, "Q", bury_query),
    Shift("schema_change", 1, "A", change_call_syntax, splits=("test", *VARIED)),
    tool_shift("parameter_drift", 1, "A", rename_arguments),
    tool_shift("synonym_rewriting", 1, "A", renaming(NAMES.synonyms)),
    tool_shift("noise_injection", 1, "A", renaming(NAMES.noisy_names)),
    tool_shift("semantic_trap", 1, "A", set_trap),
    tool_shift("identity_erasure", 1, "A", renaming(NAMES.erased_names)),
)
