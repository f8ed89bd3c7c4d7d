"""The recorded verdicts owe nothing to the seed of the resampling, and each shows its reason."""

import os
from html import escape

import numpy as np
import pytest

from openagent_lib.analysis import intervals
from openagent_lib.book import comparison_tables, verdict_table
from openagent_lib.files import digest
from openagent_lib.study.results import Results

SEEDS = int(os.environ.get("RESAMPLING_SEEDS", "2"))


@pytest.fixture
def reseed(monkeypatch):
    def forget():
        intervals._times_drawn.cache_clear()
        intervals._student.cache_clear()

    def reseed(seed):
        monkeypatch.setattr(
            intervals, "_rng", lambda *key: np.random.default_rng([seed, int(digest(key), 16)])
        )
        forget()

    yield reseed
    forget()


def test_other_draws_move_the_intervals_and_no_verdict(reseed):
    study = Results.load(recorded="cpu")
    recorded, verdicts = study.scoreboard, ["verdict", "verdict_sft_full", "verdict_race"]
    for seed in range(1, SEEDS + 1):
        reseed(seed)
        del vars(study)["scoreboard"]
        assert not study.scoreboard.parts["margin_low"].equals(recorded.parts["margin_low"])
        assert study.scoreboard.claims[verdicts].equals(recorded.claims[verdicts]), seed


def test_every_verdict_in_the_table_has_its_reason_behind_the_claims_link():
    study = Results.load(recorded="cpu")
    table, reasons = verdict_table(study).data, comparison_tables(study).data
    assert "<th>with sft_full</th><th>in the race</th>" in table
    for claim, row in study.scoreboard.claims.set_index("claim").iterrows():
        assert f'href="#why-{claim}"' in table
        shown = reasons.split(f'id="why-{claim}"')[1].split("</p>")[0]
        own = row.filter(like="reason").dropna()
        assert len(own) == row[["verdict", "verdict_sft_full", "verdict_race"]].count()
        assert all(escape(reason) in shown for reason in own)
