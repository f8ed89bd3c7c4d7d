"""The scoreboard as HTML: each claim's verdict, linked to the comparisons behind it."""

from html import escape

import pandas as pd
from IPython.display import HTML

from openagent_lib.analysis.intervals import Estimate
from openagent_lib.book.page import as_table, html
from openagent_lib.study.results import Results

_SHADES = {"holds": "#029e7355", "fails": "#d55e0055", "not testable": "#94949433"}


def verdict_table(study: Results) -> HTML:
    claims = study.scoreboard.claims
    has_full = claims["verdict_sft_full"].notna().any()
    titles = ["claim", "statement", "here", *["with sft_full"] * int(has_full)]
    head, rows = "".join(f"<th>{title}</th>" for title in titles), []
    for _, claim in claims.iterrows():
        rows.append(
            f'<td><a href="#why-{claim["claim"]}">{claim["claim"]}</a></td>'
            f'<td style="text-align:left">{escape(claim["statement"])}</td>'
            + _cell(claim["verdict"], claim["leans"])
            + (_cell(claim["verdict_sft_full"], claim["leans_sft_full"]) if has_full else "")
        )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # The class `table` makes each row a card on a phone.
    return html(f'<table class="table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


def comparison_tables(study: Results) -> HTML:
    """For each claim, the reason for its verdict, and its comparisons in a fold."""
    claims, parts = study.scoreboard
    ours = parts[(parts["source"] == "ours") & parts["margin"].notna()]
    blocks = []
    for _, claim in claims.iterrows():
        own = ours[ours["claim"] == claim["claim"]]
        bounds = own[["margin", "margin_low", "margin_high"]].to_numpy()
        table = own[["comparison"]].assign(
            margin=[f"{Estimate(*row):.2f}" for row in bounds], verdict=own["verdict"]
        )
        fold = f"<details><summary>All comparisons</summary>{as_table(table).data}</details>"
        blocks.append(
            f'<p id="why-{claim["claim"]}" style="margin:1em 0 0"><b>{claim["claim"]}, '
            f"{claim['verdict']}.</b> {escape(claim['reason'])}.</p>{fold if len(own) else ''}"
        )
    return html(f'<div class="tex2jax_ignore">{"".join(blocks)}</div>')


def _cell(verdict: str | None, leans: str | None) -> str:
    if pd.isna(verdict):
        return "<td></td>"
    text = f"{verdict}, leans {leans}" if leans else verdict
    return f'<td style="background:{_SHADES.get(verdict, "none")}">{text}</td>'
