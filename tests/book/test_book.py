import re

import nbformat
import pandas as pd
import pytest
from nbformat import v4

from openagent_lib import InputError
from openagent_lib.book.build import _replace_site, build_book
from openagent_lib.errors import Failure
from openagent_lib.study.run import Run


def small_project(folder, code="1 + 1", page="Text."):
    (folder / "book").mkdir(parents=True)
    (folder / "notebooks").mkdir()
    (folder / "book/index.md").write_text(f"# Front\n\n{page}\n")
    (folder / "_config.yml").write_text("only_build_toc_files: true\n")
    (folder / "_toc.yml").write_text(
        "format: jb-book\nroot: book/index\nparts:\n- chapters:\n  - file: notebooks/one\n"
    )
    cells = [v4.new_markdown_cell("# One"), v4.new_code_cell(code)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "notebooks/one.ipynb")
    return folder


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"code": "1 / 0"}, r"one\.ipynb failed.*ZeroDivisionError"),
        ({"page": "{doc}`nowhere`"}, r"index\.md.*nowhere"),
    ],
)
def test_a_failed_cell_or_a_warning_fails_the_build_and_keeps_the_old_site(
    tmp_path, fault, message
):
    old = tmp_path / "out/html/.openagent.json"
    old.parent.mkdir(parents=True)
    old.write_text('{"format": 1, "files": []}')
    with pytest.raises(Failure, match=message):
        build_book(None, tmp_path / "out", project=small_project(tmp_path / "project", **fault))
    assert old.exists()


@pytest.mark.parametrize("name", ["html/.buildinfo", "claims.csv"])
def test_what_we_did_not_write_is_not_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="another --out"):
        build_book(None, tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_a_rebuild_replaces_our_files_and_keeps_the_readers(tmp_path):
    def build(page):
        (tmp_path / page).mkdir()
        (tmp_path / page / f"{page}.html").touch()
        (tmp_path / "claims").write_text(page)
        _replace_site(tmp_path / page, tmp_path / "claims", out)

    (out := tmp_path / "out").mkdir()
    build("old")
    (out / "html/CNAME").touch()
    build("new")
    assert {path.name for path in out.glob("html/[!.]*")} == {"CNAME", "new.html"}
    assert (out / "claims.csv").read_text() == "new"


def test_the_book_builds_from_a_readers_partial_results(tiny_profile, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAGENT_REPOSITORY", "https://github.com/an-owner/a-book")
    Run(tiny_profile(), "base", 0, tmp_path / "runs").evaluate()
    site = build_book(tmp_path / "runs", tmp_path / "out", live=False).parent
    page = (site / "notebooks/fragility.html").read_text()
    assert "--arm sft" in re.sub(r"<[^>]*>", "", page)
    assert 'href="../figures/accuracy.csv"' in page
    assert (site / "figures/accuracy.csv").read_text().count("base") == 2
    claims = pd.read_csv(tmp_path / "out/claims.csv")
    assert list(claims)[:2] == ["claim", "verdict"]
    assert list(claims["verdict"]) == ["not testable"] * 32

    chapter = (site / "notebooks/sft.html").read_text()
    assert "describes the book" in chapter
    assert "<math" in chapter
    assert not re.search(r'<(script|link)[^>]*(src|href)="(https?:)?//', chapter)
    assert "FastLanguageModel" in (site / "notebooks/fine_tune.html").read_text()
    in_colab = "colab.research.google.com/github/an-owner/a-book/blob/gh-pages/"
    for page, name in (("notebooks/sft", "sft"), ("book/gpu", "run")):
        copy = f"_sources/notebooks/{name}.ipynb"
        assert in_colab + copy in (site / f"{page}.html").read_text()
        assert "SOURCE = 'https://github.com/an-owner/a-book" in (site / copy).read_text()
