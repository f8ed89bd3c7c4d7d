"""What a result was made with: code, packages and hardware."""

import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from openagent_lib.files import PROJECT

_PACKAGES = ("torch", "transformers", "trl", "peft", "accelerate", "datasets", "unsloth", "torchao")


def provenance() -> dict[str, Any]:
    torch = sys.modules.get("torch")  # A scripted run does not need it, so do not load it.
    installed = [name for name in _PACKAGES if find_spec(name)]
    return {
        "commit": _commit(),
        "packages": {"python": platform.python_version()} | {p: version(p) for p in installed},
        "hardware": {
            "processor": _processor(),
            "cores": os.cpu_count(),
            "gpu": torch.cuda.get_device_name() if torch and torch.cuda.is_available() else None,
        },
    }


def git(project: Path, *words: str) -> str | None:
    """What git prints, or None where it cannot answer."""
    if not (project / ".git").exists():  # Or git would answer for a repository around it.
        return None
    command = ["git", "-C", str(project), *words]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _commit() -> str | None:
    head = git(PROJECT, "rev-parse", "HEAD")
    edited = git(PROJECT, "status", "--porcelain", "--", "openagent_lib", "notebooks/run.ipynb")
    if head is None or edited is None:
        return None
    return head + ("-dirty" if edited else "")


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    return named[1] if named else platform.processor() or platform.machine()
