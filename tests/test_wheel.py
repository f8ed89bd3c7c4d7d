"""The commands that need no torch, from an installed wheel, outside the checkout."""

import os
import subprocess
import sys

from hatchling.builders.wheel import WheelBuilder

from openagent_lib.files import PROJECT

SHOP = '''
def get_stock(item: str) -> int:
    """Count what is left of an item."""
    return len(item)
'''
MINE = """
import json
from shop import get_stock
from openagent_lib.byo import Domain

shop = Domain([get_stock], {"How much tea is left?": 3})

def agent(question, tools):
    return json.loads(tools[0]("tea"))["result"]
"""
# Python runs this as it starts. The other packages come from the environment of the tests.
WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "trl", "peft"]))
sys.path[:] = [path for path in sys.path if not os.path.isfile(f"{path}/_toc.yml")]
"""


def test_the_loop_runs_from_a_wheel(tmp_path):
    site, home = tmp_path / "site", tmp_path / "home"
    (wheel,) = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])
    install = "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-compile", "--target"
    subprocess.run([sys.executable, "-m", *install, site, wheel], check=True)
    (site / "sitecustomize.py").write_text(f"import os{WITHOUT_TORCH}")
    home.mkdir()
    (home / "shop.py").write_text(SHOP)
    (home / "mine.py").write_text(MINE)

    def openagent(line, status=0):
        command = [sys.executable, site / "bin/openagent", *line.split()]
        environment = os.environ | {"PYTHONPATH": str(site)}
        ran = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
        assert ran.returncode == status, ran.stderr
        return ran.stdout + ran.stderr

    logs = site / "openagent_book/data/examples/support/logs.jsonl"
    assert "changed 96" in openagent(f"augment {logs} --out hard.jsonl")
    for agent in ("reference", "memoriser"):
        openagent(f"evaluate --agent {agent} --dataset {logs} --tasks 12 --out {agent}")
    assert "fatal_error" in openagent("compare reference memoriser --out . --fail-on-drop 5", 1)
    assert (home / "compare.html").is_file()
    own = "--agent mine.py:agent --domain mine.py:shop"
    openagent(f"evaluate {own} --shifts closed --fail-under 100 --out own")
    assert openagent("verify .").count("no differences") == 3
    assert "[models]" in openagent("train hard.jsonl --model any --out tuned", 2)
