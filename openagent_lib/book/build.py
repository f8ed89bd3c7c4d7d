"""Run every chapter through papermill on one set of results, then build the site."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from openagent_lib.book.colab import Repository
from openagent_lib.book.outputs import Notebook, is_shown_as_stored
from openagent_lib.errors import Failure, InputError
from openagent_lib.files import PROJECT, file_digest, locked, read_json, write_json
from openagent_lib.study.papermill_runs import execute
from openagent_lib.study.results import Results

_CLAIMS = "claims.csv"
_WRITTEN = ".openagent.json"  # In the site: the files that we put there.
_RUN = "notebooks/run.ipynb"
_AT_ONCE = 2  # Chapters. One can hold 3 GB.


def build_book(results: Path | None, out: Path, live: bool = True, project: Path = PROJECT) -> Path:
    """Writes `out`/html and `out`/claims.csv. What is there stays until the new site is whole."""
    study, repository = Results.load(results, recorded="cpu"), Repository.of(project)
    if live and not find_spec("torch"):
        print("torch is not installed, so the cells that run a model are skipped.")
        live = False
    site = out / "html"
    check_may_build(out)
    with locked(site), TemporaryDirectory(prefix="staging-", dir=out) as temporary:
        stage = Path(temporary).resolve()
        _stage_pages(project, stage, repository)
        parameters = {
            "profile": results and study.manifest["profile"],
            "results": results and str(results.resolve()),
            "live": live,
            "figures": str(stage / "figures"),
        }

        def run(chapter: str) -> None:
            source = project / chapter
            if not is_shown_as_stored(json.loads(source.read_bytes())):
                print(f"Running {chapter}\n", end="")
                execute(source, stage / chapter, parameters)
                source = stage / chapter
            _publish(source, stage / chapter, repository)

        with ThreadPoolExecutor(min(_AT_ONCE, os.cpu_count() or 1)) as workers:
            list(workers.map(run, _chapters(project)))  # A failure cancels those that wait.
        _run_jupyter_book(stage)
        built = stage / "_build" / "html"
        if (project / _RUN).exists():
            _publish(project / _RUN, built / "_sources" / _RUN, repository)
        if (stage / "figures").exists():
            (stage / "figures").rename(built / "figures")
        study.scoreboard.claims.to_csv(stage / _CLAIMS, index=False)
        _replace_site(built, stage / _CLAIMS, out)
    return site / "index.html"


def check_may_build(out: Path) -> None:
    site, claims = out / "html", out / _CLAIMS
    written = read_json(site / _WRITTEN, 1) if (site / _WRITTEN).exists() else {}
    if site.exists() and not written:
        raise InputError(f"{site} is not marked as this book's. Remove it, or use another --out.")
    if claims.exists() and file_digest(claims) != written.get("claims"):
        raise InputError(f"{claims} is not as this book wrote it. Move it, or use another --out.")


def _replace_site(built: Path, claims: Path, out: Path) -> None:
    """Files that the reader added to the old site, such as a CNAME, move to the new one."""
    site, files = out / "html", _files_in(built)
    write_json(built / _WRITTEN, {"format": 1, "claims": file_digest(claims), "files": files})
    check_may_build(out)
    if site.exists():
        ours = {*read_json(site / _WRITTEN, 1)["files"], *files, _WRITTEN}
        for name in set(_files_in(site)) - ours:
            (built / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(site / name, built / name)
        site.rename(built.with_name("previous"))
    (out / _CLAIMS).unlink(missing_ok=True)
    built.rename(site)
    claims.rename(out / _CLAIMS)


def _files_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def _chapters(project: Path) -> list[str]:
    contents = yaml.safe_load((project / "_toc.yml").read_bytes())
    files = [entry["file"] for part in contents["parts"] for entry in part["chapters"]]
    return [f"{file}.ipynb" for file in files if file.startswith("notebooks/")]


def _stage_pages(project: Path, stage: Path, repository: Repository | None) -> None:
    shutil.copytree(project / "book", stage / "book")
    shutil.copy(project / "_toc.yml", stage)
    (stage / "notebooks").mkdir()
    config = yaml.safe_load((project / "_config.yml").read_bytes())
    config["execute"] = {"execute_notebooks": "off"}  # Papermill does that.
    if repository:
        repository.configure(config)
    (stage / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def _publish(source: Path, target: Path, repository: Repository | None) -> None:
    """Without papermill's additions: they hold this machine's paths."""
    notebook = json.loads(source.read_bytes())
    notebook["cells"] = [
        cell
        for cell in notebook["cells"]
        if "injected-parameters" not in cell["metadata"].get("tags", ())
    ]
    notebook["metadata"].pop("papermill", None)
    _link_figures(notebook, target.parents[1] / "figures")
    if repository:
        repository.fill_in(notebook)
    target.write_text(json.dumps(notebook), encoding="utf-8")


def _link_figures(notebook: Notebook, figures: Path) -> None:
    """Below each picture, its larger form and its data."""
    for cell in notebook["cells"]:
        for at, output in reversed(list(enumerate(cell.get("outputs", ())))):
            name = output.get("metadata", {}).get("image/png", {}).get("figure")
            links = [
                f'<a href="../figures/{name}.{suffix}">{title}</a>'
                for suffix, title in (("svg", "Enlarge (SVG)"), ("csv", "Data (CSV)"))
                if (figures / f"{name}.{suffix}").exists()
            ]
            if links:
                data = {"text/html": f'<p class="figure-links">{" · ".join(links)}</p>'}
                line = {"output_type": "display_data", "data": data, "metadata": {}}
                cell["outputs"].insert(at + 1, line)


def _run_jupyter_book(stage: Path) -> None:
    print("Building the site")
    program = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", program, "build", str(stage), "-W", "--keep-going", "-q"]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        lines = finished.stderr.replace(f"{stage}/", "").splitlines()
        warnings = [line for line in lines if "WARNING" in line or "ERROR" in line]
        raise Failure("\n".join(["The site did not build:", *(warnings or lines[-20:])]))
