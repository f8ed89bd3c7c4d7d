import json
import re

import nbformat
import pytest
from nbformat import v4

from openagent_lib.book.outputs import is_fresh, store_outputs
from openagent_lib.files import PROJECT

CHAPTERS = [path for path in sorted(PROJECT.glob("notebooks/*.ipynb")) if path.stem != "run"]


def test_outputs_are_stored_without_paths_or_solutions_and_go_stale_with_their_code(tmp_path):
    cells = [
        v4.new_markdown_cell("Before."),
        v4.new_code_cell("import sys; print(42); print('/a/path', file=sys.stderr)"),
        v4.new_code_cell("print(43)", metadata={"tags": ["solution"]}),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = tmp_path / "one.ipynb"
    nbformat.write(notebook := v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    assert not is_fresh(notebook)
    store_outputs([path])
    notebook = nbformat.read(path, 4)
    assert [[o["text"] for o in c["outputs"]] for c in notebook["cells"][1:]] == [["42\n"], []]
    notebook["cells"][0]["source"] = "Reworded."
    assert is_fresh(notebook)
    notebook["cells"][1]["source"] = "print(44)"
    assert not is_fresh(notebook)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_holds_the_outputs_of_its_code(path):
    text = path.read_text()
    assert is_fresh(json.loads(text)), f"Run `make outputs CHAPTERS=notebooks/{path.name}`."
    assert not re.search(rf"/tmp/|/home/|site-packages|{re.escape(str(PROJECT))}", text)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_solutions_fold_in_the_book_in_jupyter_and_in_colab(path):
    cells = json.loads(path.read_bytes())["cells"]
    start = next((n for n, c in enumerate(cells) if "## Exercises\n" in c["source"]), len(cells))
    for cell in (cell for cell in cells[start:] if cell["cell_type"] == "code"):
        look = cell["metadata"]
        assert {"hide-cell", "remove-cell"} & set(look["tags"])
        assert (look["jupyter"]["source_hidden"], look["cellView"]) == (True, "form")
