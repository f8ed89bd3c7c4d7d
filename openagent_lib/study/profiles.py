"""A profile: the model, the sandbox, the arms and their evaluation, as one YAML file."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, StringConstraints

from openagent_lib.errors import unknown
from openagent_lib.files import DATA
from openagent_lib.sandbox import Sandbox
from openagent_lib.settings import Precision, Settings, read_settings
from openagent_lib.study.arms import Arm
from openagent_lib.study.evaluation import Evaluation

PROFILES = DATA / "profiles"

# Names become folders and words of a command line.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][\w.-]*$")]
Seeds = Annotated[tuple[Annotated[NonNegativeInt, Field(lt=2**32)], ...], Field(min_length=1)]


class Setup(Settings):
    """What all runs of a profile have in common."""

    model: str
    warm_start: str | None = None
    precision: Precision = "auto"
    max_new_tokens: PositiveInt | None = None
    sandbox: Sandbox = Sandbox()
    evaluation: Evaluation = Evaluation()


class Profile(Setup):
    format: Literal[1] = 1
    batch_size: PositiveInt = 64
    seeds: Seeds = (0,)
    arms: Annotated[dict[Name, Arm], Field(min_length=1)]


def profile_path(name_or_file: str) -> Path:
    shipped = {path.stem: path for path in sorted(PROFILES.glob("*.yaml"))}
    if name_or_file in shipped:
        return shipped[name_or_file]
    if not Path(name_or_file).is_file():
        raise unknown("profile or file", name_or_file, shipped)
    return Path(name_or_file).resolve()


def load_profile(name_or_file: str) -> Profile:
    return read_settings(profile_path(name_or_file), Profile)
