"""Run one episode's calls in a process of their own.

Whatever the tools change in memory ends with that process, and a call that hangs can be stopped.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable
from functools import cached_property
from multiprocessing.connection import Connection
from multiprocessing.util import Finalize
from typing import Any

import cloudpickle

from openagent_lib.processes import end_with_the_parent

START_METHOD = "fork" if hasattr(os, "fork") else "spawn"


class NoResult(Exception):
    """The reader's code hung, or ended its process."""


class ToolProcess:
    """It holds a copy of `world`, starts at the first call, and is killed when this object goes."""

    def __init__(self, world: object, timeout: float) -> None:
        self._world, self._timeout = world, timeout
        self._fault = ""

    def __call__(self, name: str, method: Callable[..., Any], *arguments: object) -> Any:
        """A method of the world, there. `name` is for a complaint."""
        try:
            if not self._fault:
                self._pipe.send((method, arguments))
                if self._pipe.poll(self._timeout):
                    return self._pipe.recv()
                self._fault = f"{name} did not return within --timeout."
        except (EOFError, ConnectionError):
            self._fault = f"{name} ended its process."
        raise NoResult(self._fault)

    @cached_property
    def _pipe(self) -> Any:
        context: Any = multiprocessing.get_context(START_METHOD)
        ours, theirs = context.Pipe()
        # A fork inherits the tools. Otherwise they travel by value, as a notebook's must.
        world = self._world if START_METHOD == "fork" else cloudpickle.dumps(self._world)
        process = context.Process(target=_serve, args=(world, theirs))
        process.start()
        theirs.close()
        Finalize(self, _stop, (process,), exitpriority=0)
        return ours


def _serve(world: object, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_the_parent()
    world = cloudpickle.loads(world) if isinstance(world, bytes) else world
    while True:
        method, arguments = pipe.recv()
        pipe.send(method(world, *arguments))


def _stop(process: Any) -> None:
    process.kill()
    process.join()
