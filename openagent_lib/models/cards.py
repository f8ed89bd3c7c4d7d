"""The card saved beside trained weights. It says what they stand on, so that they load alone."""

from pathlib import Path
from typing import Any, Literal

from openagent_lib.errors import InputError
from openagent_lib.files import DATA, digest, read_json, write_json
from openagent_lib.sandbox.sizes import Sizes
from openagent_lib.settings import Settings, validated

CARD_FILE = "openagent.json"
CARD_FORMAT = 1
ADAPTERS = DATA / "adapters"
ADAPTER_WEIGHTS = "adapter_model.safetensors"


class Support(Settings):
    """An adapter to merge first: a shipped one by its name, or any other by its folder."""

    source: str
    digest: str

    @classmethod
    def named(cls, source: str) -> "Support":
        folder = adapter_folder(source)
        lasting = folder.name if folder.parent == ADAPTERS else str(folder)
        return cls(source=lasting, digest=digest((folder / ADAPTER_WEIGHTS).read_bytes()))

    def folder(self) -> Path:
        if Support.named(self.source).digest != self.digest:
            raise InputError(
                f"These weights were trained on another version of the adapter {self.source!r}. "
                "Restore that version, or train them again."
            )
        return adapter_folder(self.source)


class Card(Settings):
    format: Literal[1] = 1
    model: str
    warm_start: Support | None = None
    protocol: str
    sizes: Sizes
    training: dict[str, Any] = {}

    def save(self, folder: Path) -> None:
        write_json(folder / CARD_FILE, self.model_dump())


def read_card(folder: Path) -> Card | None:
    """None for weights that were not saved by us."""
    path = folder / CARD_FILE
    return validated(read_json(path, CARD_FORMAT), Card, path) if path.is_file() else None


def adapter_folder(source: str | Path) -> Path:
    for folder in (ADAPTERS / source, Path(source)):
        if (folder / ADAPTER_WEIGHTS).is_file():
            return folder.resolve()
    raise InputError(f"{source} is not a LoRA adapter: there is no {ADAPTER_WEIGHTS} in it.")
