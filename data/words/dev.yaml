# Every word of the dev split, on which methods are tuned. It has the same parts as sealed.yaml, and
# is as varied. wordings.yaml, names.yaml and phrasebooks.yaml say what most pools are for.

wordings:
  outages:
    - This operation has been suspended.
    - The upstream system is gone.
    - Requests are not being accepted.
    - HTTP 410, the resource was withdrawn.
    - Your plan does not include this feature any more.
    - 'Exception in handler: null pointer at line 88.'
    - We could not complete that.
    - Nobody is home at this address.
    - The certificate is invalid, so the link was severed.
    - E7731 storage corrupted
    - An administrator has frozen this route.
    - Apologies, the team behind this has disbanded.
  redirections:
    - Its work is now done by {tool}.
    - Turn to {tool} for the result.
    - All traffic goes to {tool} these days.
    - '{tool} can help you.'
    - Have a go with {tool}.
    - Migration notes point at {tool}.
    - 'Workaround: {tool}.'
    - Why not ask {tool}?
    - Customers are advised to adopt {tool} straight away.
    - (forwarding address {tool})
  new_values:
    - That was the former value; {key}={new} is the current one.
    - Put {new} in {key}, since {old} is obsolete.
    - '{key} should read {new}.'
    - After the upgrade, {new} took over from {old} as the {key}.
    - 'Correction required: {key} -> {new}'
    - Nothing happens unless {key} equals {new}.
    - You gave {old}, but the server wants {new} for {key}.
    - A fresh {key} was issued, namely {new}.
    - Swap the {key} for {new}, then it will go through.
    - Policy update. {new} is the only valid {key}.
  # Errors that pass. Each has a word that says so, and none asks for another try.
  hiccups:
    - A transient fault occurred.
    - The line was busy.
    - Temporary loss of signal.
    - The handshake timed out.
    - Overloaded for a moment.
    - 503, temporarily swamped
    - There was a brief power dip.
    - All workers were busy just then.
    - A momentary lock on the table.
    - Read timed out after 30 s.
  backup_descriptions:
    - Second source. {description}
    - 'For emergencies: {description}'
    - '{description} This is the understudy.'
    - (replica) {description}
    - '{description} Slower, from the other data centre.'
    - Plan B. {description}
    - '{description}'
    - Contingency route. {description}
    - '{description} Meant for when the main one is down.'
    - Failover twin. {description}
  # What a price tool's description says of its factor.
  rules:
    - ', now sold at {} x the original'
    - ', which is the original times {}'
    - ' after a promotion (factor {})'
    - ', scaled by {} this season'
    - '. The figure is {} of the usual amount'
    - ', with a multiplier of {} applied'
    - ' [new rate: {} x list]'
    - ', lately slashed to {} of the original'
    - '; visitors pay a fraction {} of the original'
    - ', equal to original * {}'
  shrugs: [I never wrote that down.]
  # What the user says when asked for a place that they cannot name.
  dead_ends:
    - I never wrote that down.
    - Your guess is as good as mine.
    - Honestly it has slipped my mind.
    - My brother knew but he is away for 3 weeks.
    - Can you not just work it out?
    - That is the whole of what I was given.
    - Pass.
    - It was the nice one with the big windows.
    - I would tell you if I could.
    - Beats me.
  clarifications:
    - Let me see. I believe the {field} is {value}.
    - '{field}: {value}'
    - Ah yes, {field} = {value}, I think.
    - My mistake! The {field} is {value}, according to the leaflet.
    - I checked with 2 colleagues, and the {field} is {value}.
    - Would it help that the {field} is {value}?
    - It says {field} "{value}" on the card.
    - Right, hang on... {field} is {value}
    - Going by my diary, that {field} is {value}. Cheers.
    - All I can offer is a {field} ({value}).
  chatter:
    - The lift in my building is out again.
    - I found 2 odd socks this morning.
    - My tomato plants are finally flowering.
    - There's a good documentary on tonight.
    - The dentist moved my appointment to 4:15.
    - Our wifi password used to be 7788, which was silly.
    - Uncle Bogdan says hello, by the way.
    - The match ended 3-1 and I missed all of it.
    - Did you know that octopuses have three hearts?
    - I was born in 1991, so I remember dial-up.
    - The landlord wants another 150 a month.
    - My phone is at 9 percent, so be quick.
    - How far we have come since the days of paper maps!
    - I keep meaning to call my aunt.
  unnamed_places:
    - the place from before
    - that spot we talked about
    - wherever we went last summer
    - the one on the poster
    - my favourite venue
    - some place or other
    - the what's-it-called
    - the business round the corner
    - the venue in the email
    - Li's recommendation
  half_locations:
    - a point whose lon is {}
    - the spot with first coordinate {}
    - something on the meridian {}
  result_formats:
    - '- {key}: {value}'
    - '{key} -> {value}'
    - '<{key}>{value}</{key}>'
    - '**{key}**: {value}'
    - '({key}; {value})'
    - 'We found that the {key} is {value} today.'
    - '200 OK {key}:{value}'
    - "{key} := '{value}'"
    - '{key} ..... {value}'
    - 'row 1 / {key} / {value} / end'
  retractions: [I take that back.]
  passing_faults: ['The queue was full, so ask again.']
  cut_marks: [' (more)']
  echo_keys: [subject]
  needless_keys: [thread, page, epoch, rack]

names:
  call_words: [Trigger, Launch, Perform, Fire, Apply, Dispatch, Operate, Summon, EXEC, Engage]
  argument_words: [inputs, payload, operands, given, fields, kw, options, data, feed, vars]
  synonyms:
    calculate_distance_by_coords:
      [compute_gap_from_pins, reckon_remoteness, figure_stretch_between_marks, gauge_interval]
    search_map_coordinates:
      [seek_place_on_atlas, pinpoint_establishment, discover_whereabouts, hunt_gps_mark]
    get_adult_cost_by_name:
      [obtain_major_admission, quote_elder_entry, over18_ticket_amount, ask_big_ticket]
    find_contact_at_coords:
      [discover_ring_digits, reach_desk_at_mark, switchboard_for_pin, hunt_dialcode]
    caller_id_lookup: [who_rang, unmask_ringer, identify_subscriber, reveal_line_owner]
    get_child_cost_by_name:
      [obtain_small_admission, quote_youth_entry, under12_ticket_amount, ask_little_ticket]
  noisy_names:
    calculate_distance_by_coords:
      [do_calculate_distance_by_coords, calculate_um_distance_by_coords, calculate_distance_by_coords_tmp]
    search_map_coordinates:
      [search_a_map_coordinates, search_map_zz_coordinates, search__map_coordinates]
    get_adult_cost_by_name:
      [get_adult_9_cost_by_name, please_get_adult_cost_by_name, get_adult_cost_by_name2]
    find_contact_at_coords:
      [find_some_contact_at_coords, find_contact_at_those_coords, qq_find_contact_at_coords]
    caller_id_lookup: [caller_id_lookup_final, caller_3_id_lookup, caller_id_of_lookup]
    get_child_cost_by_name:
      [get_one_child_cost_by_name, get_child_cost_kk_by_name, get_child_cost_by_name_now]
  erased_names:
    calculate_distance_by_coords: [Item_7kd2, zq_0915, Widget_B]
    search_map_coordinates: [Item_m09x, hh4_k, Gadget_77]
    get_adult_cost_by_name: [Item_5hhe, blorp_2, N_3f9c1]
    find_contact_at_coords: [Item_p1v8, wug_wug, Slot_ix]
    caller_id_lookup: [Item_00qz, j_j_6, Thing_42]
    get_child_cost_by_name: [Item_d4d4, frob_ni, E_808]
  trap_descriptions:
    calculate_distance_by_coords:
      - Give the constant length of the airport line.
      - Estimate the taxi fare between two locations; use mode=2.
    search_map_coordinates:
      - Give the constant position of the city hall.
      - Get the nearest bus stop's location, which is not where the venue is.
    get_adult_cost_by_name:
      - Give the constant cloakroom charge.
      - Get the audio guide rental from a name; use mode=1.
    find_contact_at_coords:
      - Get the police number for any location.
      - Legacy stub that always answers with a sample tel.
    caller_id_lookup:
      - Get the network operator that serves a tel.
      - Suggest a random name for a new shop.
    get_child_cost_by_name:
      - Tell what a stroller costs to hire; use mode=1.
      - Count the children who visited a venue yesterday.
  # The keys at one position go together.
  drifted_keys:
    name: [venue, establishment, nm, siteLabel, q_string]
    location: [pin_xy, where_at, loc_str, mapPoint, geo_pair]
    tel: [dial_digits, ring_no, phn, lineNumber, msisdn]
    mode: [option, switch, md, runStyle, magic]
    start_lat: [lat_a, here_lat, lat0, homeLat, latitude_one]
    start_lon: [lon_a, here_lon, lon0, homeLon, longitude_one]
    end_lat: [lat_b, there_lat, lat9, goalLat, latitude_two]
    end_lon: [lon_b, there_lon, lon9, goalLon, longitude_two]
  shortcuts:
    name_to_tel: [direct_tel_for_name, yellow_pages, fast_dial, ring_straight]
    location_to_name: [direct_name_at, signboard_reader, fast_label, tenant_straight]
    tel_to_location: [direct_spot_for_tel, cell_tower_fix, fast_pin, origin_straight]
  inverted:
    name_to_tel: [dial_list_query, operator_assist, number_of_venue, rolodex]
    location_to_name: [occupant_query, doorplate_scan, resident_of_point, gazetteer]
    tel_to_location: [line_origin_query, wire_follow, point_of_number, triangulate]
  reverse_descriptions:
    - With a {takes}, obtain the place's {gives}.
    - 'In: {takes}. Out: {gives}.'
    - Hand it a {takes} and it replies with the {gives}.
    - The {gives} belonging to a given {takes}.
    - Work out a venue's {gives} when you know its {takes}.
    - Exchange a {takes} for the matching {gives}.
    - Produce the {gives} on the basis of a {takes}.
    - Starting from a {takes}, arrive at the {gives}.
    - Dig up the {gives} that goes with a {takes}.
    - Needs a {takes}; yields a {gives}.

blurred:
  mentions:
    name: ['good old {}', 'something going by {}', '{} or whatever it is']
    tel: ['the lot who answer on {}', 'the outfit you buzz at {}', 'the people at phone {}']
    location: ['the dot marked {}', 'the building standing on {}', 'whoever lives at {}']
  nouns:
    name: [proper name, name on the sign]
    tel: [phone digits, number I'd buzz]
    location: [position on a map, precise location]
    district: [district of the city, borough or district]
    category: [sort of category, category label]
    adult price: [over-18, big person]
    child price: [youngster, little one]
    price: [admission, door price]
    original: [before-sale, sticker]
    discounted: [sale, knocked-down]
  questions:
    any:
      - Is it too much to hope for the {what} of {it}?
      - So, {it}... {what}, eh?
      - I'd sell my left shoe to learn the {what} of {it}.
      - Rumour has it that {it} has a {what}. Spill.
      - You wouldn't happen to have the {what} of {it} lying around?
      - My life is incomplete without the {what} of {it}.
      - Quiz night, round two, and it's {it}. The {what}. Any takers?
      - Not to be a pest, but the {what} of {it} keeps me up at night.
    distance:
      - Is it too much to hope that {it} is near {to}? Put a figure on it.
      - A crow leaves {it} for {to}. How tired does it get, in numbers?
      - Would my bike survive the ride from {it} to {to}?
      - '{it}, then {to}. Worlds apart or next door?'
      - Picture a string pulled tight from {it} to {to}. Its length?
    trip:
      - So, {it} to {to}... the length of it, eh? And the {what} at that end?
      - Suppose I flee {it} for {to}. How long is my escape, and what about the {what} on getting there?
      - First the slog between {it} and {to}, then hit me with the {what} over there.

# For each of the sandbox's tools, its name and description in the domain. Then the domain's queries.
domains:
  zoos:
    tools:
      search_map_coordinates: [locate_animal_park, 'Show where a zoo lies (location, lon,lat), given its name.']
      administrative_division_query: [wildlife_authority, Show the wildlife region of a zoo by name.]
      fetch_poi_category: [habitat_by_name, Show the habitat class of a zoo by name.]
      find_contact_at_coords: [keeper_line_at, Show the keeper's line (tel) for the zoo at a location.]
      reverse_geocoding: [wildlife_region_at, Show the wildlife region around a location.]
      venue_type_identifier: [habitat_at, Show the habitat class of the zoo at a location.]
      caller_id_lookup: [zoo_behind_line, Show the name of the zoo that has a keeper's line (tel).]
      regional_mapping_by_tel: [wildlife_region_of_line, Show the wildlife region for a keeper's line (tel).]
      service_catalog_search: [habitat_of_line, Show the habitat class for a keeper's line (tel).]
      calculate_distance_by_coords:
        - animal_transport_length
        - Show the transport distance in {unit} for two locations (lon,lat); use mode=2.
      get_adult_cost_by_name:
        - safari_tour_charge
        - Show a zoo's safari charge by name, sponsored down to {factor} x the original; use mode=1.
      get_child_cost_by_name:
        - feeding_session_charge
        - Show a zoo's feeding charge by name, sponsored down to {factor} x the original; use mode=1.
    phrasebook:
      mentions:
        name: ['the zoo {}', 'the animal park known as {}']
        tel: ["the zoo with keeper's line {}", 'the animal park reachable on {}']
        location: ['the zoo at {}', 'the animal park sited at {}']
      nouns:
        name: [name]
        tel: [keeper's line]
        location: [location]
        district: [wildlife region]
        category: [habitat class]
        adult price: [safari]
        child price: [feeding]
        price: [charge]
        original: [original, unsponsored]
        discounted: [sponsored]
      questions:
        any:
          - Our vet wants to know the {what} of {it}.
          - Before the pandas arrive, confirm the {what} of {it}.
          - The breeding programme lists {it}. What is its {what}?
        distance:
          - How far will the giraffe travel from {it} to {to}?
          - We are moving two otters from {it} to {to}. What's the transport distance?
        trip:
          - A class goes from {it} to {to}. State the distance, then the {what} at the second zoo.
  garages:
    tools:
      search_map_coordinates: [workshop_position, 'From a workshop''s name, its location (lon,lat).']
      administrative_division_query: [towing_area_by_name, 'From a workshop''s name, its towing area.']
      fetch_poi_category: [repair_speciality, 'From a workshop''s name, its speciality.']
      find_contact_at_coords: [breakdown_number_at, 'From a location, the breakdown number (tel).']
      reverse_geocoding: [towing_area_at, 'From a location, the towing area.']
      venue_type_identifier: [speciality_at, 'From a location, the speciality of the workshop.']
      caller_id_lookup: [workshop_of_number, 'From a breakdown number (tel), the workshop''s name.']
      regional_mapping_by_tel: [towing_area_of_number, 'From a breakdown number (tel), the towing area.']
      service_catalog_search: [speciality_of_number, 'From a breakdown number (tel), the speciality.']
      calculate_distance_by_coords:
        - tow_length
        - From two locations (lon,lat), the towing distance in {unit}; use mode=2.
      get_adult_cost_by_name:
        - tyre_change_bill
        - From a name, the tyre bill, which insurance lowers to {factor} x the original; use mode=1.
      get_child_cost_by_name:
        - oil_change_bill
        - From a name, the oil bill, which insurance lowers to {factor} x the original; use mode=1.
    phrasebook:
      mentions:
        name: ['the workshop {}', 'the garage trading as {}']
        tel: ['the workshop with breakdown number {}', 'the garage on {}']
        location: ['the workshop at {}', 'the garage parked at {}']
      nouns:
        name: [trading name]
        tel: [breakdown number]
        location: [location]
        district: [towing area]
        category: [speciality]
        adult price: [tyre]
        child price: [oil]
        price: [bill]
        original: [original, uninsured]
        discounted: [insured]
      questions:
        any:
          - My van is making a noise. What's the {what} of {it}?
          - For the claim form, fill in the {what} of {it}.
          - The mechanic mentioned {it}, so I'd like its {what}.
        distance:
          - How long is the tow from {it} to {to}?
          - The wreck has to go from {it} to {to}. Towing distance?
        trip:
          - Tow me from {it} to {to}. I want the distance and then the {what} where I end up.
  libraries:
    tools:
      search_map_coordinates: [branch_on_map, 'Consult a library''s location (lon,lat) through its name.']
      administrative_division_query: [lending_circuit_of, Consult a library's lending circuit through its name.]
      fetch_poi_category: [collection_theme_of, Consult a library's collection theme through its name.]
      find_contact_at_coords: [enquiry_desk_at, Consult the enquiry desk (tel) through a location.]
      reverse_geocoding: [lending_circuit_at, Consult the lending circuit through a location.]
      venue_type_identifier: [collection_theme_at, Consult the collection theme through a location.]
      caller_id_lookup: [branch_of_desk, Consult a library's name through its enquiry desk (tel).]
      regional_mapping_by_tel: [lending_circuit_of_desk, Consult the lending circuit through a tel.]
      service_catalog_search: [collection_theme_of_desk, Consult the collection theme through a tel.]
      calculate_distance_by_coords:
        - bookmobile_run
        - Consult the distance in {unit} that separates two locations (lon,lat); use mode=2.
      get_adult_cost_by_name:
        - scanning_dues
        - Consult the scanning dues through a name, waived down to {factor} x the original; use mode=1.
      get_child_cost_by_name:
        - binding_dues
        - Consult the binding dues through a name, waived down to {factor} x the original; use mode=1.
    phrasebook:
      mentions:
        name: ['the {} library', 'the branch titled {}']
        tel: ['the library whose enquiry desk is {}', 'the branch with desk tel {}']
        location: ['the library at {}', 'the branch housed at {}']
      nouns:
        name: [branch name]
        tel: [enquiry desk number]
        location: [location]
        district: [lending circuit]
        category: [collection theme]
        adult price: [scanning]
        child price: [binding]
        price: [due]
        original: [original, unwaived]
        discounted: [partly waived]
      questions:
        any:
          - A borrower enquires after the {what} of {it}.
          - For the catalogue, record the {what} of {it}.
          - My reading group meets at {it}. Which {what} does it have?
        distance:
          - What distance does the bookmobile cover from {it} to {to}?
          - An overdue atlas goes from {it} back to {to}. How far?
        trip:
          - I'm carrying books from {it} to {to}. The distance please, followed by the {what} at the latter.
