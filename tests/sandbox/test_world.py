from collections import Counter

import pytest

from openagent_lib import Call
from openagent_lib.sandbox import PAPER_SIZES, Sandbox, Sizes
from openagent_lib.sandbox.records import distance, make_records
from openagent_lib.sandbox.world import route_of


@pytest.fixture(scope="module")
def dataset():
    return Sandbox().dataset()


def test_splits_have_the_papers_sizes_and_proportions(dataset):
    assert dataset.num_rows == {"train": 6050, "dev": 880, "test": 880}
    chains = {1: 180, 2: 250, 3: 150, 4: 150, 5: 100, 6: 50}
    assert Counter(map(len, dataset["test"]["chain"])) == chains
    for length, count in Counter(map(len, dataset["train"]["chain"])).items():
        assert count / 6050 == pytest.approx(chains[length] / 880, abs=0.003)
    assert Counter(dataset["test"]["family"]) == {
        "price": 300, "distance": 250, "district": 60, "tel": 50, "location": 50, "name": 50,
        "category": 50, "trip": 70,
    }  # fmt: skip


def test_all_twelve_tools_are_used(dataset):
    uses = Counter(tool for chain in dataset["test"]["chain"] for tool in set(chain))
    assert len(uses) == 12
    assert uses["calculate_distance_by_coords"] == 320
    assert uses["get_adult_cost_by_name"] == uses["get_child_cost_by_name"] == 270


def test_a_short_prefix_is_a_fair_sample(closed):
    assert sum(len(route_of(s)) for s in closed[:80]) / 80 == pytest.approx(2.875, abs=0.2)


@pytest.mark.parametrize("sizes", [Sizes(), PAPER_SIZES])
def test_no_key_occurs_twice_in_any_split(sizes):
    rows = [row for split in make_records(sizes, 0).values() for row in split]
    for key in ("name", "tel", "location"):
        assert len({row[key] for row in rows}) == len(rows)
    assert {(len(row["name"]), len(row["tel"])) for row in rows} == {
        (sizes.name_letters, sizes.tel_digits)
    }


def test_another_seed_draws_other_tasks_but_never_training_records(closed):
    others = Sandbox().scenarios("test", seed=1)
    assert sum(a.query == b.query for a, b in zip(closed, others, strict=True)) < 3
    trained = {given for s in Sandbox().scenarios("train") for given in s.request.givens}
    assert trained.isdisjoint(given for s in others for given in s.request.givens)


def test_queries_come_in_many_wordings(closed):
    def wording(scenario):
        query = scenario.query
        for given in scenario.request.givens:
            query = query.replace(given.value, "")
        return query

    assert len(set(map(wording, closed))) > 600


@pytest.mark.parametrize("sizes", [Sizes(), PAPER_SIZES])
def test_guessing_does_not_pay(sizes):
    assert 0 < Sandbox(sizes=sizes).best_guess_accuracy() < 5


def test_the_distance_printed_in_the_paper():
    assert distance((116.413921, 40.031663), (116.316539, 40.031663), PAPER_SIZES) == 8311.98


def test_the_cycle_runs_one_way(closed):
    row, execute = make_records(Sizes(), 0)["test"][0], closed[0].execute
    for tool, takes, gives in [
        ("search_map_coordinates", "name", "location"),
        ("find_contact_at_coords", "location", "tel"),
        ("caller_id_lookup", "tel", "name"),
    ]:
        assert execute(Call(tool, {takes: row[takes]})).content == f'{{"{gives}": "{row[gives]}"}}'
        assert execute(Call(tool, {takes: row[gives]})).status == "not_found"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "x", "mode": 2}, "wrong mode"),
        ({"name": "x"}, "missing argument mode"),
        ({"name": "x", "mode": 1, "more": 1}, "unknown argument more"),
        ({"name": ["x"], "mode": 1}, "bad value for name"),
        ({"name": "x", "mode": 1.5}, "bad value for mode"),
        ({"name": "x", "mode": "nan"}, "bad value for mode"),
        ({"name": "x", "mode": 10**400}, "bad value for mode"),
    ],
)
def test_bad_calls_get_an_error(closed, arguments, message):
    result = closed[0].execute(Call("get_adult_cost_by_name", arguments))
    assert (result.status, result.content) == ("invalid", f'{{"error": "{message}"}}')
