"""A benchmark's result, for reading. It needs no model library."""

import pandas as pd

from openagent_lib.episode import Record

# How many times as fast as the stock tool we set out to be.
_AIMS = {"rollout": 12, "sft": 4, "grpo": 8}


def speed_table(result: Record) -> pd.DataFrame:
    def row(work: str, name: str, found: Record) -> Record:
        speed, speeds = result[work][name], found["speeds"]
        return {
            "work": work,
            "contender": name,
            "episodes": found["episodes"],
            "episodes/s": f"{speed:.3f}",
            "range": f"{min(speeds):.3f}–{max(speeds):.3f}" if len(speeds) > 1 else "",
            "ours is": "" if name == "ours" else f"{result[work]['ours'] / speed:.1f}×",
            "batch": found["batch"],
            "peak GB": f"{found['peak_gb']:.1f}",
        }

    works = result["details"].items()
    table = pd.DataFrame([row(work, *pair) for work, by_name in works for pair in by_name.items()])
    return table if table["range"].any() else table.drop(columns="range")


def ratio_table(result: Record) -> pd.DataFrame:
    """Our lead over the stock tool, as tokens saved times the pace of each token."""

    def row(work: str, ours: Record, stock: Record) -> Record:
        lead = result[work]["ours"] / result[work]["stock"]
        saved = (stock["tokens"] / stock["episodes"]) / (ours["tokens"] / ours["episodes"])
        return {
            "work": work,
            "aim": f"{_AIMS[work]}×",
            "measured": f"{lead:.1f}×",
            "reached": "yes" if lead >= _AIMS[work] else "no",
            "fewer tokens": f"{saved:.1f}×",
            "pace per token": f"{lead / saved:.2f}×",
        }

    works = result["details"].items()
    return pd.DataFrame([row(work, found["ours"], found["stock"]) for work, found in works])


def machine_note(result: Record) -> str:
    machine = result["hardware"]["gpu"] or result["hardware"]["processor"]
    return f"{machine}, {result['threads']} threads, {result['precision']}."
