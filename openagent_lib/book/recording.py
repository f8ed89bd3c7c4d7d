"""The fine-tuning chapter takes too long for every build, so its page shows one recorded run."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from openagent_lib.files import PROJECT, digest, read_json, write_json
from openagent_lib.provenance import provenance
from openagent_lib.study.papermill_runs import execute

CHAPTER, RECORDING = "notebooks/fine_tune.ipynb", "data/fine_tune.json"


def record(project: Path = PROJECT) -> None:
    with TemporaryDirectory() as folder:
        executed = Path(folder, "executed.ipynb")
        execute(project / CHAPTER, executed, {}, cwd=folder)
        notebook = json.loads(executed.read_bytes())
    cells = _code_cells(notebook)
    recording = {
        "format": 1,
        "code": _digest(cells),
        "seconds": round(notebook["metadata"]["papermill"]["duration"]),
        **provenance(),
        # What libraries write to stderr holds this machine's paths.
        "outputs": [[o for o in cell["outputs"] if o.get("name") != "stderr"] for cell in cells],
    }
    write_json(project / RECORDING, recording)


def as_recorded(project: Path = PROJECT) -> dict[str, Any]:
    """The chapter, with the recorded outputs if this very code made them."""
    notebook: dict[str, Any] = json.loads((project / CHAPTER).read_bytes())
    cells, path = _code_cells(notebook), project / RECORDING
    if not path.exists() or (recording := read_json(path, 1))["code"] != _digest(cells):
        print(f"{CHAPTER} is shown without outputs. `make record` records them.")
        return notebook
    for cell, outputs in zip(cells, recording["outputs"], strict=True):
        cell["outputs"] = outputs
    return notebook


def _code_cells(notebook: dict[str, Any]) -> list[dict[str, Any]]:
    cells = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    return [cell for cell in cells if "set-up" not in cell["metadata"].get("tags", ())]


def _digest(cells: list[dict[str, Any]]) -> str:
    return digest(["".join(cell["source"]) for cell in cells])
