"""How far an unfinished run is: a file that the run writes, and a bar that follows it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from tqdm import tqdm

from openagent_lib.episode import Record
from openagent_lib.errors import Failure, InputError
from openagent_lib.files import read_json, write_json

PROGRESS = "progress.json"


class Progress:
    """Tells the runner how far a run is, and adds up working time across restarts."""

    def __init__(self, path: Path) -> None:
        self.path = path
        earlier = read_json(path, 1)["seconds"] if path.exists() else 0
        self._origin: float = time.monotonic() - earlier
        self._last: tuple[str, float] = "", 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._origin

    def note(self, stage: str, done: int, total: int) -> None:
        if done < total and self._last[0] == stage and self.seconds - self._last[1] < 1:
            return  # Each note waits for the disk.
        self._last = stage, self.seconds
        state = {"stage": stage, "done": done, "total": total, "seconds": self.seconds}
        write_json(self.path, {"format": 1, **state})


@contextmanager
def following(
    work: Path, label: str, on_tick: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """Shows a bar for each stage of the run in `work`, which may be another process's."""
    over = Event()

    def report() -> Record | None:
        try:
            return read_json(work / PROGRESS, 1)
        except InputError:  # Not there yet, or gone with the finished run.
            return None

    left_by_an_earlier_start = report()

    def follow() -> None:
        stage = None
        with tqdm(desc=f"{label}, loading", leave=False, smoothing=0, unit="") as bar:
            while not over.wait(2):
                if not (state := report()) or state == left_by_an_earlier_start:
                    continue
                if state["stage"] != stage:
                    stage = state["stage"]
                    bar.set_description(f"{label}, {stage}", refresh=False)
                    bar.initial = 0
                    bar.reset(state["total"])
                    bar.initial = state["done"]  # Earlier work must not flatter the pace.
                if state["done"] != bar.n:
                    bar.n = state["done"]
                    bar.refresh()
                on_tick()

    follower = Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    except (KeyboardInterrupt, Failure):
        tqdm.write(f"{label}: stopped. The same command goes on from its last checkpoint.")
        raise
    finally:
        over.set()
        follower.join()
