# Ways to put a query. The paper has an LLM write these; we use templates. `any` fits every field of
# one place. Pools are drawn from by position, so any change makes another sandbox.

everyday:
  mentions:
    name: ['{}', '{}', 'the place called {}', 'the venue named {}']
    tel:
      - the place with phone number {}
      - the venue with tel {}
      - the place whose phone is {}
      - the business on tel {}
    location:
      - the place at {}
      - the venue at location {}
      - the spot with coordinates {}
      - the place located at {}
  nouns:
    name: [name]
    tel: [phone number, tel, telephone number]
    location: [location, location, map location]
    district: [district]
    category: [category]
    adult price: [adult]
    child price: [child]
    price: [price, price, ticket price]
    original: [original, original, full]
    discounted: [discounted, discounted, reduced]
  questions:
    any:
      - What's the {what} of {it}?
      - Can you tell me the {what} of {it}?
      - I need the {what} for {it}.
      - Please look up the {what} of {it}.
      - Hi, could you find the {what} for {it}? Thanks!
      - 'About {it}: do you have the {what}?'
      - looking for the {what} of {it}
    name:
      - What is {it} called?
      - I forgot the name of {it}. What was it?
    tel:
      - What number do I phone to reach {it}?
      - I want to call {it}. Got its {what}?
    location:
      - Where is {it}? Send me its {what}.
      - What are the coordinates of {it}?
    district:
      - Which district is {it} in?
      - In what district will I find {it}?
    category:
      - What category does {it} fall under?
      - Which category is {it} listed in?
    price:
      - We're visiting {it} tomorrow. Can you check the {what}?
      - Before I book {it}, tell me the {what}.
      - How much should I expect for the {what} at {it}?
    distance:
      - How far is it from {it} to {to}?
      - What's the distance between {it} and {to}?
      - I'm at {it} and heading to {to}. What distance is that?
      - distance from {it} to {to} please
      - Can you calculate the distance from {it} to {to}?
      - How far apart are {it} and {to}?
      - I need to get from {it} to {to}. How far is that?
    trip:
      - How far is it from {it} to {to}, and what are the {what} there?
      - We're going from {it} to {to}. Tell me the distance, then the {what} where we arrive.
      - I need the distance from {it} to {to}, plus the {what} at the second place.
      - 'Planning a day out from {it} to {to}: distance first, then the destination''s {what}.'

# By split. What one leaves out is as in `everyday`.
blurred:
  train:
    questions:
      any:
        - yo, {it}, {what}, go
        - If only somebody knew the {what} of {it}.
      distance:
        - yo, {it} to {to}, long way or what
      trip:
        - 'yo, {it} to {to}: how long a way, and the {what} at the end'
  test:
    mentions:
      name: ['that {} place', 'this joint they call {}']
      tel:
        - whoever picks up when you ring {}
        - the folks you get by dialling {}
      location:
        - whatever's sitting at {} on the map
        - that thing pinned at {}
    nouns:
      name: [name over the door, name people know it by]
      tel: [number to ring, digits to dial]
      location: [exact spot on the map, map coordinates]
      district:
        - part of town, district-wise,
        - home district
      category:
        - official pigeonhole, the category,
        - category code
      adult price: [grown-up]
      child price: [kid]
      price: [ticket cost, entry charge]
      original: [pre-discount, 'no-deal, original']
      discounted: [after-discount, marked-down]
    questions:
      any:
        - Ugh, drawing a total blank on the {what} for {it}. Help a friend out?
        - Surely someone as clever as you knows the {what} for {it}, no?
        - It would make my day if the {what} for {it} just turned up in this chat.
        - Why does nobody ever write down the {what} for {it}?
        - hey so um, {it}, right? kinda wondering about the {what} lol
      distance:
        - Am I mad to think I could walk from {it} to {to}? What sort of hike is that?
        - My legs would love to know what they're in for between {it} and {to}.
        - so like, {it} over to {to}, how much ground are we talking
        - Who could say how much of the map lies between {it} and {to}?
      trip:
        - Say we trek from {it} to {to}. How much ground is that, and then what's the damage
          in {what} once we get in?
        - Wouldn't it be nice to know the length of the haul from {it} to {to}, and after that
          the {what} waiting at the far end?

medical:
  mentions:
    name: ['the clinic {}', 'the hospital named {}']
    tel:
      - the clinic with hotline {}
      - the hospital whose emergency hotline is {}
    location:
      - the clinic at {}
      - the medical facility at location {}
  nouns:
    name: [registered name]
    tel: [emergency hotline, hotline]
    location: [location]
    district: [health district]
    category: [care category]
    adult price: [checkup]
    child price: [vaccine]
    price: [cost]
    original: [original, unsubsidised]
    discounted: [subsidised]
  questions:
    any:
      - A patient is asking for the {what} of {it}.
      - For a referral, I have to note the {what} of {it}.
      - My doctor sent me to {it}. Could I have its {what}?
      - The ward nurse needs the {what} of {it}.
    distance:
      - How far must an ambulance go from {it} to {to}?
      - We are transferring a patient from {it} to {to}. What is the distance?
      - Dispatch needs the ambulance distance between {it} and {to}.
    trip:
      - A patient moves from {it} to {to}. Give the distance, then the {what} on arrival.
      - For a transfer from {it} to {to}, list the distance and that clinic's {what}.
