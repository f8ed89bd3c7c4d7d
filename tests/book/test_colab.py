import json
import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

from openagent_lib import InputError
from openagent_lib.book.colab import SETTING, Repository
from openagent_lib.files import PROJECT

ADDRESS = "https://github.com/an-owner/a.book"


@pytest.fixture(autouse=True)
def no_setting(monkeypatch):
    monkeypatch.delenv(SETTING, raising=False)


def clone_of(remote, folder):
    subprocess.run(["git", "init", "-q", folder], check=True)
    subprocess.run(["git", "-C", folder, "remote", "add", "origin", remote], check=True)
    return folder


def set_up_cell(path, repository=None):
    notebook = json.loads(path.read_bytes())
    if repository:
        repository.fill_in(notebook)
    first = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    assert "set-up" in first["metadata"]["tags"], path
    return "".join(first["source"])


@pytest.mark.parametrize(
    "remote",
    [
        ADDRESS,
        f"{ADDRESS}.git",
        "git@github.com:an-owner/a.book.git",
        "https://name:secret@github.com/an-owner/a.book/",
    ],
)
def test_every_form_of_a_github_remote_gives_one_public_address(remote, tmp_path):
    assert Repository.of(clone_of(remote, tmp_path)).url == ADDRESS


def test_no_address_is_invented_and_no_private_one_is_published(tmp_path):
    assert Repository.of(tmp_path) is None
    assert Repository.of(clone_of("/home/me/book", tmp_path)) is None


def test_the_setting_beats_the_remote_and_only_github_gets_buttons(tmp_path, monkeypatch):
    monkeypatch.setenv(SETTING, "file:///srv/book")
    repository, config = Repository.of(clone_of(ADDRESS, tmp_path)), {}
    repository.configure(config)
    assert (repository.url, config) == ("file:///srv/book", {})


@pytest.mark.parametrize("address", ["an-owner/a.book", "https://me:secret@example.org/book"])
def test_a_bad_address_is_refused_without_being_repeated(address, tmp_path, monkeypatch):
    monkeypatch.setenv(SETTING, address)
    with pytest.raises(InputError, match=SETTING) as refusal:
        Repository.of(tmp_path)
    assert address not in str(refusal.value)


def test_all_notebooks_begin_with_one_set_up_cell_which_does_nothing_here():
    cells = [set_up_cell(path) for path in (PROJECT / "notebooks").glob("*.ipynb")]
    (cell,) = {re.sub(r"book\[(models,)?notebook(,gpu)?]", "", cell) for cell in cells}
    exec(cell, {"get_ipython": lambda: pytest.fail("It ran pip.")})


@pytest.fixture
def in_colab(monkeypatch):
    """Runs a cell where the project is missing, and gives the commands that it ran."""

    def run(cell, pip_works=True):
        commands = []

        def found(name):
            return name in ("torch", "numpy") or (
                name == "openagent_lib" and pip_works and commands
            )

        monkeypatch.setattr("importlib.util.find_spec", found)
        monkeypatch.setattr("importlib.metadata.version", {"torch": "2+cu13", "numpy": "1"}.get)
        exec(cell, {"get_ipython": lambda: SimpleNamespace(system=commands.append)})
        return list(map(shlex.split, commands))

    return run


@pytest.mark.parametrize(
    ("name", "extras"), [("fragility", "notebook"), ("sft", "models,notebook")]
)
def test_the_set_up_cell_installs_the_built_commit_and_keeps_the_runtimes_packages(
    name, extras, in_colab
):
    cell = set_up_cell(PROJECT / f"notebooks/{name}.ipynb", Repository(ADDRESS, "abc123"))
    wanted = f"openagent-book[{extras}] @ git+{ADDRESS}@abc123"
    pip = [sys.executable, "-m", "pip", "install"]
    assert in_colab(cell) == [[*pip, wanted, "torch==2+cu13", "numpy==1"]]
    with pytest.raises(AssertionError, match="pip failed"):
        in_colab(cell, pip_works=False)


def test_without_an_address_the_set_up_cell_says_what_to_type(in_colab):
    with pytest.raises(AssertionError, match='Type SOURCE = "https://'):
        in_colab(set_up_cell(PROJECT / "notebooks/sft.ipynb"))


def test_a_local_repository_gets_the_host_that_older_pips_need():
    cell = set_up_cell(PROJECT / "notebooks/sandbox.ipynb", Repository("file:///srv/book", "abc"))
    assert "SOURCE = 'file://localhost/srv/book@abc'" in cell
