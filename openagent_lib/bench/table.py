"""A benchmark's result, for reading. It needs no model library."""

import pandas as pd

from openagent_lib.bench.phases import PHASES
from openagent_lib.episode import Record

# How many times as fast as the stock tool we set out to be.
_AIMS = {"rollout": 10, "sft": 3, "grpo": 4}


def speed_table(result: Record) -> pd.DataFrame:
    def row(work: str, name: str, found: Record) -> Record:
        speed, speeds = result[work][name], found["speeds"]
        return {
            "work": work,
            "contender": name,
            "episodes/s": f"{speed:.3f}",
            "range": f"{min(speeds):.3f}–{max(speeds):.3f}" if len(speeds) > 1 else "",
            "ours is": "" if name == "ours" else f"{result[work]['ours'] / speed:.1f}×",
            "batch": found["batch"],
            "peak GB": f"{found['peak_gb']:.1f}",
        }

    works = result["details"].items()
    return pd.DataFrame([row(work, *pair) for work, by_name in works for pair in by_name.items()])


def ratio_table(result: Record) -> pd.DataFrame:
    """Our lead over the stock tool, as tokens saved times the pace of each token."""

    def row(work: str, ours: Record, stock: Record) -> Record:
        lead, saved = result[work]["ours"] / result[work]["stock"], stock["tokens"] / ours["tokens"]
        return {
            "work": work,
            "aim": f"{_AIMS[work]}×",
            "measured": f"{lead:.1f}×",
            "reached": "yes" if lead >= _AIMS[work] else "no",
            "fewer tokens": f"{saved:.1f}×",
            "pace a token": f"{lead / saved:.2f}×",
        }

    works = result["details"].items()
    return pd.DataFrame([row(work, found["ours"], found["stock"]) for work, found in works])


def phase_table(result: Record) -> pd.DataFrame:
    """In percent of our time."""
    looks = {work: by_name["ours"]["phases"] for work, by_name in result["details"].items()}
    counts = pd.DataFrame(looks).reindex(PHASES).fillna(0)
    return (100 * counts / counts.sum()).rename_axis("time spent in").reset_index()


def machine_note(result: Record) -> str:
    hardware = result["hardware"]
    shares = (
        f"{by_name['ours']['share_of_rate']:.0%} in {work}"
        for work, by_name in result["details"].items()
    )
    return (
        f"{hardware['gpu'] or hardware['processor']}, {result['threads']} threads, "
        f"{result['precision']}. Large matrices multiply at {result['gflops']:.0f} GFLOP/s there. "
        f"Of that rate, ours reaches {', '.join(shares)}."
    )
