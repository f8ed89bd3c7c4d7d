"""The errors that reach a reader as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the cure; the command exits with 2."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not one of `choices`."""
    options = list(choices)
    close = get_close_matches(name, options, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(options)}.")


class Failure(RuntimeError):
    """Work that went wrong for a reason we can state. The command exits with 1."""
