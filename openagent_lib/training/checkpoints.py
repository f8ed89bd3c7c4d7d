"""Resume a Trainer only from a checkpoint that was written to its end."""

import shutil
from pathlib import Path
from typing import Any

from transformers import TrainerCallback

from openagent_lib.files import flush_to_disk

_SEAL = "whole"


class SealCheckpoints(TrainerCallback):
    """Marks a checkpoint once it is on disk, and only then removes the one before."""

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        newest = Path(args.output_dir) / f"checkpoint-{state.global_step}"
        flush_to_disk(newest)
        (newest / _SEAL).touch()
        for older in set(newest.parent.glob("checkpoint-*")) - {newest}:
            (older / _SEAL).unlink(missing_ok=True)
            shutil.rmtree(older)


def last_whole_checkpoint(folder: Path) -> Path | None:
    sealed = (seal.parent for seal in folder.glob(f"checkpoint-*/{_SEAL}"))
    return max(sealed, key=lambda path: int(path.name.split("-")[1]), default=None)
