"""The `openagent` command. Imports stand inside the commands, so that `--help` is instant."""

import json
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
_File = Annotated[Path, Argument(help="Your conversations, in any format that we read.")]
_Tools = Annotated[
    Path | None, Option(help="An OpenAI, BFCL or MCP tool list, for records without one.")
]
_Answers = Annotated[Path | None, Option(help="The answers to BFCL questions.")]


@app.command()
def reproduce(
    profile: Annotated[
        str, Option(metavar="NAME|FILE", help="A shipped one, such as quick, or a YAML file.")
    ],
    arm: Annotated[str | None, Option(help="Only this arm; no book is built.")] = None,
    seed: Annotated[int | None, Option(help="Only this seed; no book is built.")] = None,
    out: Annotated[Path | None, Option(help="Where runs go.", show_default="data/runs")] = None,
    jobs: Annotated[int, Option(min=1, help="Runs to make at once, sharing the cores.")] = 1,
    list_only: Annotated[
        bool, Option("--list", help="Print one command for each missing run, and stop.")
    ] = False,
) -> None:
    """Train and evaluate the missing runs of a profile, then build the book from them."""
    from openagent_lib.book.build import build_book, check_may_build
    from openagent_lib.files import RUNS
    from openagent_lib.study.reproduce import (
        command_for,
        make_runs,
        make_runs_side_by_side,
        planned_runs,
    )

    root, site = out or RUNS, (out or Path()) / _BUILD
    runs = planned_runs(profile, root, arm, seed)
    missing = [run for run in runs if not run.is_finished()]
    if list_only:
        for run in missing:
            print(command_for(run, profile, out))
        return
    print(f"{len(runs) - len(missing)} of {len(runs)} runs are finished already.")
    if builds := arm is None and seed is None:
        check_may_build(site)
    if jobs > 1 and len(missing) > 1:
        make_runs_side_by_side(missing, profile, root, jobs)
    else:
        make_runs(missing, profile, root)
    if builds:
        print(f"The book is at {build_book(root / runs[0].profile_name, site)}")


@app.command()
def book(
    results: Annotated[
        Path | None, Option(help="One profile's runs.", show_default="the recorded ones")
    ] = None,
    out: Annotated[Path, Option(help="The site goes to its html folder.")] = _BUILD,
    live: Annotated[bool, Option(help="Run the cells that load a model.")] = True,
) -> None:
    """Run every chapter on a set of results, and build the site."""
    from openagent_lib.book.build import build_book

    print(f"The book is at {build_book(results, out, live)}")


@app.command()
def evaluate(
    out: Annotated[Path, Option(help="The folder for episodes, summary and report.")],
    agent: Annotated[
        str | None, Option(help="reference, memoriser, always-refuse, or your FILE.py:NAME.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME|DIR", help="A causal model, or the endpoint's.")
    ] = None,
    adapter: Annotated[
        str | None, Option(metavar="DIR", help="A LoRA adapter, or warm-start.")
    ] = None,
    endpoint: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible API. Reads OPENAI_API_KEY.")
    ] = None,
    dataset: Annotated[
        Path | None, Option(help="Your conversations, in place of the sandbox.")
    ] = None,
    tools: _Tools = None,
    answers: _Answers = None,
    ignore: Annotated[
        str, Option(metavar="KEY,TOOL.KEY", help="Arguments of a dataset that are not compared.")
    ] = "",
    domain: Annotated[
        str | None, Option(metavar="FILE.py:NAME", help="Your live tools and questions.")
    ] = None,
    protocol: Annotated[
        str | None,
        Option(help="compact, paper or native.", show_default="as trained, or the model's own"),
    ] = None,
    shifts: Annotated[str | None, Option(metavar="ID,FILE.py:NAME", show_default="the 19")] = None,
    tasks: Annotated[
        int | None,
        Option(help="Tasks for each shift.", show_default="880; 40 for a model; 200 of a dataset"),
    ] = None,
    seed: Annotated[int, Option(help="Draws other test tasks and wordings.")] = 0,
    split: Annotated[str, Option(help="The sandbox's tasks: test, dev or sealed.")] = "test",
    fail_under: Annotated[
        float | None, Option(metavar="PERCENT", help="Exit with 1 if any shift scores less.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(help="For one reply.", show_default="by protocol; 2048 for an endpoint")
    ] = None,
    concurrency: Annotated[
        int | None, Option(help="Requests at once.", show_default="8; 1 for your own loop")
    ] = None,
    timeout: Annotated[float, Option(help="Seconds for one request or call.")] = 120,
    extra_body: Annotated[
        str | None, Option(metavar="JSON", help="Fields to add to each request; null removes one.")
    ] = None,
    judge: Annotated[
        str | None, Option(metavar="MODEL", help="Decides what patterns left unjudged.")
    ] = None,
    judge_endpoint: Annotated[
        str | None, Option(metavar="URL", help="Reads JUDGE_API_KEY.", show_default="--endpoint")
    ] = None,
) -> None:
    """Test one agent, closed and under shifts."""
    from openagent_lib import byo
    from openagent_lib.analysis.report import scores, short_table
    from openagent_lib.evaluation.store import REPORT

    if fail_under is not None and not 0 <= fail_under <= 100:
        raise InputError("--fail-under is a percentage, from 0 to 100.")
    try:
        added = None if extra_body is None else json.loads(extra_body)
    except ValueError as fault:
        raise InputError(f"--extra-body is not valid JSON: {fault}.") from None
    summary = byo.evaluate(
        dataset=dataset, tools=tools, answers=answers, ignore=ignore, domain=domain,
        out=out, agent=agent, model=model, adapter=adapter, endpoint=endpoint,
        protocol=protocol, shifts=shifts, tasks=tasks, seed=seed, split=split,
        max_tokens=max_tokens, concurrency=concurrency, timeout=timeout, extra_body=added,
        judge=judge, judge_endpoint=judge_endpoint,
    )  # fmt: skip
    print(short_table(summary).to_string(index=False), *summary.attrs["notes"], sep="\n")
    print(f"The report is at {out / REPORT}")
    if lost := summary["not_run"].sum():
        raise Failure(f"{lost:,} episodes could not be run. The same command tries them again.")
    if fail_under is not None and (unscored := summary.attrs["unscored"]):
        raise Failure(f"--fail-under cannot pass, as these have no score: {', '.join(unscored)}.")
    if weak := [f"{s} ({v:.1f})" for s, v in scores(summary).items() if v < (fail_under or 0)]:
        raise Failure(f"Under {fail_under:g}%: {', '.join(weak)}.")


@app.command()
def augment(
    file: _File,
    out: Annotated[Path, Option(help="The JSON Lines file to write.")],
    alpha: Annotated[float, Option(help="The share of records to perturb.")] = 0.3,
    parts: Annotated[
        str, Option(metavar="A,B", help="The kinds of change. There is also slips.")
    ] = "efp,sbp,srp,interface,passing",
    seed: Annotated[int, Option(help="Draws other records and wordings.")] = 0,
    tools: _Tools = None,
    answers: _Answers = None,
    arguments: Annotated[
        str, Option(help="object, for TRL's chat templates, or string, for OpenAI's API.")
    ] = "object",
    exclude: Annotated[
        str, Option(metavar="TOOL,...", help="Tools that never fail and keep their names.")
    ] = "",
    fallback: Annotated[
        list[str] | None,
        Option(metavar="TOOL=OTHER", help="Your own backup for a tool. Repeatable."),
    ] = None,
    refusal: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Your words for giving up. Repeatable.")
    ] = None,
) -> None:
    """Harden your conversations, with errors and with tools that change."""
    from openagent_lib import byo

    pairs = [entry.partition("=")[::2] for entry in fallback or ()]
    if not all(map(all, pairs)):
        raise InputError("Write --fallback as TOOL=OTHER.")
    done = byo.augment(
        file, out, alpha=alpha, parts=parts, seed=seed,
        tools=tools, answers=answers, arguments=arguments,
        exclude=exclude, fallback=dict(pairs), refusal=refusal or (),
    )  # fmt: skip
    print(f"{done}\nWrote {out}")


@app.command()
def train(
    file: _File,
    model: Annotated[str, Option(metavar="NAME|DIR", help="The causal model to start from.")],
    out: Annotated[Path, Option(help="The folder for the adapter, or the whole model.")],
    epochs: Annotated[int, Option(help="Passes over the file.")] = 1,
    learning_rate: Annotated[float | None, Option(show_default="2e-4; 1e-5 with --full")] = None,
    lora_rank: Annotated[int | None, Option(help="The adapter's.", show_default="16")] = None,
    full: Annotated[bool, Option("--full", help="Train every weight.")] = False,
    seed: Annotated[int, Option(help="Draws the order, and the adapter's start.")] = 0,
    tools: _Tools = None,
    answers: _Answers = None,
) -> None:
    """Fine-tune a model on your conversations. After a stop, the same command goes on."""
    from openagent_lib import byo

    done = byo.train(
        file, out, model=model, epochs=epochs, learning_rate=learning_rate,
        lora_rank=lora_rank, full=full, seed=seed, tools=tools, answers=answers,
    )  # fmt: skip
    print(f"{done}\nWrote {out}")


@app.command()
def compare(
    before: Annotated[Path, Argument(help="An evaluation, a run, or an arm with its seeds.")],
    after: Annotated[Path, Argument(help="Another, on the same tasks.")],
    out: Annotated[Path | None, Option(help="A folder for compare.html and compare.csv.")] = None,
    fail_on_drop: Annotated[
        float | None, Option(metavar="POINTS", help="Exit with 1 if a shift clearly fell by more.")
    ] = None,
) -> None:
    """Pair two results by task, and give each shift's change."""
    from openagent_lib.byo import comparison

    if fail_on_drop is not None and not 0 <= fail_on_drop <= 100:
        raise InputError("--fail-on-drop is in points, from 0 to 100.")
    table = comparison.compare(before, after, out=out)
    print(comparison.short_table(table).to_string(index=False), *table.attrs["notes"], sep="\n")
    if out:
        print(f"The page is at {out / comparison.PAGE}")
    if fail_on_drop is not None:
        fell = table[(table["change"].round(9) < -fail_on_drop) & (table["high"] < 0)]
        drops = [f"{row.shift} ({row.change:.1f})" for row in fell.itertuples()]
        if drops:
            raise Failure(f"Fell by more than {fail_on_drop:g} points: {', '.join(drops)}.")


@app.command()
def verify(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="Searched for results.", show_default="data")
    ] = None,
    shifts: Annotated[
        str, Option(metavar="FILE.py:NAME,...", help="Your own shifts, to replay them too.")
    ] = "",
) -> None:
    """Replay and rescore recorded episodes, without a model."""
    from openagent_lib.evaluation.store import result_folders
    from openagent_lib.evaluation.verify import verify
    from openagent_lib.files import DATA
    from openagent_lib.settings import listed
    from openagent_lib.shifts.registry import own_shifts

    results = result_folders(folder or DATA)
    if not results:
        raise InputError(f"There is no run.json in or below {folder or DATA}, so no result.")
    own, failed = own_shifts(listed(shifts)).values(), 0
    for result in results:
        found = verify(result, own)
        print(f"{result}: {found.episodes} episodes, {len(found.differences) or 'no'} differences")
        for line in (*found.differences[:10], *(f"{n} {why}" for why, n in found.limits.items())):
            print(f"  {line}")
        failed += bool(found.differences)
    if failed:
        raise Failure(
            f"{failed} of {len(results)} results are damaged, or differ from their replay."
        )


@app.command()
def bench(
    quick: Annotated[bool, Option("--quick", help="Only the stock tools, on less work.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Time rollouts, SFT and GRPO beside the stock tools. Keep the machine quiet."""
    from openagent_lib.bench import contest
    from openagent_lib.bench.table import machine_note, speed_table

    result = contest.bench(quick)
    if as_json:
        print(json.dumps(result, indent=1))
    else:
        print(speed_table(result).to_string(index=False), machine_note(result), sep="\n")


@app.command()
def check(
    profile: Annotated[
        str, Option(metavar="NAME|FILE", help="A shipped one, such as colab, or a YAML file.")
    ],
    random_weights: Annotated[
        bool, Option("--random-weights", help="Build the architecture, and download no weights.")
    ] = False,
) -> None:
    """Try a profile on this machine for a few minutes, and project its memory and hours."""
    from openagent_lib.bench import check

    hours = check.check(profile, random_weights)
    print("Projected hours, without loading and saving:")
    print(hours.to_string(float_format="{:.2f}".format))


@app.command()
def warm_start(
    out: Annotated[Path, Option(help="The adapter's folder.")],
    recipe: Annotated[
        Path | None, Option(help="A YAML file.", show_default="data/warm-start.yaml")
    ] = None,
) -> None:
    """Teach a small model to use tools in practice worlds, then check it on the dev split."""
    from openagent_lib.settings import read_settings
    from openagent_lib.study.warm_start import RECIPE, WarmStart, make_warm_start

    checks = make_warm_start(read_settings(recipe or RECIPE, WarmStart), out.resolve())
    print(checks.round(1).to_string(index=False))


def main() -> None:
    try:
        app()
    except (InputError, Failure, OSError) as fault:
        print(f"openagent: {fault}", file=sys.stderr)
        sys.exit(2 if isinstance(fault, InputError) else 1)
    except ModuleNotFoundError as fault:
        print(
            f"openagent: this needs {fault.name}. In the project's folder, "
            "`pip install '.[datasets]'` adds Parquet files, "
            "`pip install '.[models]'` local models and training, and "
            "`pip install '.[book]'` the book.",
            file=sys.stderr,
        )
        sys.exit(2)
