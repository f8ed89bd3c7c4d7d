"""What any page needs: text and tables as notebook output, and checks of its inputs and claims."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

import pandas as pd
from IPython.display import HTML, Markdown

from openagent_lib.analysis.intervals import Estimate
from openagent_lib.errors import InputError


def check_parameters(live: object, **texts: object) -> None:
    """Refuses a notebook parameter of the wrong type. The string "false" would count as true."""
    if not isinstance(live, bool):
        raise InputError(f"live must be True or False, not {live!r}.")
    for name, value in texts.items():
        if not isinstance(value, str | None):
            raise InputError(f"{name} must be a string or None, not {value!r}.")


def check(quote: str, condition: object, /, *more: object) -> None:
    """Fails the chapter unless the results bear out the sentence that is quoted."""
    for number, holds in enumerate([condition, *more], 1):
        if not holds:
            raise AssertionError(f"The results do not bear out “{quote}” (condition {number}).")


def check_numbers(quote: str, *values: float | Estimate) -> None:
    """Fails the chapter unless the numbers in the sentence are these values, rounded."""
    said = re.findall(r"(?<![\w.])\d[\d,]*(?:\.\d+)?(?<!,)", re.sub("`.*?`", "", quote))
    found = [value.value if isinstance(value, Estimate) else value for value in values]
    if len(said) != len(found) or not all(map(_rounds_to, found, said)):
        true = ", ".join(f"{value:.2f}" for value in found)
        raise AssertionError(f"The results do not bear out “{quote}”. They are {true}.")


def _rounds_to(value: float, text: str) -> bool:
    half = 0.5 * 0.1 ** len(text.partition(".")[2])
    return bool(abs(value - float(text.replace(",", ""))) <= half + 1e-9)


def say(*paragraphs: str) -> Markdown:
    """Computed prose, in Markdown. It is no place for a model's or a user's text."""
    return Markdown("\n\n".join(filter(None, paragraphs)))  # type: ignore[no-untyped-call]


def listed(items: Iterable[object], form: str = "`{}`") -> str:
    """Items in words, as in "`a`, `b` and `c`"."""
    texts = [form.format(item) for item in items]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def html(page: str) -> HTML:
    return HTML(page)  # type: ignore[no-untyped-call]


def as_table(frame: pd.DataFrame) -> HTML:
    """A table for the page. An index is shown only if it has a name."""
    if frame.empty:
        return html("<p><em>No table: these results lack its arms or its shifts.</em></p>")
    frame = frame.rename_axis(columns=None).reset_index(drop=not any(frame.index.names))
    page = frame.to_html(index=False, border=0, na_rep="", float_format="{:.1f}".format)
    return html(f'<div style="overflow-x:auto">{page}</div>')


def framed(page: Path) -> HTML:
    """A whole HTML file, in a frame that keeps its styles and its script to itself."""
    return html(
        '<div><iframe title="The report" sandbox="allow-scripts" '
        'style="width:100%;height:36em;border:1px solid #ccc" '
        f'srcdoc="{escape(page.read_text(encoding="utf-8"))}"></iframe></div>'
    )
