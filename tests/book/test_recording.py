import json

import nbformat
import pytest
from nbformat import v4

from openagent_lib.book.recording import CHAPTER, RECORDING, as_recorded, record
from openagent_lib.files import PROJECT


def outputs(notebook):
    return [output for cell in notebook["cells"] for output in cell.get("outputs", ())]


def test_outputs_are_shown_only_beside_the_code_that_made_them(tmp_path):
    def write(prose, code):
        cells = [v4.new_markdown_cell(prose), v4.new_code_cell(code)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)

    (path := tmp_path / CHAPTER).parent.mkdir()
    code = "import sys; print(42); print('/a/path', file=sys.stderr)"
    write("Before.", code)
    assert outputs(as_recorded(tmp_path)) == []
    record(tmp_path)
    write("Reworded.", code)
    assert [output["text"] for output in outputs(as_recorded(tmp_path))] == [["42\n"]]
    write("Reworded.", "print(43)")
    assert outputs(as_recorded(tmp_path)) == []


@pytest.mark.skipif(not (PROJECT / RECORDING).exists(), reason="Nothing is recorded.")
def test_the_recording_is_of_todays_chapter():
    assert "solved" in json.dumps(outputs(as_recorded())), "Run `make record`."
