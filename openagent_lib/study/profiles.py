"""A profile: the model, the sandbox, the arms and their evaluation, as one YAML file."""

from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    ValidationError,
    model_validator,
)

from openagent_lib.episode import Record
from openagent_lib.errors import InputError, unknown
from openagent_lib.evaluation.selection import Evaluation, OwnShifts
from openagent_lib.files import DATA
from openagent_lib.models.cards import Support
from openagent_lib.protocols import check_is_text
from openagent_lib.sandbox import Sandbox
from openagent_lib.settings import Precision, Settings, read_settings, validated
from openagent_lib.shifts.registry import own_shifts
from openagent_lib.study.arms import Arm
from openagent_lib.training.compute import Backend, Optimizer
from openagent_lib.training.rewards import Reward

PROFILES = DATA / "profiles"

# Names become folders and words of a command line.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][\w.-]*$")]
Seeds = Annotated[tuple[Annotated[NonNegativeInt, Field(lt=2**32)], ...], Field(min_length=1)]


class Setup(Settings):
    """What all runs of a profile have in common."""

    model: str
    warm_start: str | None = None
    precision: Precision = "auto"
    backend: Backend = "auto"
    optimizer: Optimizer = "adamw"
    recompute: bool = False
    max_new_tokens: PositiveInt | None = None
    sandbox: Sandbox = Sandbox()
    evaluation: Evaluation = Evaluation()
    probes: bool = False

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        check_is_text(self.sandbox.protocol)
        if self.optimizer == "adamw_8bit" and self.precision != "bf16":
            raise ValueError("adamw_8bit trains bf16 weights, so it needs `precision: bf16`")
        return self

    def support(self) -> Support | None:
        """The warm start, as it is on this machine."""
        try:
            return Support.named(self.warm_start) if self.warm_start else None
        except InputError as fault:
            raise InputError(
                f"{fault} It is this profile's warm start, so train it first: "
                "`openagent warm-start --recipe FILE --out DIR`."
            ) from None

    def adapters(self) -> list[Path]:
        """Those to merge into the model before any training."""
        return [support.folder()] if (support := self.support()) else []


class RunSettings(Setup):
    arm: Arm
    seed: int

    def own_shifts(self) -> OwnShifts:
        """Runs the files that the settings name."""
        samples = filter(None, (self.arm.earlier_sample, self.arm.more_shifts))
        return own_shifts([*self.evaluation.shifts, *(n for each in samples for n in each.shifts)])


class Profile(Setup):
    format: Literal[1] = 1
    gpu_memory_gb: PositiveFloat | None = None
    batch_size: PositiveInt = 64
    seeds: Seeds = (0,)
    repeated: tuple[Name, ...] | None = None  # The arms that get every seed. None means all.
    arms: Annotated[dict[Name, Arm], Field(min_length=1)]

    @model_validator(mode="after")
    def _arms_fit(self) -> Self:
        for name in self.repeated or ():
            if name not in self.arms:
                raise unknown("arm to repeat", name, self.arms)
        for name, arm in self.arms.items():
            for sample in filter(None, (arm.earlier_sample, arm.more_shifts)):
                try:
                    self.evaluation.narrowed(sample)
                except ValidationError as fault:
                    cause = fault.errors()[0]["msg"].removeprefix("Value error, ")
                    raise ValueError(f"in the arm {name}: {cause}") from None
        return self


def with_todays_defaults(manifest: Record, source: Path) -> Record:
    """A run's manifest, in which any setting that was added since has its default."""
    stored = deepcopy(manifest["settings"])
    with suppress(KeyError, TypeError, AttributeError):  # Validation names what is amiss.
        # Unless a run says otherwise, its false refusals earned the reward for format.
        reward = stored["arm"]["grpo"].setdefault("reward", {})
        reward.setdefault("false_refusal", reward.get("format", Reward().format))
    settings = validated(stored, RunSettings, source)
    return manifest | {"settings": settings.model_dump(mode="json")}


def profile_path(name_or_file: str) -> Path:
    shipped = {path.stem: path for path in sorted(PROFILES.glob("*.yaml"))}
    if name_or_file in shipped:
        return shipped[name_or_file]
    if not Path(name_or_file).is_file():
        raise unknown("profile or file", name_or_file, shipped)
    return Path(name_or_file).resolve()


def load_profile(name_or_file: str) -> Profile:
    return read_settings(profile_path(name_or_file), Profile)
