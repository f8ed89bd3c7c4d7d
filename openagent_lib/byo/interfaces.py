"""Show a reader's tools under fresh names and keys, so that an agent must read the list."""

from collections.abc import Iterator, Set
from dataclasses import replace
from random import Random

from openagent_lib.byo.formats import calls_of, text_of, tool_call
from openagent_lib.byo.formats.messages import renamed_keys
from openagent_lib.conversation import Call, Conversation
from openagent_lib.episode import Record
from openagent_lib.methods.paft.symbols import another_name, rewrite_tools
from openagent_lib.renaming import references, renamed

# A schema with any other word may name its keys in places that we would miss.
_PLAIN = {"type", "properties", "required", "additionalProperties", "title", "description", "$defs"}


def reworded(conversation: Conversation, rng: Random, exclude: Set[str]) -> Conversation | None:
    """SRP, for every tool that is not excluded."""
    free = tuple(tool for tool in conversation.tools if tool.name not in exclude)
    after = rewrite_tools(replace(conversation, tools=free), rng)
    if not after or any(tool.name in exclude for tool in after.tools):
        return None
    new = {old.name: tool for old, tool in zip(free, after.tools, strict=True)}
    tools = renamed(conversation, {name: tool.name for name, tool in new.items()}).tools
    pairs = zip(conversation.tools, tools, strict=True)
    return replace(after, tools=tuple(new.get(old.name, tool) for old, tool in pairs))


def with_fresh_names(
    conversation: Conversation, rng: Random, exclude: Set[str]
) -> Conversation | None:
    """Like SRP or, half of the time, with names that mean nothing, where a description will do."""
    free = [t.name for t in conversation.tools if t.name not in exclude and t.description.strip()]
    if not free or rng.random() < 0.5:
        return reworded(conversation, rng, exclude)
    names = {name: f"{_nonsense(rng)}_{_nonsense(rng)}" for name in free}
    is_distinct = len({*names.values()} - {tool.name for tool in conversation.tools}) == len(free)
    return renamed(conversation, names) if is_distinct else None


def with_fresh_keys(record: Record, rng: Random, exclude: Set[str]) -> Record:
    """And with its tools in another order. A key that any text speaks of keeps its name."""
    said = (text_of(message) for message in record["messages"] if message["role"] != "tool")
    spoken = "\n".join([*said, *_descriptions(record["tools"])])
    tools, keys = [], dict[str, dict[str, str]]()
    for entry in record["tools"]:
        function = entry["function"]
        schema, new = function.get("parameters") or {}, keys.setdefault(function["name"], {})
        if function["name"] not in exclude and schema.get("properties") and schema.keys() <= _PLAIN:
            for key in schema["properties"]:
                if references(spoken, {key: ""}) == spoken:
                    new[key] = another_name(key, {*schema["properties"], *new.values()}, rng)
            schema = schema | {"properties": renamed_keys(schema["properties"], new)}
            if "required" in schema:
                schema["required"] = [new.get(key, key) for key in schema["required"]]
            entry = entry | {"function": function | {"parameters": schema}}
        tools.append(entry)

    def after(message: Record) -> Record:
        if not (calls := calls_of(message)):
            return message
        moved = (Call(c.name, renamed_keys(dict(c.arguments), keys.get(c.name, {}))) for c in calls)
        pairs = zip(message["tool_calls"], moved, strict=True)
        return message | {"tool_calls": [entry | tool_call(call) for entry, call in pairs]}

    rng.shuffle(tools)
    return record | {"messages": list(map(after, record["messages"])), "tools": tools}


def _descriptions(value: object) -> Iterator[str]:
    """At any depth."""
    if isinstance(value, dict) and isinstance(value.get("description"), str):
        yield value["description"]
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _descriptions(each)


def _nonsense(rng: Random) -> str:
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(2))
