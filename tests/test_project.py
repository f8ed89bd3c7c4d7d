import json
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import chain

import yaml
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from openagent_lib.files import PROJECT
from openagent_lib.sandbox import Sandbox
from openagent_lib.study.profiles import load_profile
from openagent_lib.study.results import RECORDED, Results
from openagent_lib.training.data import demonstrations


def test_the_library_and_a_scripted_evaluation_load_no_training_package(tmp_path):
    program = (
        "import sys, openagent_lib.cli, openagent_lib.study.reproduce\n"
        "import openagent_lib.agents.endpoint, openagent_lib.byo\n"
        "openagent_lib.byo.evaluate(out=sys.argv[1], tasks=1, agent='reference')\n"
        "print({'torch', 'trl', 'transformers', 'peft', 'datasets'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert ran.stdout.strip() == "set()", ran.stderr


def test_every_range_has_its_tested_pin_and_conda_installs_those():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"].values()
    wanted = map(Requirement, chain(project["dependencies"], *extras))
    ranges = {each.name: each.specifier for each in wanted if each.name != project["name"]}
    pins = dict(re.findall(r"(.+)==(.+)", (PROJECT / "constraints.txt").read_text()))
    assert pins.keys() == ranges.keys()
    assert [name for name in pins if pins[name] not in ranges[name]] == []
    *conda, pip = yaml.safe_load((PROJECT / "environment.yml").read_text())["dependencies"]
    assert pip == {"pip": ["--constraint constraints.txt", "--editable .[models,book,test]"]}
    assert f"pytorch-cpu={pins['torch']}" in conda


def test_the_wheel_holds_every_recorded_run():
    files = WheelBuilder(str(PROJECT)).recurse_included_files()
    shipped = {file.distribution_path for file in files}
    for profile in RECORDED:
        for folder in Results.load(recorded=profile).runs:
            assert f"openagent_book/{folder.relative_to(PROJECT)}/run.json" in shipped
    assert {"openagent_lib/book/build.py", "openagent_book/data/words/names.yaml"} <= shipped
    assert "openagent_book/data/runs/cpu/sft/seed-0/weights/adapter_model.safetensors" in shipped


def test_folders_import_one_way():
    imports = defaultdict(set)
    for path in (PROJECT / "openagent_lib").rglob("*.py"):
        own = path.relative_to(PROJECT).parts[1].removesuffix(".py")
        imports[own] |= set(re.findall(r"from openagent_lib\.(\w+)", path.read_text())) - {own}
    assert len(list(TopologicalSorter(imports).static_order())) > 20  # It raises on a cycle.
    assert [folder for folder in imports if "byo" in imports[folder]] == ["cli"]
    assert "study" not in imports["byo"]


def test_notebooks_take_parameters():
    notebooks = list((PROJECT / "notebooks").glob("*.ipynb"))
    assert notebooks
    for path in notebooks:
        cells = json.loads(path.read_bytes())["cells"]
        assert any("parameters" in cell["metadata"].get("tags", ()) for cell in cells), path


def test_the_homeworks_profile_loads_and_its_step_changes_a_third(tmp_path, monkeypatch):
    week = (PROJECT / "book/teaching.md").read_text().partition("## Week 3")[2]
    for language, suffix in (("python", "py"), ("yaml", "yaml")):
        code = re.search(rf"```{language}\n(.*?)```", week, re.DOTALL)[1]
        (tmp_path / f"week3.{suffix}").write_text(code)
    monkeypatch.chdir(tmp_path)
    tasks = Sandbox().scenarios("train")
    control, chatty = (
        demonstrations(tasks, arm.sft, 0).conversations
        for arm in load_profile("week3.yaml").arms.values()
    )
    changed = [a.turns() != b.turns() for a, b in zip(control, chatty, strict=True)]
    assert changed == [number % 3 == 0 for number in range(800)]


def test_the_python_in_the_manual_runs():
    pages = "\n".join(path.read_text() for path in (PROJECT / "book").glob("*.md"))
    names = {}
    for code in re.findall(r"```python\n(.*?)```", pages, re.DOTALL):
        exec(code, names)
    assert names["both"].condition.shift == "shouting+format_shift"
    assert list(names["summary"]["accuracy"]) == [100, 100]
