"""How long the sandbox's values are. A small model should not drown in digits."""

from typing import Literal

from pydantic import Field

from openagent_lib.settings import Settings


class Sizes(Settings):
    """The defaults suit a small model. The lower limits leave room for all records to differ.

    With `coordinates: grid`, a location is only the decimals of its offset from 116°E 39.5°N, and
    distances are in kilometres. With `degrees` it is the paper's "lon,lat", and they are in metres.
    """

    name_letters: int = Field(default=5, ge=5, le=20)
    tel_digits: int = Field(default=4, ge=4, le=15)
    coordinates: Literal["grid", "degrees"] = "grid"
    decimals: int = Field(default=2, ge=2, le=8)
    price_step: int = Field(default=10, ge=1)
    price_levels: int = Field(default=20, ge=20)


PAPER_SIZES = Sizes(
    name_letters=8, tel_digits=8, coordinates="degrees", decimals=6, price_step=1, price_levels=500
)
