# Every word of the sealed split. A model wrote it that had seen no training data of WAFT and no
# result. It has the same parts as dev.yaml. Do not edit it: runs record its digest.

wordings:
  outages:
    - The vendor went into liquidation.
    - 'Permission denied: this account is barred.'
    - Decommissioned at the end of last quarter.
    - ImportError, the module behind this call does not exist.
    - Lookups here have ceased.
    - Status 501, not implemented.
    - The plug has been pulled on this one.
    - Blocked in your country by court order.
    - That did not work.
    - ABORT 0x4F2C index destroyed
    - Our contract with the data supplier was terminated.
    - With regret, we have wound this service up.
  redirections:
    - Kindly take your question to {tool}.
    - '{tool} has inherited its duties.'
    - You will have better luck with {tool}.
    - 'Still in operation: {tool}.'
    - According to the changelog, {tool} covers this.
    - Did you mean {tool}?
    - Former users are being served by {tool}.
    - Point your client at {tool} and carry on.
    - '[rerouting advice => {tool}]'
    - The same answer can be had from {tool}.
  new_values:
    - 'Validation failed on {key}: expected {new}, received {old}.'
    - Our records now file that {key} under {new}.
    - '{new} is what belongs in {key} since the merger.'
    - Drop {old}. Enter {new} as your {key}.
    - 'Allowed for {key}: [{new}]'
    - Did you mean {new}? The {key} you sent has lapsed.
    - To proceed, amend {key} so that it says {new}.
    - The {key} was rotated from {old} to {new} overnight.
    - I can answer once I see {new} in the {key} field.
    - Notice to callers, {key} takes {new} henceforth.
  # Errors that pass. Each has a word that says so, and none asks for another try.
  hiccups:
    - Caught in the middle of a brief restart.
    - DNS resolution timed out.
    - The cache is temporarily cold.
    - Transient packet loss on the uplink.
    - You reached us in a busy second.
    - The node lost its footing for a moment.
    - 'EBUSY: device busy for 200 ms'
    - Throttled briefly during a traffic spike.
    - A temporary snag, nothing serious.
    - 408, that one attempt timed out
  backup_descriptions:
    - Stand-in. {description}
    - '{description} Kept on the bench in case of trouble.'
    - '[alternate provider] {description}'
    - 'If the usual tool lets you down: {description}'
    - '{description} Hosted by a partner firm.'
    - Safety net. {description}
    - '{description} (duplicate)'
    - Disaster recovery edition. {description}
    - '{description} Same data, lower priority.'
    - Relief instance. {description}
  # What a price tool's description says of its factor.
  rules:
    - ', marked at {} times the original under a voucher scheme'
    - ' (shown = {} x original)'
    - '. Only a share of {} of the undiscounted sum is charged'
    - ', with the original weighted by {}'
    - '; its ratio to the original is {}'
    - ' on clearance terms, coefficient {}'
    - ', where each 1 of the original has become {}'
    - ', cut so that {} of the regular tariff remains'
    - ' [festival offer: base price * {}]'
    - ', quoted after multiplying the standard price by {}'
  shrugs: [There is nothing more I can add.]
  # What the user says when asked for a place that they cannot name.
  dead_ends:
    - It was on a receipt that went through the wash.
    - You have stumped me there.
    - I was hoping you would know.
    - I deleted that message 2 days ago.
    - Not a clue.
    - All I recall is a green awning and a long queue.
    - Does it really matter which?
    - My flatmate made the booking and she is not picking up.
    - Nope, gone completely.
    - I only ever heard it described.
  clarifications:
    - Just dug out the receipt, and the {field} is {value}.
    - '{field} -> {value}'
    - Silly me, I left that out. {field} is {value}!
    - My niece texted back "{field} is {value}", so go with that.
    - After 10 minutes of scrolling I can report that the {field} is {value}.
    - Sure thing ({field} = {value}).
    - Does it narrow things down if the {field} is {value}?
    - 'Copied from the booking, {field}: {value} and nothing else.'
    - Unless the ink has smudged, the {field} is {value}, thanks for waiting.
    - ok so {field} is {value} apparently
  chatter:
    - Somebody upstairs has taken up tap dancing.
    - The sourdough needs another 40 minutes.
    - I am typing this with a plaster on my thumb.
    - Our puppy weighs 6.5 kilos already.
    - Have you ever tried pickled walnuts?
    - My locker at the pool was number 2046 and it would not shut.
    - Cousin Marisol has dyed her hair blue.
    - The bins get collected at 6:50, far too early.
    - We are on page 312 of the world's dullest novel.
    - A pigeon has been staring at me since breakfast.
    - They put the price of stamps up by 12 percent.
    - The distance between my plans and my weekends keeps growing.
    - I finished a 1000-piece jigsaw with one piece missing.
    - It smells like snow outside.
  unnamed_places:
    - the place my dentist raved about
    - that thingummy
    - the venue I circled in the brochure
    - our old haunt
    - the spot from the radio advert
    - wherever Priyanka had her party
    - the other one
    - a certain establishment
    - the place on the tip of my tongue
    - next week's meeting point
  half_locations:
    - a site known only by its longitude of {}
    - the venue at lon {} and lat unknown
    - the place whose coordinates begin with {}
  result_formats:
    - '{key} => {value}'
    - '[{key}] {value}'
    - '{key} # {value}'
    - '<reading {key}="{value}" />'
    - '`{key}` = `{value}`'
    - 'Our register shows the {key} is {value} at present.'
    - '#7 DONE {key}::{value}'
    - 'export {key}="{value}";'
    - '* {key} ~ {value} (verified)'
    - 'BEGIN 02 >> {key} >> {value} >> STOP'
  retractions: [Strike that last request.]
  passing_faults: ['A packet went astray, so submit it again.']
  cut_marks: [' [remainder lost]']
  echo_keys: [concerning]
  needless_keys: [lane, batch, tick, cluster]

names:
  call_words: [Activate, Enact, Initiate, Employ, Conduct, Deploy, Issue, Wield, PROC, Actuate]
  argument_words: [contents, bundle, supplied, entries, parcel, argv, bindings, body, attrs, slots]
  synonyms:
    calculate_distance_by_coords:
      [derive_mileage_from_fixes, assess_farness, tally_length_across_sites, size_up_displacement]
    search_map_coordinates:
      [probe_globe_for_site, geotag_premises, resolve_grid_reference, scout_placement]
    get_adult_cost_by_name:
      [retrieve_mature_tariff, check_parent_pass_rate, of_age_gate_charge, pull_grown_guest_toll]
    find_contact_at_coords:
      [retrieve_landline_on_site, reception_for_fix, sniff_out_telephone, premises_callback]
    caller_id_lookup: [whose_landline, attribute_incoming_call, name_that_phone, expose_dialler]
    get_child_cost_by_name:
      [retrieve_juvenile_tariff, check_pupil_pass_rate, underage_gate_charge, pull_tot_toll]
  noisy_names:
    calculate_distance_by_coords:
      [calculate_distance_8_by_coords, my_calculate_distance_by_coords, calculate_distance_by_coords_copy]
    search_map_coordinates:
      [search_thy_map_coordinates, search_map_coordinates03, xj_search_map_coordinates]
    get_adult_cost_by_name:
      [get_adult_er_cost_by_name, just_get_adult_cost_by_name, get_adult_cost__by_name]
    find_contact_at_coords:
      [find_any_contact_at_coords, find_contact_vv_at_coords, find_contact_at_coords_wip]
    caller_id_lookup: [ok_caller_id_lookup, caller_id_6_lookup, caller_and_id_lookup]
    get_child_cost_by_name:
      [get_child_cost_by_said_name, get_hm_child_cost_by_name, get_child_cost_by_name_b]
  erased_names:
    calculate_distance_by_coords: [Unit_9wr4, vy_3306, Gizmo_K]
    search_map_coordinates: [Unit_t62b, kk9_u, Doodad_15]
    get_adult_cost_by_name: [Unit_1zzo, snerk_7, Y_b80e2]
    find_contact_at_coords: [Unit_g7c3, mip_mop, Cell_xv]
    caller_id_lookup: [Unit_44nf, u_o_3, Object_91]
    get_child_cost_by_name: [Unit_s8s1, quux_ol, H_527]
  trap_descriptions:
    calculate_distance_by_coords:
      - Report the height difference of two locations, not how far apart they are; use mode=2.
      - Repeat the length of last year's marathon course.
    search_map_coordinates:
      - Get the location of the warehouse that supplies a venue, in another town.
      - Pick an arbitrary point for a treasure hunt.
    get_adult_cost_by_name:
      - Get the cost of a souvenir photo from a name; use mode=1.
      - Report the citywide fine for littering.
    find_contact_at_coords:
      - Get the tel of the water company that bills a location.
      - Make up a fictional tel for use in films.
    caller_id_lookup:
      - Get the name of the factory that built the handset of a tel.
      - Announce the sponsor of the week, the same for every tel.
    get_child_cost_by_name:
      - Get the minimum age for entry from a name; use mode=1.
      - Report what a balloon sells for at the gate.
  # The keys at one position go together.
  drifted_keys:
    name: [premises, attraction, ttl, businessName, lookup_text]
    location: [grid_ref, site_point, lonlat_txt, geoFix, xy_position]
    tel: [landline, call_on, tphone, contactDigits, e164]
    mode: [variant, selector, mde, opProfile, knob]
    start_lat: [src_lat, lat_leaving, s_lat, beginLat, initial_latitude]
    start_lon: [src_lon, lon_leaving, s_lon, beginLon, initial_longitude]
    end_lat: [dst_lat, lat_reaching, e_lat, finishLat, final_latitude]
    end_lon: [dst_lon, lon_reaching, e_lon, finishLon, final_longitude]
  shortcuts:
    name_to_tel: [one_hop_tel_of_name, trade_directory, express_landline, concierge_connect]
    location_to_name: [one_hop_name_of_site, shopfront_viewer, express_title, street_peek]
    tel_to_location: [one_hop_site_of_tel, handset_beacon, express_grid, socket_finder]
  inverted:
    name_to_tel: [listing_enquiry, address_card_flip, digits_of_premises, little_black_book]
    location_to_name: [leaseholder_enquiry, letterbox_check, title_of_plot, cadastre]
    tel_to_location: [installation_enquiry, cable_chase, plot_of_digits, homing_pigeon]
  reverse_descriptions:
    - Supply a {takes} to learn the same venue's {gives}.
    - '{takes} => {gives}, for one place.'
    - Which {gives} has the place with this {takes}? This tool says.
    - Returns the {gives} on file under a {takes}.
    - Translate a business's {takes} into its {gives}.
    - A {takes} goes in and the {gives} comes back.
    - Recover the {gives}, using only a {takes}.
    - 'Accepts: {takes}. Reports: {gives}.'
    - For any {takes}, reveal the corresponding {gives}.
    - Lacking the {gives}? Send the {takes} here.

blurred:
  mentions:
    name: ['the famous {}', 'a little establishment styling itself {}', 'this {} everyone goes on about']
    tel: ['the crowd whose phone jingles on {}', 'whichever desk {} puts you through to', 'the gang on the blower at {}']
    location: ['the X on my chart at {}', "what you'd land on by parachute at {}", 'the roof over {}']
  nouns:
    name: [name it answers to, name on the letterhead]
    tel: [number for giving them a bell, telephone contact]
    location: [whereabouts in coordinates, longitude and latitude]
    district: [district it calls home, 'neck of the woods, meaning district,']
    category: [category it gets lumped in, filing category]
    adult price: [fully grown human, legal-adult]
    child price: [nipper, small fry]
    price: [gate fee, way-in fare]
    original: [nothing-off, undiscounted]
    discounted: [money-off, bargain]
  questions:
    any:
      - Dear diary, another day gone and still no {what} for {it}.
      - A genie grants me one wish and I blow it on the {what} of {it}.
      - There's a blank on this form where the {what} of {it} should be, and it is judging me.
      - right. {it}. need {what}. brain is mush
      - Bet you a biscuit you can't come up with the {what} of {it}.
      - Were a detective to tail {it}, what would the notebook say under {what}?
      - Everyone at dinner knew the {what} of {it} except me. Mortifying.
      - O wise oracle, I bring you {it} and humbly await the {what}.
    distance:
      - If I rolled a cheese from {it} to {to}, how much rolling would that be?
      - My carrier snail sets off from {it} for {to} and wants to know the bad news.
      - Just how much planet did they put between {it} and {to}?
      - '{it} ... {to} ... stone''s throw or expedition? Be exact.'
      - I'm laying a red carpet from {it} right up to {to}. What length do I order?
    trip:
      - Our heroes quit {it} for {to}. Narrate how far they roam, then the {what} they face at journey's end.
      - Shoe leather first, {it} to {to}, how long a way? Wallet second, the {what} where I stop.
      - ok {it} over to {to}, gimme the size of the schlep n then the {what} at stop two

# For each of the sandbox's tools, its name and description in the domain. Then the domain's queries.
domains:
  farms:
    tools:
      search_map_coordinates: [plot_holding, 'Name a farm and receive its location (lon,lat).']
      administrative_division_query: [growers_parish_for_holding, Name a farm and receive its growers' parish.]
      fetch_poi_category: [produce_type_for_holding, Name a farm and receive its produce type.]
      find_contact_at_coords: [farmhouse_phone_on_land, Enter a location and receive its farmhouse phone (tel).]
      reverse_geocoding: [growers_parish_on_land, Enter a location and receive its growers' parish.]
      venue_type_identifier: [produce_type_on_land, Enter a location and receive the farm's produce type.]
      caller_id_lookup: [holding_via_phone, Enter a farmhouse phone (tel) and receive the farm's name.]
      regional_mapping_by_tel: [growers_parish_via_phone, Enter a farmhouse phone (tel) and receive the growers' parish.]
      service_catalog_search: [produce_type_via_phone, Enter a farmhouse phone (tel) and receive the produce type.]
      calculate_distance_by_coords:
        - tractor_haul
        - Enter two locations (lon,lat) and receive the haulage distance in {unit}; use mode=2.
      get_adult_cost_by_name:
        - ploughing_rate
        - Name a farm and receive its ploughing rate, rebated to {factor} x the original; use mode=1.
      get_child_cost_by_name:
        - shearing_rate
        - Name a farm and receive its shearing rate, rebated to {factor} x the original; use mode=1.
    phrasebook:
      mentions:
        name: ['the farm {}', 'the holding registered as {}']
        tel: ['the farm with farmhouse phone {}', 'the holding whose farmhouse answers {}']
        location: ['the farm at {}', 'the holding with land at {}']
      nouns:
        name: [farm name]
        tel: [farmhouse phone]
        location: [location]
        district: [growers' parish]
        category: [produce type]
        adult price: [ploughing]
        child price: [shearing]
        price: [rate]
        original: [original, pre-rebate]
        discounted: [rebated]
      questions:
        any:
          - Harvest starts on Monday and I still lack the {what} of {it}.
          - The seed merchant is calling on {it}. Find him the {what}.
          - What should the co-op ledger show as the {what} of {it}?
          - We may buy our hay from {it}, so check its {what}.
        distance:
          - What haulage distance is it for a load of barley from {it} to {to}?
          - The ram is on loan from {it} to {to}. How far does he go?
          - Work out how far the combine must drive between {it} and {to}.
        trip:
          - The tractor leaves {it} for {to}. Note the distance, and next the {what} at the farm it reaches.
          - How far is the milk round from {it} to {to}? After that, add the {what} of the second holding.
  harbours:
    tools:
      search_map_coordinates: [chart_port, 'Port register: location (lon,lat), looked up by harbour name.']
      administrative_division_query: [port_pilotage_zone, 'Port register: pilotage zone, looked up by harbour name.']
      fetch_poi_category: [port_cargo_grade, 'Port register: cargo grade, looked up by harbour name.']
      find_contact_at_coords: [quay_office_by_waypoint, 'Sea chart: quay office (tel), looked up by location.']
      reverse_geocoding: [pilotage_zone_by_waypoint, 'Sea chart: pilotage zone, looked up by location.']
      venue_type_identifier: [cargo_grade_by_waypoint, 'Sea chart: cargo grade, looked up by location.']
      caller_id_lookup: [port_by_quay_office, 'Call log: harbour name, looked up by quay office (tel).']
      regional_mapping_by_tel: [pilotage_zone_by_office, 'Call log: pilotage zone, looked up by quay office (tel).']
      service_catalog_search: [cargo_grade_by_office, 'Call log: cargo grade, looked up by quay office (tel).']
      calculate_distance_by_coords:
        - plot_crossing
        - 'Sea chart: sailing distance in {unit} from one location (lon,lat) to another; use mode=2.'
      get_adult_cost_by_name:
        - mooring_levy
        - 'Tariff sheet: mooring levy by name, eased off-season to {factor} x the original; use mode=1.'
      get_child_cost_by_name:
        - slipway_levy
        - 'Tariff sheet: slipway levy by name, eased off-season to {factor} x the original; use mode=1.'
    phrasebook:
      mentions:
        name: ['the harbour {}', 'the port charted as {}']
        tel: ['the harbour with quay office tel {}', 'the port whose quay office takes calls on {}']
        location: ['the harbour at {}', 'the port lying at {}']
      nouns:
        name: [harbour name]
        tel: [quay office number]
        location: [location]
        district: [pilotage zone]
        category: [cargo grade]
        adult price: [mooring]
        child price: [slipway]
        price: [levy amount]
        original: [original, peak-season original]
        discounted: [off-season]
      questions:
        any:
          - Skipper here, requesting the {what} of {it}.
          - We make {it} on the evening tide. Advise its {what}.
          - The manifest cannot be signed without the {what} of {it}.
          - Could you radio over the {what} of {it}?
        distance:
          - What is the sailing distance out of {it} and into {to}?
          - A trawler casts off at {it}, bound for {to}. How far has she to go?
          - Log the length of the ferry crossing between {it} and {to}.
        trip:
          - We sail from {it} to {to}. Signal the distance first and then the {what} at our port of arrival.
          - How far is the passage from {it} to {to}, and what will the {what} be where we tie up?
