import shutil
from itertools import product

import pandas as pd
import pytest

from openagent_lib import InputError
from openagent_lib.byo import compare, evaluate
from openagent_lib.claims import Measured
from openagent_lib.evaluation import store
from openagent_lib.files import PROJECT, RUNS


@pytest.fixture
def result(library, tmp_path):
    def make(name, agent="reference", **options):
        options = {"dataset": library, "shifts": "identity_erasure,fatal_error"} | options
        evaluate(agent=agent, out=tmp_path / name, **options)
        return tmp_path / name

    return make


def edit(folder, change):
    records = map(change, store.read_episodes(folder))
    (folder / store.EPISODES).write_bytes(store.as_lines(records))


def test_the_table_has_the_fixed_columns_and_shows_what_refusing_costs(result, tmp_path):
    compare(result("a", "memoriser"), result("b", "always-refuse"), out=tmp_path)
    table = pd.read_csv(tmp_path / "compare.csv")
    assert list(table)[:7] == "shift n before after change low high".split()
    closed, _, fatal = table.to_dict("records")
    assert (fatal["change"], fatal["gained"], fatal["low"] > 0) == (100, fatal["n"], True)
    assert (closed["change"], closed["false_refusals_after"]) == (-100, 100)


def test_only_pairs_count_and_the_rest_is_named(result):
    before, after = result("a"), result("b", shifts="identity_erasure")
    first = store.read_episodes(after)[0]["task"]
    lost = {"outcome": "not_run", "correct": False}
    edit(after, lambda record: record | lost if record["task"] == first else record)
    table = compare(before, after)
    assert (list(table["change"]), table["n"][0]) == ([0, 0], compare(before, before)["n"][0] - 1)
    assert "no pair at all: fatal_error" in table.attrs["notes"][0]


def test_other_tasks_under_the_same_ids_are_refused(result, library, tmp_path):
    other = tmp_path / "other.jsonl"
    other.write_text(library.read_text().replace("Emma", "Persuasion"))
    with pytest.raises(InputError, match="another task in each result"):
        compare(result("a"), result("b", dataset=other))
    with pytest.raises(InputError, match="no task in common"):
        compare(tmp_path / "a", result("c", dataset=None, tasks=2))


def test_another_protocol_is_pointed_out(result):
    (note,) = compare(result("a"), result("b", protocol="paper")).attrs["notes"]
    assert "protocol was 'compact', is now 'paper'" in note


def test_a_shifts_name_stays_text_and_a_readers_file_stays(result, tmp_path):
    folder, out = result("a", shifts=[]), tmp_path / "out"
    edit(folder, lambda record: record | {"shift": "=1+<b>"})
    for _ in range(2):
        compare(folder, folder, out=out)
    assert "\n'=1+<b>," in (out / "compare.csv").read_text()
    assert "=1+<b>" not in (out / "compare.html").read_text()
    (out / "compare.csv").write_text("mine")
    with pytest.raises(InputError, match="not ours"):
        compare(folder, folder, out=out)


def test_results_of_the_first_edition_are_compared():
    for name in ("dataset", "sandbox", "run"):
        folder = PROJECT / "tests/evaluation/format_1" / name
        assert set(compare(folder, folder)["change"]) == {0}


def test_arms_with_seeds_get_the_studys_own_figures(tmp_path):
    every = []
    for arm, seed in product(("sft", "paft"), (0, 1)):
        recorded, run = (root / arm / f"seed-{seed}" for root in (RUNS / "cpu", tmp_path))
        run.mkdir(parents=True)
        shutil.copy(recorded / store.MANIFEST, run)
        kept = [r for r in store.episodes_of(recorded) if r["shift"] in ("closed", "null_return")]
        (run / store.EPISODES).write_bytes(store.as_lines(kept))
        every += (record | {"arm": arm, "seed": seed} for record in kept)
    _, row = compare(tmp_path / "sft", tmp_path / "paft").itertuples()
    sft, paft = (Measured(every)("accuracy", arm, "null_return") for arm in ("sft", "paft"))
    gain = (paft - sft).estimate
    assert row.change == pytest.approx(gain.value)
    assert (row.low, row.high) == pytest.approx((gain.low, gain.high), abs=2)
