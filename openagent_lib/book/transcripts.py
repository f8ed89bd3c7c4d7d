"""Episodes and shifts as labelled lines of HTML. What a user or a model wrote stays text."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from html import escape

from IPython.display import HTML

from openagent_lib.agents import Reference
from openagent_lib.analysis.report import verdict_in_words
from openagent_lib.analysis.table import met_failure, went_well
from openagent_lib.book.page import html
from openagent_lib.call_syntax import call_text, json_call
from openagent_lib.conversation import Call
from openagent_lib.episode import Episode, Record
from openagent_lib.loop import rollout
from openagent_lib.sandbox import Sandbox
from openagent_lib.sandbox.world import route_of
from openagent_lib.scenario import Scenario
from openagent_lib.shifts import ALL_SHIFTS
from openagent_lib.study.results import Results

_COLOURS = {
    "user": "#949494",
    "agent": "#0173b2",
    "call": "#0173b2",
    "tool": "#de8f05",
    "+": "#029e73",
    "-": "#d55e00",
}
_WORD = re.compile(r"\d+\.\d+|[^\W_]+|.", re.DOTALL)
_ALIKE = 0.75  # A line with less in common was rewritten, and marks would only speckle it.


def transcript(episode: Episode | Record, closed: Record | None = None) -> HTML:
    """An episode's turns and how it ended. With its `closed` twin, also how the prompt differs."""
    record = episode.record() if isinstance(episode, Episode) else episode
    turns = [
        _line(m["role"], m.get("raw", m["content"]) or "(empty)") for m in record["messages"][1:]
    ]
    mark = "?" if record["outcome"] == "unjudged" else "✗"
    right = f"✓ {record['outcome']} rightly"
    ending = right if went_well(record) else f"{mark} {verdict_in_words(record)}"
    return _block([*_prompt_change(closed or record, record), *turns, _line("end", ending)])


def chat(record: Record) -> HTML:
    """A record in OpenAI's chat form, with arguments as objects or as JSON strings."""

    def text(message: Record) -> str:
        functions = (call["function"] for call in message.get("tool_calls") or ())
        calls = (call_text(json_call(json.dumps(f), "name", "arguments")) for f in functions)
        return "\n".join(filter(None, [message.get("content"), *calls]))

    tools = (tool["function"] for tool in record.get("tools", ()))
    menu = "\n".join(f"{tool['name']}: {tool.get('description', '')}" for tool in tools)
    turns = [_line(message["role"], text(message)) for message in record["messages"]]
    return _block([_line("tools", menu), *turns] if menu else turns)


def what_changed(before: Scenario, after: Scenario, calls: Iterable[Call] = ()) -> HTML:
    """The lines of the prompt and the query that differ, and the first of `calls` that does."""
    old, new = ("\n".join(s.opening().turns()).splitlines() for s in (before, after))
    lines = _changed_lines(old, new)
    for call in calls:
        was, now = (scenario.execute(call).content for scenario in (before, after))
        if was != now:
            lines += [_line("call", call_text(call)), *_changed_lines([was], [now or "(empty)"])]
            break
    return _block(lines)


def before_and_after(shift: str) -> HTML:
    """`what_changed` under a shift, in a short test task that it touches."""
    change, tasks = ALL_SHIFTS[shift], Sandbox().scenarios("test")[:100]
    touched = (task for task in tasks if change(task).condition.touched)
    closed = min(touched, key=lambda task: (len(route_of(task)), len(task.query)))
    (episode,) = rollout(Reference(), [closed])
    calls = [c for m in episode.conversation.messages if m.action for c in m.action.calls]
    return what_changed(closed, change(closed), calls)


def side_by_side(study: Results, shift: str) -> HTML:
    """Every arm's transcript of one task, below what the shift changed in the prompt.

    Of the tasks that most arms solve closed, it is the first with the commonest kind of loss.
    """
    closed = {(r["arm"], r["seed"], r["task"]): r for r in study.records if r["shift"] == "closed"}
    tasks: defaultdict[tuple[str, str], dict[str, Record]] = defaultdict(dict)
    for record in study.records:
        if record["shift"] == shift and record["touched"]:
            tasks[record["variant"], record["task"]].setdefault(record["arm"], record)
    if not tasks:
        return html(f"<p><em>These results hold no such episode under {escape(shift)}.</em></p>")

    def twin(record: Record) -> Record:
        return closed.get((record["arm"], record["seed"], record["task"]), record)

    def kind(played: dict[str, Record]) -> tuple[int, frozenset[str]]:
        losers = frozenset(arm for arm, record in played.items() if not went_well(record))
        return sum(twin(record)["correct"] for record in played.values()), losers

    kinds = Counter(map(kind, tasks.values()))
    typical = max(kinds, key=lambda k: (k[0], bool(k[1]), kinds[k]))
    alike = (each for each in tasks.values() if kind(each) == typical)
    # An agent that calls the backup first shows nothing of how it takes a failure.
    played = max(alike, key=lambda each: sum(map(met_failure, each.values())))
    first = next(iter(played.values()))
    change = _block(_prompt_change(twin(first), first))
    return html(change.data + columns({arm: transcript(r) for arm, r in played.items()}).data)


def columns(blocks: Mapping[str, HTML]) -> HTML:
    """Blocks side by side under their titles, or one below the other on a narrow screen."""
    cells = "".join(
        f'<div style="flex:1 1 18em;min-width:0"><b>{escape(title)}</b>{each.data}</div>'
        for title, each in blocks.items()
    )
    return html(f'<div style="display:flex;flex-wrap:wrap;gap:1em">{cells}</div>')


def marked(texts: Iterable[str], strengths: Iterable[float | None]) -> HTML:
    """Tokens in a row. One with a strength, from 0 to 1, is underlined and shaded by it."""

    def token(text: str, strength: float | None) -> str:
        if strength is None:
            return f'<span style="opacity:.65">{escape(text)}</span>'
        shade = f"background:rgb(222 143 5 / {0.8 * min(strength, 1):.2f})"
        underline = f"border-bottom:2px solid {_COLOURS['agent']}"
        return f'<span style="{shade};{underline};margin-right:2px">{escape(text)}</span>'

    row = "".join(token(*pair) for pair in zip(texts, strengths, strict=True))
    return _block([f'<div style="white-space:pre-wrap;overflow-wrap:anywhere">{row}</div>'])


def _prompt_change(before: Record, after: Record) -> list[str]:
    return _changed_lines(*(r["messages"][0]["content"].splitlines() for r in (before, after)))


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """What has gone and what has come. Where a line was edited, the edit is marked."""
    gone, come = [x for x in old if x not in new], [x for x in new if x not in old]
    return [_line("-", text, come) for text in gone] + [_line("+", text, gone) for text in come]


def _line(label: str, text: str, others: Sequence[str] = ()) -> str:
    """A labelled line. Words are marked where it departs from a similar one of `others`."""
    label = "agent" if label == "assistant" else label
    colour, words, content = _COLOURS.get(label, "transparent"), _WORD.findall(text), _text(text)
    matches = (SequenceMatcher(None, words, _WORD.findall(x), autojunk=False) for x in others)
    closest = max(matches, key=SequenceMatcher.ratio, default=None)
    if closest and closest.ratio() >= _ALIKE:
        mark = f'<mark style="background:{colour}40;color:inherit;padding:0">{{}}</mark>'
        content = "".join(
            ("{}" if edit == "equal" else mark).format(_text("".join(words[start:end])))
            for edit, start, end, _, _ in closest.get_opcodes()
            if start < end
        )
    return (
        f'<div style="display:flex;gap:.7em;margin:.25em 0;padding-left:.6em;'
        f'border-left:3px solid {colour}"><span style="flex:0 0 3em;opacity:.7">{escape(label)}'
        f'</span><span style="white-space:pre-wrap;overflow-wrap:anywhere">{content}</span></div>'
    )


def _text(text: str) -> str:
    """Escaped text. A long call may break after its bracket, and not in the middle of a name."""
    return re.sub(r"(?<! )\(", "(<wbr>", escape(text))


def _block(lines: Iterable[str]) -> HTML:
    style = "font:13px/1.45 monospace;margin-bottom:1em"
    return html(f'<div class="tex2jax_ignore" style="{style}">{"".join(lines)}</div>')
