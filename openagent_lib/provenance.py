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


def _commit() -> str | None:
    def git(*words: str) -> str:
        command = ["git", "-C", str(PROJECT), *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    if not (PROJECT / ".git").exists():
        return None
    try:
        edited = git("status", "--porcelain", "--", "openagent_lib", "notebooks/run.ipynb")
        return git("rev-parse", "HEAD") + ("-dirty" if edited else "")
    except (OSError, subprocess.CalledProcessError):
        return None


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    return named[1] if named else platform.processor() or platform.machine()
