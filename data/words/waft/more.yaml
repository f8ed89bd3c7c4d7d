# What `more_words` adds to nouns.yaml and queries.yaml, under the same keys as there.

nouns:
  sandbox:
    name: [trade name, shop name, name in the register, name out front, designation, formal name,
      name on the menu, name it trades under, listed name, name on the awning, label, alias,
      name in lights, exact name, name on the lease, identity, name printed on its bags]
    tel: [telephone digits, number for bookings, phone no., number on the card, dial-up number,
      telephone contact, number to phone, number that reaches it, cell number, calling number,
      public number, front desk number, line to call, numerals to dial, phone details, tel. no.]
    location: [map position, co-ordinates, point on the grid, geolocation, lon/lat, GPS fix,
      spot on the chart, exact position, map reference, pin on the plan, geo coordinates,
      place on the globe, two coordinates, location pin, position on earth, navigation point]
    district: [district name, governing district, urban ward, sector of the city, postal district,
      bit of the city, surrounding district, region of town, precinct, district on its papers,
      local authority, stretch of town, official district, 'zone, meaning district,', suburb]
    category: [business category, kind of place, type of venue, category tag, class of business,
      grouping, sector code, listing type, trade category, family of venues, classification code,
      'flavour, category-wise,', sort, breed of business, index category, official type]
    adult price: [grown-ups', adult-sized, full-grown, over-sixteen, parental, father's, mother's,
      big people's, older person's, adult visitor, of-legal-age, grandma, elderly, working-age,
      uncle's, non-minor, over-20, large person, full adult, older folks', mum's, dad's, age 30]
    child price: [kids', under-16, little kid, young person's, small child, schoolkid, pupil's,
      son's, daughter's, tyke, young visitor, under-eighteen, preschooler, teen, half-pint, nephew's,
      young ones', tiny tot, kiddo, age 7, grandchild's, sprog, small folks', not-yet-adult]
    price: [entrance, cover charge, ticket fee, gate price, visitor fee, entry cost,
      box office price, turnstile fee, ticket rate, sum, going rate, day ticket]
    original: [pre-sale, before-discount, full-fare, non-discounted, unrebated, ordinary, everyday full,
      no-discount, without-the-offer, pre-promo, un-marked-down, headline, gross, starting, listed full,
      before-reductions, retail, untouched, off-promotion, no-voucher, earlier, previous, raw, unlowered,
      pre-cut, nothing-off, before-the-deal, recommended retail, offer-free, discount-free, true full]
    discounted: [post-discount, after-the-deal, cut-price, offer, rebated, discount, net, dropped,
      sale-time, with-the-offer, price-drop, coupon, low, saver, already reduced, post-sale, cheap,
      half-off, after-rebate, promo-code, brought-down, new lower, flash-sale, special-offer, final]
  # Most are no synonym of the field, so only the tool list can tell what they mean.
  fields:
    tel: [call centre, dial, phone link, voicemail, night bell, handset, radio,
      operator, front desk, counter, call point, answering service, direct dial, fax, cell, channel]
    district: [patch, beat, round, basin, corridor, canton, commune, neighbourhood, locality, domain,
      range, grid square, block, quadrant, borough, shire, constituency, realm, cluster, network,
      league, chapter, route, ring, reach, turf, hub, board, council, command, federation, valley]
    category: [niche, strand, flavour, calibre, profile, model, series, stream, discipline, trade,
      standing, status, level, band, variety, family, line of work, concept, mode, purpose, emphasis,
      craft, branch of work, forte, scheme, programme, code, badge, standard, cuisine, subject, make]
  qualifiers: [shipping, fishing, hiking, rental, parking, boarding, dining, sailing, farming, racing,
    printing, touring, cleaning, heating, water, power, fire, police, school, forest, river, coastal,
    market, festival, sports, music, film, garden, mail, freight, weekend, winter, visitor, hiring,
    ticket, kitchen, stage, field, guild, union, club, crew, captain's, pilot's, driver's, chef's,
    agency, surveying, mining, grazing, broadcast, recycling, lost property, front, back office, info]
  goods: [[lunch], [brunch], [ferry], [shuttle], [canoe], [kayak], [pony], [sledge], [helmet],
    [umbrella], [blanket], [pillow], [shower], [shave], [manicure], [polish], [paint], [key], [stamp],
    [poster], [map], [candle], [cheese], [soup], [pizza], [juice], [tea], [wine], [chess], [tennis],
    [darts], [piano], [dance], [lecture], [seminar], [desk], [sofa], [crate], [pallet], [trailer],
    [firewood], [compost], [seed], [saddle], [rope], [battery], [charging], [welding], [sewing],
    [dyeing], [grooming], [weighing], [sharpening], [delivery], [pickup], [setup], [late checkout],
    [early bird], [front row], [window seat], [group], [family], [solo], [overnight], [hourly]]
  prices: [[charge], [tab], [invoice], [subscription], [contribution], [duty], [deposit], [outlay],
    [sum], [price tag], [donation], [commission], [spend], [figure]]
  reductions: [halved, slashed, marked, dropped, softened, pared, credited, granted, backed, financed,
    underwritten, comped, bundled, negotiated, cheapened, clipped, scaled, subvented, reimbursed,
    compensated, lightened, moderated, deducted, docked, endowed, matched, sweetened, couponed]

# A mention is a head and then one of its field's links.
heads: ['the {subject}', 'the {subject}', 'the {subject}', 'that {subject}', 'a {subject}',
  'some {subject}', 'this little {subject}', 'our partner {subject}', the site, the premises, the unit,
  the shop, the company, the centre, that old building, the operator, a business, the bunch, the gang,
  the hangout, the address, the team, the depot, the attraction, the institution, the thing, the hall]
links:
  name: ['called {}', 'named {}', 'dubbed {}', 'entitled {}', 'labelled {}', 'registered as {}',
    'that answers to {}', 'signed {}', 'branded {}', 'we know as {}', 'operating as {}', '({})',
    'under the name {}', 'bearing the name {}', 'whose sign reads {}', 'people refer to as {}',
    'on record as {}', 'advertised as {}', 'nicknamed {}', 'that calls itself {}', 'spelt {}', '{}']
  tel: ['with {phone} {}', 'whose {phone} is {}', 'whose {phone} reads {}', 'on {phone} {}',
    'with the {phone} number {}', 'that has {} as its {phone}', '({phone} {})', 'answering at {}',
    'you can ring on {}', 'available on {}', 'that rang from {}', 'I phoned at {}', 'with tel. {}',
    'who take bookings on {}', 'to be called on {}', 'behind the number {}', 'dialled as {}',
    'whose phone rings on {}', 'that gave me the number {}', 'one gets through to on {}', 'on {}']
  location: ['at {}', 'located at {}', 'based at {}', 'found at {}', 'built on {}', 'lying at {}',
    'positioned at {}', 'mapped at {}', 'with coordinates {}', 'whose position is {}', 'around {}',
    'at grid point {}', 'plotted on {}', 'tucked away at {}', 'moored at {}', 'set up at {}',
    'the satnav puts at {}', 'flagged at {}', 'on the spot {}', 'out at {}', 'stationed at {}']
  nothing: [we discussed, from last week, you suggested, in the brochure, I mentioned, next door,
    with the long queue, my cousin runs, on the hill, we both like, from the other day, I mean,
    that was on TV, by the river, whose number I forget, with the funny name, in question, '']
# Mentions that have no head.
mentions:
  name: ['{}', '{}', 'poor {}', 'lovely {}', 'our friends {}', 'that blasted {}', 'the {} branch',
    'trusty {}', 'the great {}', 'little old {}', 'the {} {subject}', 'the {} site', 'mighty {}',
    'the well-known {}', '{}, the {subject},', 'a so-and-so named {}', 'the one and only {}']
  nothing: [the thingamajig, whatchamacallit, the you-know-what, the what-do-you-call-it, what's-its-name,
    the such-and-such, the doodah, Wang's suggestion, Maria's favourite, Sam's idea, Grandpa's haunt,
    Chen's usual, Dr Okafor's tip, the boss's choice, the wotsit, our go-to, the must-see, Plan A]

# A word of `made_up_nouns` is one of each of these, in order.
word_parts:
  onset: [b, bl, br, c, ch, cl, cr, d, dr, f, fl, fr, g, gl, gr, h, j, l, m, p, pl, pr, qu, r, s, sc,
    sh, sk, sl, sn, sp, st, str, sw, t, th, tr, v, w, wh]
  vowel: [a, e, i, o, u, a, e, i, o, u, ai, ea, ee, oa, oo, ou]
  coda: [b, ck, d, ff, g, l, ll, m, mb, mp, nd, ng, nk, nt, p, rb, rd, rm, rn, rt, sk, ss, st, v, x]
  ending: ['', '', '', '', age, al, ance, ary, ed, el, er, ery, et, ing, ion, ist, le, ment, ock, ure, y]
