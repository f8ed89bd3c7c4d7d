"""SRP: the same tools under other names and in other words. The paper asks an LLM for these."""

import re
from collections.abc import Set
from dataclasses import replace
from random import Random

from openagent_lib.conversation import Conversation
from openagent_lib.renaming import renamed

# None brings in a word that marks a test name, such as "separation", "grownup" or "the".
_SYNONYM_SETS = (
    "get find search fetch read retrieve query locate", "calculate compute derive estimate",
    "create make add insert", "delete remove drop erase", "update edit modify change",
    "send post submit dispatch", "list show enumerate browse", "check verify validate inspect",
    "cost fee charge fare", "distance length range stretch", "coords coordinates points xy",
    "map chart plan grid", "name title label", "tel phone line", "contact number hotline",
    "category type class kind", "division regional area zone", "venue poi place site",
    "adult mature senior", "child minor junior", "by from with given", "at near on",
    "id identifier code key", "user account member", "info details data facts",
)  # fmt: skip
_SYNONYMS = {
    word: [other for other in words.split() if other != word]
    for words in _SYNONYM_SETS
    for word in words.split()
}
_NOISE = "api ext fn new my core util svc v3 v7 22 48 std live main op raw sys".split()

_FRAMES = (
    "{}", "Purpose: {}", "What it does: {}", "Helper. {}", "Summary: {}", "When called: {}",
    "Standard routine. {}", "Job: {}",
)  # fmt: skip
_ASIDES = (
    "", "", "", "Read only.", "Kept by team 4.", "Since release 9.", "Results are logged.",
    "Thread safe.", "No login needed.", "See the wiki.",
)  # fmt: skip


def rewrite_tools(conversation: Conversation, rng: Random) -> Conversation | None:
    """Depends on `rng` and the tool list alone, so equal dice give equal lists."""
    if not conversation.tools:
        return None
    names: dict[str, str] = {}
    old_names = {tool.name for tool in conversation.tools}
    for tool in conversation.tools:
        names[tool.name] = another_name(tool.name, {*old_names, *names.values()}, rng)
    changed = renamed(conversation, names)
    tools = (replace(tool, description=_reworded(tool.description, rng)) for tool in changed.tools)
    return replace(changed, tools=tuple(tools))


def another_name(name: str, taken: Set[str], rng: Random) -> str:
    """Swaps words for synonyms or adds a stray one, until the name is new."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name) or ["tool"]
    words = [word.lower() for word in words]
    while True:
        if rng.random() < 0.5:
            words = [rng.choice(_SYNONYMS.get(word, [word])) for word in words]
        else:
            words.insert(rng.randint(1, len(words)), rng.choice(_NOISE))
        if (new := "_".join(words)) != name and new not in taken:
            return new


def _reworded(description: str, rng: Random) -> str:
    clauses = [clause.rstrip(".") for clause in re.split(r"[.;]\s+", description) if clause]
    rng.shuffle(clauses)
    text = " ".join(f"{clause[:1].upper()}{clause[1:]}." for clause in clauses)
    return f"{rng.choice(_FRAMES).format(text)} {rng.choice(_ASIDES)}".strip()
