"""The card saved beside trained weights. It says what they stand on, so that they load alone."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field, field_validator

from openagent_lib.errors import InputError
from openagent_lib.files import DATA, digest, file_digest, read_json, write_json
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
        folder = ADAPTERS / self.source  # An absolute source stands for itself.
        if Support.named(str(folder)).digest != self.digest:
            raise InputError(
                f"These weights were trained on another version of the adapter {self.source!r}. "
                "Restore that version, or train them again."
            )
        return folder


class Card(Settings):
    format: Literal[1] = 1
    model: str
    warm_start: Support | None = None
    protocol: str
    sizes: Sizes
    records_seed: int = 0
    training: dict[str, Any] = Field(default_factory=dict)

    @field_validator("model")
    @classmethod
    def _valid_from_any_folder(cls, model: str) -> str:
        return str(Path(model).resolve()) if Path(model).is_dir() else model

    def save(self, folder: Path) -> None:
        write_json(folder / CARD_FILE, self.model_dump())


def read_card(folder: Path) -> Card | None:
    """None for weights that were not saved by us."""
    path = folder / CARD_FILE
    return validated(read_json(path, CARD_FORMAT), Card, path) if path.is_file() else None


def adapter_folder(source: str | Path) -> Path:
    for folder in (Path(source), ADAPTERS / source):
        if (folder / ADAPTER_WEIGHTS).is_file():
            return folder.resolve()
    raise InputError(f"{source} is not a LoRA adapter: there is no {ADAPTER_WEIGHTS} in it.")


class Weights(NamedTuple):
    """A model, the adapters to merge into it in order, and our card if there is one."""

    model: str
    adapters: list[Path]
    card: Card | None

    def digest(self) -> str:
        """Of the weight files in local folders. A model on the hub is known by its name."""
        folders = Path(self.model), *self.adapters
        files = (path for folder in folders for path in sorted(folder.glob("*.safetensors")))
        return digest(list(map(file_digest, files)))

    @property
    def chat_template(self) -> str | None:
        """The one that the last adapter was trained with, if it was saved beside it."""
        saved = (folder / "chat_template.jinja" for folder in self.adapters[-1:])
        return next((path.read_text("utf-8") for path in saved if path.is_file()), None)


def card_on_top(start: Weights, protocol: str, training: dict[str, Any]) -> Card:
    """For weights that a reader trains from `start`."""
    if len(start.adapters) > 1:
        raise InputError(
            f"{start.adapters[-1]} stands on another adapter. Training starts from only one."
        )
    below = Support.named(str(start.adapters[0])) if start.adapters else None
    return Card(
        model=start.model, warm_start=below, protocol=protocol, sizes=Sizes(), training=training
    )


def resolve_weights(model: str | Path | None, adapter: str | Path | None) -> Weights:
    if adapter is None:
        if model is None:
            raise InputError("Name a model, an adapter, or both.")
        if (Path(model) / ADAPTER_WEIGHTS).is_file():
            return resolve_weights(None, model)
        return Weights(str(model), [], read_card(Path(model)))
    folder = adapter_folder(adapter)
    card = read_card(folder)
    if card:
        below = [card.warm_start.folder()] if card.warm_start else []
        if model and str(model) != card.model and not Path(model).is_dir():
            raise InputError(f"The adapter {adapter} was trained on {card.model}, not on {model}.")
        return Weights(str(model or card.model), [*below, folder], card)
    if model is None:
        raise InputError(f"The adapter {adapter} has no {CARD_FILE}, so name its model too.")
    return Weights(str(model), [folder], None)
