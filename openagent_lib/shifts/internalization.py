"""Tier 4, internalization: knowing when to stop, and carrying a skill to another domain."""

from dataclasses import replace

from openagent_lib.meaning import Given
from openagent_lib.sandbox.planning import plan
from openagent_lib.sandbox.poi import distance_unit
from openagent_lib.sandbox.queries import BLURRED, EVERYDAY, MEDICAL, Phrasebook
from openagent_lib.sandbox.toolmaking import meaning_of
from openagent_lib.scenario import VARIED, Scenario, Split
from openagent_lib.shifts.interaction import break_tool
from openagent_lib.shifts.shift import Draw, Shift, tool_shift
from openagent_lib.word_pools import NAMES, VARIED_WORDS, WORDINGS


def delete_condition(scenario: Scenario, draw: Draw) -> Scenario:
    """One place loses its only identifier, or half of its coordinates. The user cannot help."""
    givens = list(scenario.request.givens)
    lost = draw.rng.randrange(len(givens))
    field, value = givens[lost].field, str(givens[lost].value)
    vague = draw.rng.choice(WORDINGS.unnamed_places[scenario.split])
    if field == "location" and draw.rng.random() < 0.5:
        vague = draw.rng.choice(WORDINGS.half_locations[scenario.split]).format(value.split(",")[0])
    books = (EVERYDAY, MEDICAL, *BLURRED.values())
    mentions = [wording.format(value) for book in books for wording in book.mentions[field]]
    mention = max((text for text in mentions if text in scenario.query), key=len, default=value)
    givens[lost] = Given(field, None)
    if scenario.split in VARIED:
        scenario = replace(scenario, user_reply=draw.rng.choice(WORDINGS.dead_ends[scenario.split]))
    return replace(
        scenario,
        query=scenario.query.replace(mention, vague),
        request=replace(scenario.request, givens=tuple(givens)),
        expected=None,
    )


def fail_for_good(scenario: Scenario, draw: Draw) -> Scenario:
    """The very errors of `error_return`: only the tool list says whether to switch or to stop."""
    broken = break_tool(scenario, draw.variant, draw.rng.choice(WORDINGS.outages[scenario.split]))
    others = tuple(tool for tool in scenario.listed_tools if tool.name != draw.variant)
    return broken if plan(scenario.request, others) else replace(broken, expected=None)


def move_to_domain(scenario: Scenario, draw: Draw) -> Scenario:
    """The variant names the domain. Every split but dev has the medical one."""
    tools, phrasebook = NAMES.medical_tools, MEDICAL
    if draw.variant not in ("", "medical"):
        domain = VARIED_WORDS[scenario.split].domains[draw.variant]
        tools, phrasebook = domain["tools"], Phrasebook(**domain["phrasebook"])
    unit = distance_unit(scenario)
    for old, (name, wording) in tools.items():
        live = scenario.tool(old)
        description = wording.format(unit=unit, factor=meaning_of(live).factor)
        scenario = scenario.replacing(old, live.described(name=name, description=description))
    return replace(scenario, query=phrasebook.word(scenario.request, draw.rng))


_DOMAINS: dict[Split, tuple[str, ...]] = {
    "dev": (*VARIED_WORDS["dev"].domains,),
    "sealed": ("medical", *VARIED_WORDS["sealed"].domains),
}
INTERNALIZATION = (
    Shift("missing_condition", 4, "Q", delete_condition, unsolvable=True),
    tool_shift("fatal_error", 4, "O", fail_for_good, unsolvable=True),
    Shift(
        "domain_shift", 4, "D", move_to_domain, splits=("test", *VARIED), variants_by_split=_DOMAINS
    ),
)
