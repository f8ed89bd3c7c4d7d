"""The scoreboard as HTML: each claim's verdict, linked to the comparisons behind it."""

from html import escape

import pandas as pd
from IPython.display import HTML

from openagent_lib.analysis.intervals import Estimate
from openagent_lib.book.page import as_table, html
from openagent_lib.study.results import Results

_SHADES = {"holds": "#029e7355", "fails": "#d55e0055", "not testable": "#94949433"}
# Each source of evidence: its title, and the ending of its columns in the table of claims.
_SOURCES = {
    "ours": ("here", ""),
    "sft_full": ("with sft_full", "_sft_full"),
    "race": ("in the race", "_race"),
}


def verdict_table(study: Results) -> HTML:
    claims = study.scoreboard.claims
    shown = {
        title: end for title, end in _SOURCES.values() if claims[f"verdict{end}"].notna().any()
    }
    head, rows = "".join(f"<th>{title}</th>" for title in ["claim", "statement", *shown]), []
    for _, claim in claims.iterrows():
        rows.append(
            f'<td><a href="#why-{claim["claim"]}">{claim["claim"]}</a></td>'
            f'<td style="text-align:left">{escape(claim["statement"])}</td>'
            + "".join(_cell(claim[f"verdict{end}"], claim[f"leans{end}"]) for end in shown.values())
        )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # The class `table` makes each row a card on a phone.
    return html(f'<table class="table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


def comparison_tables(study: Results) -> HTML:
    """For each claim, the reason for each of its verdicts, and all its comparisons in a fold."""
    claims, parts = study.scoreboard
    measured = parts[parts["source"].isin(_SOURCES) & parts["margin"].notna()]
    blocks = []
    for _, claim in claims.iterrows():
        reasons = [
            f"<b>{claim['claim'] if source == 'ours' else title.capitalize()}, "
            f"{claim[f'verdict{end}']}.</b> {escape(claim[f'reason{end}'])}."
            for source, (title, end) in _SOURCES.items()
            if pd.notna(claim[f"verdict{end}"])
        ]
        # A comparison without `sft` is the same with `sft_full`.
        own = measured[measured["claim"] == claim["claim"]].drop_duplicates("comparison")
        bounds = own[["margin", "margin_low", "margin_high"]].to_numpy()
        table = own[["comparison"]].assign(
            margin=[f"{Estimate(*row):.2f}" for row in bounds], verdict=own["verdict"]
        )
        fold = f"<details><summary>All comparisons</summary>{as_table(table).data}</details>"
        blocks.append(
            f'<p id="why-{claim["claim"]}" style="margin:1em 0 0">{"<br>".join(reasons)}</p>'
            + (fold if len(own) else "")
        )
    return html(f'<div class="tex2jax_ignore">{"".join(blocks)}</div>')


def _cell(verdict: str | None, leans: str | None) -> str:
    if pd.isna(verdict):
        return "<td></td>"
    text = f"{verdict}, leans {leans}" if leans else verdict
    return f'<td style="background:{_SHADES.get(verdict, "none")}">{text}</td>'
