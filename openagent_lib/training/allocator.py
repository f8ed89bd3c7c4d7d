"""Keep freed memory within the process while a model works."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_IS_GLIBC = platform.libc_ver()[0] == "glibc"
# glibc's mallopt settings.
_TRIM_ABOVE, _MAP_ABOVE = -1, -3
_NEVER, _MB = -1, 2**20


@contextmanager
def memory_kept() -> Iterator[None]:
    """glibc returns a step's activations to the system, which clears them for the next step."""
    if not _IS_GLIBC:
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_MAP_ABOVE, 32 * _MB)
    libc.mallopt(_TRIM_ABOVE, _NEVER)
    try:
        yield
    finally:
        libc.mallopt(_TRIM_ABOVE, 64 * _MB)
        release_free_memory()


def release_free_memory() -> None:
    """Rows of many lengths leave holes in what is kept, so it grows until it is let go."""
    if _IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
