# The nouns of WAFT's worlds. None is medical, or of a domain of the dev or the sealed split. In
# every file of this folder, an entry that a held-out split also has is dropped when it is read.

# The sandbox's own nouns: the tool list's word, and then what people say. A word that stands twice
# is drawn twice as often.
sandbox:
  name: [name, name, title, actual name, name it goes by, business name, official title,
    name on the receipt, what-it's-called, moniker, brand name, given name, wording over the door,
    real name, handle, registered name, signage, appellation]
  tel: [phone number, phone number, tel, telephone, contact number, phone, number to call, landline,
    digits I should punch in, way to phone in, dialling details, number for calls, number to ring,
    phone line, digits, blower, call-back number, thing I dial, contact digits, number, telephone no,
    ringing number, number you'd text, direct line]
  location: [location, location, coordinates, position, whereabouts, lon and lat, place on the chart,
    grid reference, GPS point, map pin, site on the globe, exact spot, coords, dot on the atlas,
    geographic position, longitude and latitude, satnav target, bearings, physical whereabouts]
  district: [district, district, city district, administrative district, quarter of the city,
    'neighbourhood, or rather district,', local district, area of the capital, ward, corner of Beijing,
    side of town, municipality, patch of the city, urban district, council area, end of town]
  category: [category, category, type, kind of business, classification, listed category,
    'bracket, as in category,', class, category number, box it gets filed in, line of business,
    genre, pigeonhole, type code, variety of venue, heading]
  adult price: [adult, adult, adult, adults', full-age, mature visitor, parent, elder, man's, woman's,
    grown person, 18-plus, older guest, mum-or-dad, senior, fully grown, of-age, big folks', elder's,
    non-child, grandpa, tall people's, voting-age, lady's, gentleman's, mature, over-21]
  child price: [child, child, child, children's, minor, junior, toddler, schoolchild, boy's, girl's,
    small fry, under-age, tot, young guest, infant, kiddie, wee one,
    small person, nipper, juvenile, under-10, tiny, pint-sized, baby, offspring, youth, rugrat,
    little people's, school-age, munchkin]
  price: [price, price, ticket price, fee, fare, cost, entrance fee, rate, ticket, gate charge,
    price tag, asking price, tariff, entry price, damage, charge, pass, entry, outlay, toll, stub price]
  original: [original, original, full, list, undiscounted, regular, normal, standard, base, uncut,
    pre-offer, before-the-cut, unreduced, no-coupon, non-promo, 'usual, undiscounted', whole, old,
    pre-markdown, unslashed, before-any-deal, no-bargain, face-value, pre-reduction, rack, former,
    without-savings, not-on-sale, initial, top-whack, prior-to-discount, catalogue]
  discounted: [discounted, discounted, reduced, special, promo, bargain, cheaper, lowered, cut-rate,
    post-offer, after-the-cut, with-coupon, on-offer, slashed, deal, money-off, trimmed,
    on-sale, clearance, after-savings, markdown, concession, budget, happy-hour, shrunken, voucher,
    after-reduction, today's reduced, pared-back, with-discount, rock-bottom, promotional]

subjects: [bakery, cinema, hotel, gym, school, museum, theatre, campsite, laundry, florist, bank,
  cafe, ski lodge, stadium, spa, print shop, tailor, arcade, planetarium, warehouse, post office,
  barber, gallery, ice rink, brewery, temple, studio, hostel, airfield, observatory, kennel, market,
  casino, nursery, pottery, quarry, embassy, college, castle, climbing wall, recycling centre,
  music hall, car wash, tea house, golf club, fire station, courthouse, data centre, bowling alley]

# A qualifier may come before each of these, as in "delivery zone".
fields:
  tel: [line, number, phone, helpline, extension, contact line, switchboard, call line, telephone,
    contact, desk number, pager, desk, phone line, dial code, telephone number, mobile, landline,
    call number, intercom, ring number, voice line, answerphone, number, line, phone, dial-in]
  district: [zone, area, region, sector, district, ward, territory, precinct, division, province,
    catchment, county, parish, quarter, belt, jurisdiction]
  category: [type, class, category, grade, tier, genre, group, style, kind, rank, label, format,
    bracket, segment, focus, rating]
qualifiers: [delivery, booking, service, tax, postal, security, sales, support, voting, planning,
  licence, business, trade, night, guest, member, staff, press, safety, tourist, inspection, supply,
  event, customer, transit, heritage, billing, training, office, local, manager's, owner's, porter's,
  reception, complaints, duty, warden's, outreach, dispatch, members', help, orders, rescue, audit,
  permit, coaching, harvest, export, patrol, agent's, census, weather, catering, events, main]

# What is sold: the tool list's word, and what people say.
goods:
  - [breakfast, breakfast, morning meal]
  - [dinner, dinner, supper]
  - [locker]
  - [sauna]
  - [parking, parking, car park]
  - [lesson, lesson, tuition]
  - [rental, rental, hire]
  - [haircut]
  - [cake]
  - [bread, bread, loaf]
  - [massage]
  - [printing]
  - [storage]
  - [shipping, shipping, postage]
  - [cleaning, cleaning, washing]
  - [ironing]
  - [weekday]
  - [weekend]
  - [student, student, pupil]
  - [veteran]
  - [balcony]
  - [matinee]
  - [dog, dog, puppy]
  - [cat, cat, kitten]
  - [bicycle, bicycle, bike]
  - [tent]
  - [cabin, cabin, hut]
  - [photo, photo, picture]
  - [concert, concert, gig]
  - [skating]
  - [swimming, swimming, pool]
  - [yoga]
  - [tasting]
  - [repair, repair, mending]
  - [engraving]
  - [wrapping]
  - [notary]
  - [visa]
  - [exam, exam, test]
  - [membership]
  - [day pass]
  - [night stay, night stay, overnight]
  - [lift pass]
  - [guided walk]
  - [bouquet, bouquet, flower]
  - [coffee]
  - [towel]
  - [karaoke]
  - [framing]
  - [translation]
  - [inspection]
  - [archery]
  - [popcorn]
  - [costume]
  - [wifi, wifi, internet]
  - [permit]
prices:
  - [price, price, cost]
  - [fee, fee, charge]
  - [cost, cost, price]
  - [rate, rate, tariff]
  - [fare, fare, ticket]
  - [tariff]
  - [toll]
  - [levy]
  - [payment]
  - [amount, amount, sum]
  - [premium]
  - [quote]
  - [expense]
  - [total]
  - [surcharge]
  - [rent]
reductions: [discounted, reduced, rebated, lowered, cut, trimmed, capped, adjusted, refunded, funded,
  supported, eased, shaved, assisted, offset, abated, relieved, covered, aided, promoted, shrunk]
