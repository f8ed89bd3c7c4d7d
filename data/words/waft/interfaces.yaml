# How WAFT's tools are named and described.

call_words: [Use, Run, Do, Tool, Execute, Send, Action, Request, Query, Function, Command, Start,
  Try, Issue, Submit, Go, Step, Fetch, Op, Task, Activate, Employ, Consult, Dial, Ping, Hit, Job, CALL,
  RUN, call, API, Method, Order, Act, Move, Play, Post, Emit, Begin, Access, Select, Using, Next,
  Evaluate, Process, Initiate, Work, Handle, Cmd, ToolCall, Push, Spawn, Enact, Deploy, Signal, Route]
argument_words: [params, parameters, input, with, values, kwargs, body, settings, keys, a, using]

name_forms: ['{verb}_{gives}_{link}_{takes}', '{verb}_{gives}_{link}_{takes}', '{verb}_{gives}',
  '{verb}_{gives}', '{takes}_to_{gives}', '{gives}_{noun}', '{verb}_{subject}_{gives}',
  '{takes}_{noun}', '{subject}_{noun}', '{gives}_{link}_{takes}', '{verb}_{noun}',
  '{takes}_{gives}_{noun}']
name_parts:
  verb: [get, find, fetch, read, query, resolve, show, look_up, search, check, list, pull, trace,
    load, derive, tell, give, grab, request, retrieve, report, spot, scan, probe, return, work_out,
    estimate, infer, extract, view, acquire, determine, match, track]
  link: [by, from, for, at, of, with, via, given, using, 'on']
  noun: [registry, index, archive, ledger, directory, scanner, service, portal, finder, mapper,
    resolver, helper, info, data, engine, search, tool, book, table, oracle, checker, wizard, desk,
    reader, api]
name_words:
  name: [name, title, label, identity, owner, venue, poi, business, brand, alias]
  location: [location, coords, position, xy, point, spot, site, geo, lonlat, address, map, place]
  tel: [tel, phone, number, contact, line, telephone, digits, caller, mobile, dial]
  district: [zone, area, region, division, ward]
  category: [type, class, kind, sort, genre]
  distance: [distance, length, range, span, route, km, mileage, trip, travel, way, path, spacing]
  adult price: [cost, fee, fare, rate, ticket, tariff]
  child price: [cost, fee, fare, rate, ticket, tariff]
stray_words: [api, ext, fn, new, my, core, util, svc, v3, v7, '22', '48', std, live, main, op, raw,
  sys, an, this, it, any, all, just, quick, beta, old, x, '5', er, real, each, and, to, xx, pro]
opaque_stems: [fn, op, api, proc, x, cmd, svc, util, job, Act, Unit, Rpc, Mod, F, node, Part, box,
  Func, handler, T, Entry, obj, Call, task, ID, Module]

keys:
  name: [title, label, poi, poi_name, place, place_name, business, who, keyword, siteName, brand,
    shop, called, name_text, target_name, n, spot_name, entity, moniker]
  location: [coords, position, point, xy, lonlat, where, spot, geo, coordinates, loc, site_pos, at,
    mapRef, place_xy, gps, pos_text]
  tel: [phone, number, phone_number, telephone, line, digits, contact, phoneNo, tel_no, caller, num,
    dial, mobile, contact_id, ph]
  any: [q, arg, input, value, key, x, id, text, query, item, param_1, term, subject, v]
  code: [version, level, flag, check, scheme, tier, kind, opt, rev, method, setting, variant, m,
    auth_code, profile, preset, pin, access_level, opCode, style, channel, token, mode_id, verify]
  ends: [[from, to], [src, dst], [first, second], [origin, target], [begin, finish], [p, q],
    [source, dest], [pickup, dropoff], [near, far], [x, z], [initial, final], [leave, reach],
    [this, that], [old, new], [left, right], [out, in], [head, tail], [start, stop]]
  # The longitude's word comes first.
  axes: [[lon, lat], [lon, lat], [lng, lat], [longitude, latitude], [long, lat], [longit, latit]]
  point_forms: ['{end}_{axis}', '{end}_{axis}', '{axis}_{end}', '{end}{Axis}', '{axis}{n}',
    '{axis}_of_{end}', '{end}_point_{axis}']

description_verbs: [Get, Return, Returns, Look up, Fetch, Report, Retrieve, Gives, Provide, Supply,
  Read, State, Display, Identify, Determine, Check, List, Reveal, Query, Pull up, Yields, Print,
  Search for, Find out, Deliver, Resolve, Output, Name, Announce, Bring back]
styles:
  lookup:
    - '{verb} the {gives} from a {takes}'
    - '{verb} the {gives} for a {takes}'
    - '{verb} the {gives} by {takes}'
    - '{verb} the {gives}, using a {takes}'
    - '{verb} a {subject}''s {gives} by {takes}'
    - '{verb} the {gives} of the {subject} with a {takes}'
    - '{verb} the {gives} of a {subject}, given its {takes}'
    - '{verb} which {gives} a {takes} has'
    - '{verb} what {gives} is on file under a {takes}'
    - '{verb} the {gives} linked to some {takes}'
    - '{verb} the {gives} at a {takes}'
    - '{verb} a {gives} via its {takes}'
    - '{verb} the {gives} once the {takes} is known'
    - '{verb} a {subject}: the {gives}, going by {takes}'
    - '{verb} the {gives} corresponding to the {takes} sent'
    - '{verb} the {gives} (input: {takes})'
    - '{verb} the {subject} {gives} out of a {takes}'
    - '{gives} by {takes}'
    - The {gives} of a {subject}, according to its {takes}
    - Which {gives} does a {takes} lead to
    - A {gives} in return for a {takes}
    - Outputs {gives}; expects {takes}
    - Given a {takes}, gives the {gives}
    - Turn a {takes} into its {gives}
    - Map a {takes} to a {gives}
    - Takes a {takes} and returns the {gives}
    - '{takes} to {gives}'
    - '{takes} -> {gives}'
    - For a {subject}'s {takes}, return its {gives}
    - Send a {takes}, receive the {gives}
    - Use a {takes} to learn the {gives}
    - Translate the {takes} of a {subject} into the {gives}
    - 'By {takes}: the {gives}'
    - If you have a {takes}, this finds the {gives}
    - Accepts a {takes}. Responds with a {gives}
    - Enter the {takes} to see the {subject}'s {gives}
    - 'Input {takes}, output {gives}'
    - Go from a {takes} to the {gives}
    - Trade a {takes} for its {gives}
    - Based on a {takes}, pick out the {gives}
    - Reads a {takes} and writes the {gives}
    - A {takes} goes in and the {gives} comes back
    - Requires the {takes}, provides the {gives}
    - Knowing the {takes}, get hold of the {gives}
    - Search on {takes} for a {gives}
    - '{verb}, for any {takes}, the {gives}'
    - '{verb} the {gives} directly, with nothing but a {takes}'
    - '{verb} the {gives} that a {takes} points to'
    - '{verb} the {gives} in one step off a {takes}'
    - '{verb} a {subject}''s {gives} if told its {takes}'
    - The {gives} is what you get for a {takes}
    - '{gives} <- {takes}'
    - 'Returns: {gives}. Argument: {takes}'
    - Finds what {gives} lies behind a {takes}
    - A {subject}'s {gives}, keyed on its {takes}
    - Supply a {takes} and it tells the {gives}
    - Swap a {takes} for a {gives}
    - Converts {takes} into {gives}
    - Wants a {takes}, offers a {gives}
    - Feed in the {takes}; out comes the {gives}
    - Using only the {takes}, recover the {gives}
    - Whoever has the {takes} gets the {gives} here
    - Match a {takes} with its {subject}'s {gives}
  distance:
    - '{verb} the distance between two locations (lon,lat), in {unit}'
    - '{verb} the distance in {unit} of a pair of locations (lon,lat)'
    - '{verb} how far one location (lon,lat) is from another, in {unit}'
    - '{verb} the travel distance ({unit}) from one {subject} location (lon,lat) to a second'
    - '{verb} the courier distance across two locations (lon,lat)'
    - Given two locations (lon,lat), gives their distance in {unit}
    - Distance in {unit}, from two points (lon,lat)
    - Measure the {unit} between two {subject} locations (lon,lat)
    - Two locations (lon,lat) in, the driving distance in {unit} out
    - Compute the route length, in {unit}, for start and end locations (lon,lat)
  rule:
    - ', {reduced} to {factor} x the original'
    - ', {reduced} to {factor} x the original'
    - ', {factor} times the full one'
    - ', {reduced} to {factor} of the original'
    - ' ({factor} x original)'
    - ', at {factor} of the full amount'
    - '. It is {reduced}: original x {factor}'
    - ', after multiplying by {factor}'
    - ', where the share paid is {factor}'
    - ', {reduced} by a factor of {factor}'
    - '; the discount ratio is {factor}'
    - ' with {factor} of the normal sum left to pay'
    - ', currently {factor} x what it was'
    - ' [{reduced}, x{factor}]'
    - '. Members get it for {factor} of the regular figure'
    - ', which a grant brings to {factor} x the original'
    - ' (coefficient {factor} already included)'
    - ', weighted {factor} against the original'
  code: ['; use {}', '; use {}', '; pass {}', '; set {}', ', with {}', '; needs {}', ' ({})',
    '. Send {}', '. Always {}']
  tel_given: ['tel ({phone})', '{phone} (tel)', '{phone} (tel)', tel, tel]
  tel_taken: ['{phone} (tel)', tel, tel]

# What a decoy gives in place of the field that its name promises.
other_jobs:
  any: [star rating, opening hour, wifi password, founding year, staff count, weather, floor area,
    latest review, queue length, logo colour, noise level, tax number]
  price: [parking fee, postage, deposit, tip, handling surcharge, souvenir price, locker rent,
    cancellation penalty, insurance premium, lunch price, yearly revenue, commission, gift card value]
  distance: [bearing, travel time, height difference, fuel use, bus fare, number of traffic lights,
    time zone gap, toll]
  location: [altitude, postcode, head office address, screen pixel, floor plan, photo]
  tel: [fax number, area code, bank account, postcode, taxi rank's number, email]
  name: [manager's surname, street name, carrier, mascot, slogan, landlord]
landmarks: [the main station, our head office, the Great Wall, the north gate, a demo record, the
    old harbour bridge, the town square, Shanghai, the test site, the marathon course, the TV tower]
decoy_forms:
  - '{verb} the {gives} of {landmark}, whatever is sent'
  - '{verb} one set {gives}, the same for every {takes}'
  - '{verb} the {other}, never the {gives}'
  - '{verb} the {other}, not the {gives} of a {subject}'
  - '{verb} the {other} of {landmark}'
  - '{verb} a made-up {gives}, for tests'
  - '{verb} the default {gives}, ignoring the {takes}'
  - '{verb} the unchanging {gives} of {landmark}'
  - '{verb} the average {gives} over the whole city'
  - '{verb} a neighbour''s {gives} rather than the {subject}''s own'
  - '{verb} a placeholder {gives}'
  - '{verb} the standard {other}'
  - Always returns the {gives} of {landmark}
  - No longer gives the {gives}. It now reports the {other}
  - Despite its name, only shows the {other}
  - Delete the {gives} stored for a {takes}
  - Invent a {gives} at random
  - Dummy that replies with an example {gives}
  - Count how often a {takes} was searched for
  - '{verb} the {other} instead of any {gives}'
  - '{verb} a hard-coded {gives} that has nothing to do with the input'
  - '{verb} the closest metro stop''s {gives}, and no {subject}''s'
