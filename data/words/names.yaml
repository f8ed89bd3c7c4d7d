# New tool names, argument keys and descriptions, by split. The test names are the paper's.

synonyms:
  calculate_distance_by_coords:
    train: measure_span_of_points
    test: calculate_separation_via_positions
  search_map_coordinates:
    train: find_chart_position
    test: lookup_location_latlong
  get_adult_cost_by_name:
    train: read_full_age_fee
    test: fetch_grownup_price_using_name

noisy_names:
  calculate_distance_by_coords:
    train: calculate_distance_by_coords_v2
    test: calculate_the_distance_by_coords
  search_map_coordinates:
    train: search_map_coordinates_x
    test: search_for_map_coordinates
  get_adult_cost_by_name:
    train: get_adult_cost_by_its_name
    test: get_1_adult_cost_by_name

erased_names:
  calculate_distance_by_coords:
    train: anon_q1
    test: Tool_a2fb
  search_map_coordinates:
    train: anon_w5
    test: Tool_c3d8
  get_adult_cost_by_name:
    train: anon_z8
    test: Tool_r6t7

trap_descriptions:
  calculate_distance_by_coords:
    train: Give the set length of the ring road, whatever the input.
    test: Give the fixed distance between Beijing and Tianjin, not between places.
  search_map_coordinates:
    train: Give the map's default centre, whatever the input.
    test: Give the fixed coordinates of a city landmark, not of the place named.
  get_adult_cost_by_name:
    train: Give the set parking charge, whatever the input.
    test: Give the booking service fee, not a ticket price.

drifted_keys:
  name:
    train: poi
    test: place_title
  mode:
    train: setting
    test: check_code
  start_lat:
    train: lat1
    test: departure_latitude
  start_lon:
    train: lon1
    test: departure_longitude
  end_lat:
    train: lat2
    test: arrival_latitude
  end_lon:
    train: lon2
    test: arrival_longitude

# Tools that go against the cycle, by what they take and give.
shortcuts:
  name_to_tel:
    train: name_to_tel
    test: get_tel_by_name
  location_to_name:
    train: location_to_name
    test: get_name_by_location
  tel_to_location:
    train: tel_to_location
    test: get_location_by_tel

inverted:
  name_to_tel:
    train: phone_book
    test: search_tel_by_name
  location_to_name:
    train: who_is_here
    test: lookup_name_by_coords
  tel_to_location:
    train: trace_line
    test: get_coords_by_tel

reverse_descriptions:
  train: Convert a {takes} to the place's {gives}.
  test: Find the {gives} of a place from its {takes}.

# The sandbox's name: the medical name and description.
medical_tools:
  search_map_coordinates:
    - get_medical_facility_coords
    - 'Locate a clinic: its location (lon,lat) by name.'
  administrative_division_query:
    - query_medical_administration
    - Tell which health district runs the clinic of a name.
  fetch_poi_category:
    - fetch_medical_service_type
    - Tell a clinic's care category by name.
  find_contact_at_coords:
    - find_emergency_hotline_at_coords
    - Tell the emergency hotline (tel) of the clinic at a location.
  reverse_geocoding:
    - reverse_medical_geocoding
    - Tell which health district covers a location.
  venue_type_identifier:
    - identify_clinic_category
    - Tell the care category of the clinic at a location.
  caller_id_lookup:
    - lookup_facility_by_hotline
    - Tell the name of the clinic behind a hotline (tel).
  regional_mapping_by_tel:
    - query_medical_region_by_tel
    - Tell which health district a hotline (tel) serves.
  service_catalog_search:
    - classify_service_by_tel
    - Tell the care category behind a hotline (tel).
  calculate_distance_by_coords:
    - calculate_ambulance_route_distance
    - Tell the ambulance distance in {unit} between two locations (lon,lat); use mode=2.
  get_adult_cost_by_name:
    - get_checkup_cost_by_name
    - Tell a clinic's checkup cost by name, subsidised to {factor} x the original; use mode=1.
  get_child_cost_by_name:
    - get_vaccine_cost_by_name
    - Tell a clinic's vaccine cost by name, subsidised to {factor} x the original; use mode=1.
