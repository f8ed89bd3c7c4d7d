"""The `openagent` command. Imports stand inside the commands, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from openagent_lib.errors import Failure, InputError

app = typer.Typer(
    help="Train tool-using agents, shift their world, and measure what breaks.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

_BUILD = Path("_build")
_MODEL_TASKS = 40


@app.command()
def reproduce(
    profile: Annotated[
        str, Option(metavar="NAME|FILE", help="quick, smoke, pilot, colab, paper, or a YAML file.")
    ],
    arm: Annotated[str | None, Option(help="Only this arm; no book is built.")] = None,
    seed: Annotated[int | None, Option(help="Only this seed; no book is built.")] = None,
    out: Annotated[Path | None, Option(help="Where runs go.", show_default="data/runs")] = None,
    list_only: Annotated[
        bool, Option("--list", help="Print one command for each missing run, and stop.")
    ] = False,
) -> None:
    """Train and evaluate the missing runs of a profile, then build the book from them."""
    from openagent_lib.files import DATA
    from openagent_lib.study.book import build_book
    from openagent_lib.study.reproduce import command_for, make_runs, planned_runs

    root = out or DATA / "runs"
    runs = planned_runs(profile, root, arm, seed)
    missing = [run for run in runs if not run.is_finished()]
    if list_only:
        for run in missing:
            print(command_for(run, profile, out))
        return
    print(f"{len(runs) - len(missing)} of {len(runs)} runs are finished already.")
    make_runs(missing, profile, root)
    if arm is None and seed is None:
        print(f"The book is at {build_book(root / runs[0].profile_name, _BUILD)}")


@app.command()
def book(
    results: Annotated[
        Path | None, Option(help="One profile's runs.", show_default="the recorded ones")
    ] = None,
    out: Annotated[Path, Option(help="The site goes to its html folder.")] = _BUILD,
    live: Annotated[bool, Option(help="Run the cells that load a model.")] = True,
) -> None:
    """Run every chapter on a set of results, and build the site."""
    from openagent_lib.study.book import build_book

    print(f"The book is at {build_book(results, out, live)}")


@app.command()
def evaluate(
    out: Annotated[Path, Option(help="The folder for episodes, summary and report.")],
    agent: Annotated[str | None, Option(help="reference, memoriser or always-refuse.")] = None,
    model: Annotated[str | None, Option(metavar="NAME|DIR", help="A causal model.")] = None,
    adapter: Annotated[
        str | None, Option(metavar="DIR", help="A LoRA adapter, or warm-start.")
    ] = None,
    protocol: Annotated[
        str | None, Option(help="compact or paper.", show_default="as trained, else compact")
    ] = None,
    shifts: Annotated[str | None, Option(metavar="A,B", show_default="the 19")] = None,
    tasks: Annotated[
        int | None,
        Option(help="Test tasks for each shift.", show_default=f"880; {_MODEL_TASKS} for a model"),
    ] = None,
    seed: Annotated[int, Option(help="Draws other test tasks and wordings.")] = 0,
) -> None:
    """Test one agent, closed and under shifts."""
    from openagent_lib.analysis.report import short_table
    from openagent_lib.settings import validated
    from openagent_lib.study.evaluate import REPORT, evaluate
    from openagent_lib.study.evaluation import Evaluation

    chosen: dict[str, object] = {"seed": seed}
    if tasks is not None or agent is None:
        chosen["tasks"] = _MODEL_TASKS if tasks is None else tasks
    if shifts is not None:
        chosen["shifts"] = [name.strip() for name in shifts.strip(", ").split(",")]
    evaluation = validated(chosen, Evaluation, "The command")
    summary = evaluate(
        out, evaluation, agent=agent, model=model, adapter=adapter, protocol=protocol
    )
    print(short_table(summary).to_string(index=False))
    if untouched := [name for name in evaluation.shifts if name not in set(summary["shift"])]:
        print(f"No task among these is touched by {', '.join(untouched)}. Raise --tasks.")
    print(f"The report is at {out / REPORT}")


@app.command()
def verify(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="Searched for results.", show_default="data")
    ] = None,
) -> None:
    """Replay and rescore recorded episodes, without a model."""
    from openagent_lib.files import DATA
    from openagent_lib.study.store import result_folders
    from openagent_lib.study.verify import verify

    results = result_folders(folder or DATA)
    if not results:
        raise InputError(f"There is no run.json in or below {folder or DATA}, so no result.")
    failed = 0
    for result in results:
        count, differences = verify(result)
        print(f"{result}: {count} episodes, {len(differences) or 'no'} differences")
        for difference in differences[:10]:
            print(f"  {difference}")
        failed += bool(differences)
    if failed:
        raise Failure(f"{failed} of {len(results)} results differ from their replay.")


@app.command()
def warm_start(
    out: Annotated[Path, Option(help="The adapter's folder.")],
    recipe: Annotated[
        Path | None, Option(help="A YAML file.", show_default="data/warm-start.yaml")
    ] = None,
) -> None:
    """Teach a small model to use tools in practice worlds, then check it on the dev split."""
    from openagent_lib.settings import read_settings
    from openagent_lib.study.warm_start import RECIPE, Recipe, make_warm_start

    checks = make_warm_start(read_settings(recipe or RECIPE, Recipe), out.resolve())
    print(checks.round(1).to_string(index=False))


def main() -> None:
    try:
        app()
    except (InputError, Failure, OSError) as fault:
        print(f"openagent: {fault}", file=sys.stderr)
        sys.exit(2 if isinstance(fault, InputError) else 1)
