"""The chapters check their own claims when the book is built. These tests tie checks to prose."""

import ast
import json
import re
import subprocess
import sys

import pytest

from openagent_lib import book
from openagent_lib.files import PROJECT

CHAPTERS = {
    path.stem: json.loads(path.read_bytes())["cells"]
    for path in sorted((PROJECT / "notebooks").glob("*.ipynb"))
}
CHECKS = "check", "check_numbers"


def nodes(cell):
    return ast.walk(ast.parse("".join(cell["source"]))) if cell["cell_type"] == "code" else ()


def quotes(cell):
    calls = (node for node in nodes(cell) if isinstance(node, ast.Call))
    return [call.args[0].value for call in calls if ast.unparse(call.func) in CHECKS]


def as_read(markdown):
    """Without its links' addresses, its emphasis, its quotation marks and its line breaks."""
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", markdown)
    return " ".join(text.replace("*", "").replace("\n> ", " ").split())


@pytest.mark.parametrize("name", [name for name in CHAPTERS if any(map(quotes, CHAPTERS[name]))])
def test_a_check_is_hidden_and_quotes_the_prose_above_it(name):
    prose = ""
    for cell in CHAPTERS[name]:
        if cell["cell_type"] == "markdown":
            prose = as_read("".join(cell["source"]))
        for quote in quotes(cell):
            assert quote in prose
            assert "remove-cell" in cell["metadata"]["tags"]


def test_every_chapter_with_findings_checks_them():
    def has_findings(cells):
        text = "".join(line for cell in cells for line in cell["source"])
        return "## What we found" in text and "Results.load" in text

    with_findings = [name for name, cells in CHAPTERS.items() if has_findings(cells)]
    assert with_findings
    assert [name for name in with_findings if not any(map(quotes, CHAPTERS[name]))] == []


def test_a_false_claim_fails_with_its_sentence():
    with pytest.raises(AssertionError, match=r"“It is ahead” \(condition 2\)"):
        book.check("It is ahead", True, float("nan") > 0)


def test_a_sentence_must_have_the_numbers_that_were_measured():
    quote = "`paft_a20` solves 63% of 1,440 tasks, at 0.25 nats"
    book.check_numbers(quote, 62.5, 1440, 0.254)
    for values in ([62.4, 1440, 0.25], [63, 1440, 0.26], [63, 1440], [float("nan"), 1440, 0.25]):
        with pytest.raises(AssertionError, match="They are"):
            book.check_numbers(quote, *values)


def test_the_manual_describes_every_public_name():
    page = (PROJECT / "book/tables_and_figures.md").read_text()
    for name in book.__all__:
        assert f"`{name}(" in page
        assert callable(getattr(book, name))


def test_the_build_loads_without_the_chapters_packages():
    program = "import sys, openagent_lib.book.build; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"matplotlib", "IPython"}.isdisjoint(loaded)
