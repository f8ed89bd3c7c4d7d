"""Invented Beijing points of interest. No name, tel or location occurs twice, in any split."""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random

from geographiclib.geodesic import Geodesic

from openagent_lib.sandbox.sizes import Sizes
from openagent_lib.sandbox.toolmaking import Row
from openagent_lib.scenario import Split
from openagent_lib.scoring import tidy

RECORDS: dict[Split, int] = {"train": 3000, "dev": 500, "test": 500}
SEALED_RECORDS = 500
DISTRICTS = (
    "Dongcheng Xicheng Chaoyang Fengtai Shijingshan Haidian Mentougou Fangshan Tongzhou Shunyi "
    "Changping Daxing Huairou Pinggu Miyun Yanqing"
).split()
CATEGORIES = [f"C{number}" for number in range(1, 21)]
_WEST, _SOUTH = 116.0, 39.5


@cache
def make_records(sizes: Sizes, seed: int) -> dict[Split, list[Row]]:
    rows = _draw(sum(RECORDS.values()), sizes, Random(f"records/{seed}"))
    # Drawn apart, so that the other splits are the same with it and without it.
    sealed = _draw(SEALED_RECORDS, sizes, Random(f"records/sealed/{seed}"), taken=rows)
    records = {split: [rows.pop() for _ in range(count)] for split, count in RECORDS.items()}
    return records | {"sealed": sealed}


def _draw(count: int, sizes: Sizes, rng: Random, taken: Sequence[Row] = ()) -> list[Row]:
    def unique(key: str, draw: Callable[[], str]) -> list[str]:
        drawn = dict.fromkeys(str(row[key]) for row in taken)
        while len(drawn) < len(taken) + count:
            drawn[draw()] = None
        return list(drawn)[len(taken) :]

    def name() -> str:
        letters = ("bdfghjklmnprstvz", "aeiou")
        return "".join(rng.choice(letters[i % 2]) for i in range(sizes.name_letters))

    def of_length(digits: int) -> int:
        return rng.randrange(10 ** (digits - 1), 10**digits)

    def location() -> str:
        east, north = of_length(sizes.decimals), of_length(sizes.decimals)
        if sizes.coordinates == "grid":
            return f"{east},{north}"
        return ",".join(f"{part:.{sizes.decimals}f}" for part in _degrees((east, north), sizes))

    def tel() -> str:
        return str(of_length(sizes.tel_digits))

    keys = unique("name", name), unique("tel", tel), unique("location", location)
    rows: list[Row] = [
        {
            "name": place,
            "tel": number,
            "location": spot,
            "district": rng.choice(DISTRICTS),
            "category": rng.choice(CATEGORIES),
            # Drawn apart: one shared original would let either price tool stand in for the other.
            "adult price": sizes.price_step * rng.randint(1, sizes.price_levels),
            "child price": sizes.price_step * rng.randint(1, sizes.price_levels),
        }
        for place, number, spot in zip(*keys, strict=True)
    ]
    # Late draws avoid earlier ones; shuffling keeps that from telling the splits apart.
    rng.shuffle(rows)
    return rows


def distance(start: Sequence[float], end: Sequence[float], sizes: Sizes) -> int | float:
    """Between two (lon, lat) points, on the WGS84 ellipsoid."""
    grid = sizes.coordinates == "grid"
    (lon1, lat1), (lon2, lat2) = (_degrees(p, sizes) if grid else p for p in (start, end))
    if max(abs(lat1), abs(lat2)) > 90:
        raise ValueError("latitude out of range")
    metres = Geodesic.WGS84.Inverse(lat1, lon1, lat2, lon2, Geodesic.DISTANCE)["s12"]
    return tidy(metres / 1000, 1) if grid else tidy(metres, 2)


def _degrees(grid: Sequence[float], sizes: Sizes) -> tuple[float, float]:
    return _WEST + grid[0] / 10**sizes.decimals, _SOUTH + grid[1] / 10**sizes.decimals
