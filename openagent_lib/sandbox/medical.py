"""The same records and tool graph, in a hospital's words. The tool names are the paper's."""

from openagent_lib.sandbox.poi import ADULT, CALLER, CHILD, CONTACT, DISTANCE, SEARCH
from openagent_lib.sandbox.queries import Phrasebook

# The sandbox's name: the medical name and description.
MEDICAL_TOOLS = {
    SEARCH: ("get_medical_facility_coords", "Locate a clinic: its location (lon,lat) by name."),
    "administrative_division_query": (
        "query_medical_administration",
        "Tell which health district runs the clinic of a name.",
    ),
    "fetch_poi_category": ("fetch_medical_service_type", "Tell a clinic's care category by name."),
    CONTACT: (
        "find_emergency_hotline_at_coords",
        "Tell the emergency hotline (tel) of the clinic at a location.",
    ),
    "reverse_geocoding": (
        "reverse_medical_geocoding",
        "Tell which health district covers a location.",
    ),
    "venue_type_identifier": (
        "identify_clinic_category",
        "Tell the care category of the clinic at a location.",
    ),
    CALLER: ("lookup_facility_by_hotline", "Tell the name of the clinic behind a hotline (tel)."),
    "regional_mapping_by_tel": (
        "query_medical_region_by_tel",
        "Tell which health district a hotline (tel) serves.",
    ),
    "service_catalog_search": (
        "classify_service_by_tel",
        "Tell the care category behind a hotline (tel).",
    ),
    DISTANCE: (
        "calculate_ambulance_route_distance",
        "Tell the ambulance distance in {unit} between two locations (lon,lat); use mode=2.",
    ),
    ADULT: (
        "get_checkup_cost_by_name",
        "Tell a clinic's checkup cost by name, subsidised to {factor} x the original; use mode=1.",
    ),
    CHILD: (
        "get_vaccine_cost_by_name",
        "Tell a clinic's vaccine cost by name, subsidised to {factor} x the original; use mode=1.",
    ),
}

MEDICAL = Phrasebook(
    mentions={
        "name": ("the clinic {}", "the hospital named {}"),
        "tel": ("the clinic with hotline {}", "the hospital whose emergency hotline is {}"),
        "location": ("the clinic at {}", "the medical facility at location {}"),
    },
    nouns={
        "name": ("registered name",),
        "tel": ("emergency hotline", "hotline"),
        "location": ("location",),
        "district": ("health district",),
        "category": ("care category",),
        "adult price": ("checkup",),
        "child price": ("vaccine",),
        "price": ("cost",),
        "original": ("original", "unsubsidised"),
        "discounted": ("subsidised",),
    },
    questions={
        "any": (
            "A patient is asking for the {what} of {it}.",
            "For a referral, I have to note the {what} of {it}.",
            "My doctor sent me to {it}. Could I have its {what}?",
            "The ward nurse needs the {what} of {it}.",
        ),
        "distance": (
            "How far must an ambulance go from {it} to {to}?",
            "We are transferring a patient from {it} to {to}. What is the distance?",
            "Dispatch needs the ambulance distance between {it} and {to}.",
        ),
        "trip": (
            "A patient moves from {it} to {to}. Give the distance, then the {what} on arrival.",
            "For a transfer from {it} to {to}, list the distance and that clinic's {what}.",
        ),
    },
)
