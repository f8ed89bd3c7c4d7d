"""Store the chapters' outputs in their notebooks, so that they can be read without a build."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat

from openagent_lib.files import digest, written_whole
from openagent_lib.study.papermill_runs import execute

Notebook = dict[str, Any]


def store_outputs(paths: Iterable[Path]) -> None:
    """A notebook that takes too long for the build runs only if its code has changed."""
    for path in paths:
        notebook = json.loads(path.read_bytes())
        if is_shown_as_stored(notebook) and is_fresh(notebook):
            continue
        print(f"Running {path}")
        with TemporaryDirectory() as folder:
            execute(path.resolve(), Path(folder, path.name), {}, cwd=folder)
            executed = json.loads(Path(folder, path.name).read_bytes())
        ran = {cell["id"]: cell for cell in _code_cells(executed)}
        for cell in _code_cells(notebook):
            # Colab cannot fold a solution's output, and stderr holds this machine's paths.
            outputs = [] if "solution" in _tags(cell) else ran[cell["id"]]["outputs"]
            cell["outputs"] = [_plain(output) for output in outputs if _is_kept(output)]
        notebook["metadata"].setdefault("openagent", {})["outputs_of"] = _digest(notebook)
        with written_whole(path) as draft:
            nbformat.write(nbformat.reads(json.dumps(notebook), 4), draft)  # type: ignore[no-untyped-call]


def is_fresh(notebook: Notebook) -> bool:
    """Whether this very code made the stored outputs."""
    return bool(notebook["metadata"].get("openagent", {}).get("outputs_of") == _digest(notebook))


def is_shown_as_stored(notebook: Notebook) -> bool:
    return bool(notebook["metadata"].get("openagent", {}).get("shown_as_stored"))


def _is_kept(output: Notebook) -> bool:
    is_a_bar = "application/vnd.jupyter.widget-view+json" in output.get("data", ())
    return output.get("name") != "stderr" and not is_a_bar


def _plain(output: Notebook) -> Notebook:
    """Without its place in the run, which would change with every cell that is added."""
    return output | {"execution_count": None} if "execution_count" in output else output


def _tags(cell: Notebook) -> list[str]:
    return list(cell["metadata"].get("tags", ()))


def _code_cells(notebook: Notebook) -> list[Notebook]:
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def _digest(notebook: Notebook) -> str:
    """A check shows nothing, so it may change with its sentence."""
    cells = (c for c in _code_cells(notebook) if not {"set-up", "check"} & set(_tags(c)))
    return digest(["".join(cell["source"]) for cell in cells])


if __name__ == "__main__":
    store_outputs(map(Path, sys.argv[1:]))
