"""Load a reader's own object, named as FILE.py:NAME."""

import runpy
import sys
from functools import cache
from pathlib import Path
from typing import Any

from openagent_lib.errors import InputError, unknown


def is_plugin(name: str) -> bool:
    return ":" in name


def load_plugin(name: str) -> Any:
    """This runs the file, so the name must come from the reader and never from a stored result."""
    file, _, variable = name.rpartition(":")
    path = Path(file).resolve()
    if not path.is_file():
        raise InputError(f"There is no file {file!r}, which {name!r} names. Write FILE.py:NAME.")
    defined = _run(path, path.read_bytes())
    if variable not in defined:
        raise unknown(f"name in {file}", variable, (n for n in defined if not n.startswith("_")))
    return defined[variable]


@cache
def _run(path: Path, content: bytes) -> dict[str, Any]:
    """Once for each `content`."""
    if str(path.parent) not in sys.path:  # So that it can import the files beside it.
        sys.path.append(str(path.parent))
    try:
        return runpy.run_path(str(path))
    except Exception as fault:
        raise InputError(f"{path} does not run: {type(fault).__name__}: {fault}") from None
