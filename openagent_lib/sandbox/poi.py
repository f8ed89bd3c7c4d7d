"""The 12 tools. Their keys form a one-way cycle: name → location → tel → name."""

from collections.abc import Sequence
from functools import partial

from openagent_lib.meaning import Meaning, Slot
from openagent_lib.sandbox.records import distance
from openagent_lib.sandbox.sizes import Sizes
from openagent_lib.sandbox.toolmaking import Row, lookup_tool, measuring_tool
from openagent_lib.scenario import LiveTool, Scenario

DISTANCE = "calculate_distance_by_coords"
SEARCH = "search_map_coordinates"
CONTACT = "find_contact_at_coords"
CALLER = "caller_id_lookup"
ADULT = "get_adult_cost_by_name"
CHILD = "get_child_cost_by_name"

# Name: what it takes and what it gives.
_LOOKUPS = {
    SEARCH: ("name", "location"),
    "administrative_division_query": ("name", "district"),
    "fetch_poi_category": ("name", "category"),
    CONTACT: ("location", "tel"),
    "reverse_geocoding": ("location", "district"),
    "venue_type_identifier": ("location", "category"),
    CALLER: ("tel", "name"),
    "regional_mapping_by_tel": ("tel", "district"),
    "service_catalog_search": ("tel", "category"),
}
_GLOSSED = {"location": "location (lon,lat)", "tel": "tel (phone number)"}
_ENDPOINTS = {
    f"{end}_{axis}": Slot("location", entity, part)
    for entity, end in enumerate(("start", "end"))
    for axis, part in (("lat", 1), ("lon", 0))
}


def poi_tools(rows: Sequence[Row], sizes: Sizes) -> tuple[LiveTool, ...]:
    lookups = [
        lookup_tool(name, f"{_described(takes, gives)}.", lookup_meaning(takes, gives), rows)
        for name, (takes, gives) in _LOOKUPS.items()
    ]
    unit = "km" if sizes.coordinates == "grid" else "metres"
    measure = measuring_tool(
        DISTANCE,
        f"Calculate the distance between two locations (lon,lat), in {unit}; use mode=2.",
        Meaning("distance", "distance", _ENDPOINTS, {"mode": 2}),
        partial(distance, sizes=sizes),
    )
    prices = [
        lookup_tool(
            name,
            f"{_described('name', field)}, discounted to {factor} x the original; use mode=1.",
            Meaning(field, "discounted_price", {"name": Slot("name")}, {"mode": 1}, factor),
            rows,
            echo="query_value",
        )
        for name, field, factor in ((ADULT, "adult price", 0.5), (CHILD, "child price", 0.2))
    ]
    return (*lookups, measure, *prices)


def distance_unit(scenario: Scenario) -> str:
    return "km" if ", in km" in scenario.tool(DISTANCE).tool.description else "metres"


def _described(takes: str, gives: str) -> str:
    # One plain form for all: on the dev split, the small model lost its way among varied ones.
    return f"Get the {_GLOSSED.get(gives, gives)} from a {takes}"


def lookup_meaning(takes: str, gives: str) -> Meaning:
    return Meaning(gives, "adname" if gives == "district" else gives, {takes: Slot(takes)})
