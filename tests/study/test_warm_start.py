import shutil

import pytest

from openagent_lib import InputError
from openagent_lib.agents import Reference, always_refuse
from openagent_lib.files import DATA, digest
from openagent_lib.models.cards import ADAPTERS, Support, read_card
from openagent_lib.settings import read_settings
from openagent_lib.study.exposure import kinds_seen
from openagent_lib.study.warm_start import (
    RECIPE,
    WarmStart,
    make_warm_start,
    practice_conversations,
)
from openagent_lib.study.warm_start_checks import check_warm_start

SHIPPED = ADAPTERS / "warm-start"


def test_the_shipped_adapter_is_small_and_follows_from_todays_recipe():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 12e6
    recipe, training = read_settings(RECIPE, WarmStart), read_card(SHIPPED).training
    assert WarmStart(**training["recipe"]) == recipe
    assert digest([c.turns() for c in practice_conversations(recipe)]) == training["data"]


def test_the_bare_warm_start_was_made_by_the_same_recipe_without_plans():
    folder = DATA / "warm-start-bare"
    recipe, training = read_settings(folder / "recipe.yaml", WarmStart), read_card(folder).training
    assert recipe == read_settings(RECIPE, WarmStart).model_copy(update={"remarks": "none"})
    assert WarmStart(**training["recipe"]) == recipe
    assert digest([c.turns() for c in practice_conversations(recipe)]) == training["data"]


def test_the_shipped_adapter_is_known_by_its_recipe_alone():
    recipe = read_settings(RECIPE, WarmStart)
    assert make_warm_start(recipe, SHIPPED)["n"].sum() > 0
    with pytest.raises(InputError, match="other than this recipe"):
        make_warm_start(recipe.model_copy(update={"remarks": "none"}), SHIPPED)


def test_only_an_adapter_from_the_practice_worlds_is_known_to_have_seen_them(tmp_path):
    def seen(adapter):
        return kinds_seen(["fatal_error", "typos"], [], Support.named(str(adapter)))

    elsewhere = shutil.copytree(SHIPPED, tmp_path / "mine")
    assert seen(elsewhere) == {"fatal_error": "warm start", "typos": "never"}
    assert set(seen(DATA / "runs/cpu/sft/seed-0/weights").values()) == {"unknown"}


def test_the_checks_tell_a_good_agent_from_a_lazy_one():
    assert all(record["passed"] for record in check_warm_start(Reference(), 10, 10))
    passed = {r["check"] for r in check_warm_start(always_refuse, 10, 10) if r["passed"]}
    assert passed == {"refuses after a fatal error"}


def test_the_command_trains_checks_and_keeps_what_is_there(tiny_folder, tmp_path):
    sft = {"learning_rate": 0.01, "episodes_per_row": 1}
    recipe = WarmStart(model=str(tiny_folder), worlds=2, sft=sft, check_tasks=1, check_probes=1)
    checks = make_warm_start(recipe, tmp_path / "adapter")
    assert set(checks["world"]) == {"practice", "sandbox"}
    with pytest.raises(InputError, match="other than this recipe"):
        make_warm_start(recipe.model_copy(update={"worlds": 3}), tmp_path / "adapter")
