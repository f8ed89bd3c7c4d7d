"""Tables of a study's results, as DataFrames. An arm or a shift that is missing is left out."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

import pandas as pd
from IPython.display import HTML

from openagent_lib.analysis.failures import FAILURE_MODES, with_failure_modes
from openagent_lib.analysis.intervals import Bootstrap, Estimate
from openagent_lib.analysis.report import report_html, scores
from openagent_lib.book.page import html
from openagent_lib.claims.evidence import Metric, Shifts, members
from openagent_lib.claims.published import Published, paper_tables
from openagent_lib.study.results import Results

Tests = Mapping[str, tuple[Metric, Shifts]]  # By title.

_SCORE_COLUMNS = ["arm", "test", "step", "progress", "n", *Estimate._fields]


def with_interval(summary: pd.DataFrame, metric: str) -> list[str]:
    """A summary's column as text, such as "62 (50 to 73)"."""
    bounds = summary[[metric, f"{metric}_low", f"{metric}_high"]].to_numpy()
    return [f"{Estimate(*row):.0f}" for row in bounds]


def score_table(study: Results, tests: Tests, along: bool = False) -> pd.DataFrame:
    """An estimate for each arm and test and, `along` training, for each checkpoint."""
    rows = []
    for arm, earlier, *when in _checkpoints(study, along):
        evidence = study.only(arm).evidence
        for title, (metric, shifts) in tests.items():
            if not (found := evidence(metric, arm, shifts, earlier)).lacks:
                count = evidence.episodes(arm, shifts, earlier)["touched"].sum()
                rows.append((arm, title, *when, count, *found.estimate))
    return pd.DataFrame(rows, columns=_SCORE_COLUMNS)


def probe_table(study: Results, probe: str, tests: Mapping[str, Shifts]) -> pd.DataFrame:
    """A `score_table` along training of a probe: `old` or `new` in percent, or `kl` a token."""
    rows = []
    for arm, earlier, *when in _checkpoints(study, along=True):
        probes = study.only(arm).probes(earlier)
        for title, shifts in tests.items() if probe in probes else ():
            own = probes[probes["shift"].isin(members(shifts))].drop(columns="shift")
            mean = Bootstrap(own).mean
            draws = mean(own, "kl", per="tokens") if probe == "kl" else 100 * mean(own, probe)
            rows.append((arm, title, *when, len(own), *Estimate.of(draws)))
    return pd.DataFrame(rows, columns=_SCORE_COLUMNS).dropna(subset="value")


def failure_table(study: Results, shifts: Shifts, step: int | None = None) -> pd.DataFrame:
    """The percentage of touched episodes lost to each failure mode, with a column an arm.

    Every shift weighs the same. An arm that played only part of the pool is left out.
    """
    pool, shares = members(shifts), {}
    for arm in study.arms:
        own = study.only(arm)
        records = (r for r in own.records + own.earlier_records if r.get("step") == step)
        found = with_failure_modes(r for r in records if r["shift"] in ("closed", *pool))
        pairs = [(r["shift"], mode or "") for r, mode in found if r["touched"]]
        modes = pd.DataFrame(pairs, columns=["shift", "mode"]).query("shift in @pool")
        if modes["shift"].nunique() == len(pool) > 0:
            by_shift = modes.groupby("shift")["mode"].value_counts(normalize=True)
            shares[arm] = 100 * by_shift.groupby("mode").sum() / len(pool)
    return pd.DataFrame(shares, pd.Index(FAILURE_MODES, name="failure")).fillna(0)


def lead_table(study: Results, tests: Tests, *pairs: tuple[str, str]) -> pd.DataFrame:
    """The lead of each (arm, control) in each test, in points and with its interval, as text."""
    leads = {
        f"{arm} − {over}": [
            f"{study.measure(metric, arm, shifts, over=over):+.0f}" or None
            for metric, shifts in tests.values()
        ]
        for arm, over in pairs
    }
    return _without_blanks(pd.DataFrame(leads, pd.Index(list(tests), name="test")))


def seed_table(study: Results, tests: Tests) -> pd.DataFrame:
    """Each test's value in each run of the arms that were trained more than once."""
    runs = {
        arm: pd.DataFrame({title: study.by_seed(m, arm, s) for title, (m, s) in tests.items()})
        for arm in study.arms
        if len(study.only(arm).runs) > 1
    }
    table = pd.concat(runs, names=["arm", "seed"]) if runs else pd.DataFrame()
    return _without_blanks(table).map("{:.0f}".format, na_action="ignore")


def recovery_table(study: Results, shift: str) -> pd.DataFrame:
    """Who got round a broken tool, and who never called it. Accuracy counts the two alike."""
    titles, rows = {True: "solved after the failure", False: "solved without meeting it"}, []
    for arm in study.arms:
        played = study.only(arm).episodes.query("shift == @shift and touched")
        groups = (played["correct"][played["met_failure"] == met] for met in titles)
        rows += [(arm, *(f"{own.sum()} of {len(own)}" for own in groups))] if len(played) else []
    return pd.DataFrame(rows, columns=["arm", *titles.values()])


def paper_table(study: Results, shifts: Sequence[str]) -> pd.DataFrame:
    """Each shift's Δ beside the paper's, which is from its appendix, at its last checkpoint."""
    paper, table = Published(paper_tables().query("table != 1")), {}
    for arm in study.arms:
        table[f"{arm}, ours"] = study.only(arm).summary_under(shifts).set_index("shift")["delta"]
        table[f"{arm}, paper"] = pd.Series({s: paper("Δ", arm, s).estimate.value for s in shifts})
    deltas = pd.DataFrame(table, pd.Index(shifts, name="shift")).dropna(how="all")
    return deltas.map("{:+z.0f}".format, na_action="ignore")


def overview(study: Results, folder: str | None, back: str = "") -> HTML:
    """A heatmap of every arm's score under the shifts that all played.

    With a `folder`, which the book serves as `figures/`, a cell opens that arm's report, which
    links to the page `back`.
    """
    summaries = {arm: study.only(arm).summary_under(study.shifts) for arm in study.arms}
    rates = pd.concat({arm: scores(rows) for arm, rows in summaries.items()}, axis="columns")
    if folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
        rates.to_csv(Path(folder) / "overview.csv")
        for arm, summary in summaries.items():
            records = (r for r in study.only(arm).records if r["shift"] in rates.index)
            report = report_html(arm, summary, records, back=back).encode(errors="backslashreplace")
            (Path(folder) / f"episodes-{arm}.html").write_bytes(report)

    def cell(arm: str, shift: str, rate: float) -> str:
        if pd.isna(rate):
            return "<td></td>"
        link = f'<a href="../figures/episodes-{quote(arm)}.html#{quote(shift)}">{rate:.0f}</a>'
        text = link if folder else f"{rate:.0f}"
        return f'<td style="background:rgb(1 115 178 / {0.006 * rate:.2f})">{text}</td>'

    lines = ["<td></td>" + "".join(f"<th>{escape(arm)}</th>" for arm in summaries)]
    for shift, row in rates.iterrows():
        cells = (cell(arm, str(shift), row[arm]) for arm in summaries)
        lines.append(f"<th>{escape(str(shift))}</th>{''.join(cells)}")
    rows = "".join(f"<tr>{line}</tr>" for line in lines)
    return html(f'<div style="overflow-x:auto"><table class="heatmap">{rows}</table></div>')


def _checkpoints(study: Results, along: bool) -> Iterator[tuple[str, int | None, int, float]]:
    """An arm, the step if it is an earlier one, the step, and the percentage of training done."""
    for arm in study.arms:
        *earlier, last = study.steps(arm)
        yield from ((arm, step, step, 100 * step / last) for step in earlier if along)
        yield arm, None, last, 100 if last else 0


def _without_blanks(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(how="all").dropna(how="all", axis="columns")
