"""New tool names, argument keys and descriptions, by split. The test names are the paper's."""

from openagent_lib.sandbox.poi import ADULT, DISTANCE, SEARCH
from openagent_lib.scenario import SPLITS, Split

BySplit = dict[Split, str]


def _pools(train: str, dev: str, test: str) -> BySplit:
    return dict(zip(SPLITS, (train, dev, test), strict=True))


SYNONYMS = {
    DISTANCE: _pools(
        "measure_span_of_points", "compute_gap_from_pins", "calculate_separation_via_positions"
    ),
    SEARCH: _pools("find_chart_position", "seek_place_on_atlas", "lookup_location_latlong"),
    ADULT: _pools("read_full_age_fee", "obtain_major_admission", "fetch_grownup_price_using_name"),
}
NOISY_NAMES = {
    DISTANCE: _pools(
        "calculate_distance_by_coords_v2",
        "do_calculate_distance_by_coords",
        "calculate_the_distance_by_coords",
    ),
    SEARCH: _pools(
        "search_map_coordinates_x", "search_a_map_coordinates", "search_for_map_coordinates"
    ),
    ADULT: _pools(
        "get_adult_cost_by_its_name", "get_adult_9_cost_by_name", "get_1_adult_cost_by_name"
    ),
}
ERASED_NAMES = {
    DISTANCE: _pools("anon_q1", "Item_7kd2", "Tool_a2fb"),
    SEARCH: _pools("anon_w5", "Item_m09x", "Tool_c3d8"),
    ADULT: _pools("anon_z8", "Item_5hhe", "Tool_r6t7"),
}
TRAP_DESCRIPTIONS = {
    DISTANCE: _pools(
        "Give the set length of the ring road, whatever the input.",
        "Give the constant length of the airport line.",
        "Give the fixed distance between Beijing and Tianjin, not between places.",
    ),
    SEARCH: _pools(
        "Give the map's default centre, whatever the input.",
        "Give the constant position of the city hall.",
        "Give the fixed coordinates of a city landmark, not of the place named.",
    ),
    ADULT: _pools(
        "Give the set parking charge, whatever the input.",
        "Give the constant cloakroom charge.",
        "Give the booking service fee, not a ticket price.",
    ),
}
DRIFTED_KEYS = {
    "name": _pools("poi", "venue", "place_title"),
    "mode": _pools("setting", "option", "check_code"),
    "start_lat": _pools("lat1", "lat_a", "departure_latitude"),
    "start_lon": _pools("lon1", "lon_a", "departure_longitude"),
    "end_lat": _pools("lat2", "lat_b", "arrival_latitude"),
    "end_lon": _pools("lon2", "lon_b", "arrival_longitude"),
}

# Tools that go against the cycle, by what they take and give.
SHORTCUTS = {
    ("name", "tel"): _pools("name_to_tel", "direct_tel_for_name", "get_tel_by_name"),
    ("location", "name"): _pools("location_to_name", "direct_name_at", "get_name_by_location"),
    ("tel", "location"): _pools("tel_to_location", "direct_spot_for_tel", "get_location_by_tel"),
}
INVERTED = {
    ("name", "tel"): _pools("phone_book", "dial_list_query", "search_tel_by_name"),
    ("location", "name"): _pools("who_is_here", "occupant_query", "lookup_name_by_coords"),
    ("tel", "location"): _pools("trace_line", "line_origin_query", "get_coords_by_tel"),
}
REVERSE_DESCRIPTIONS = _pools(
    "Convert a {takes} to the place's {gives}.",
    "With a {takes}, obtain the place's {gives}.",
    "Find the {gives} of a place from its {takes}.",
)
