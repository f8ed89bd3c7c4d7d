# How the users of WAFT's worlds speak.

mentions:
  name: ['{}', '{}', 'the {subject} called {}', 'the {subject} named {}', 'the {} {subject}',
    'a {subject} by the name of {}', '{} (a {subject})', 'our beloved {}', 'the famous {}',
    'some {subject}, {} I think', 'the so-called {}', '"{}"', 'my local, {},', 'the {subject} {}',
    'this {} outfit', 'the one signposted {}', 'a certain {}', 'the establishment listed as {}',
    'dear little {}', 'what the locals know as {}', '{} of all places', 'the new {} premises',
    'the house of {}', 'a dump labelled {}', '{} over yonder', 'that joint {} everyone likes',
    'the {subject} they call {} round here', '{} itself', 'the {subject} styled {} on its flyers',
    'this so-so {subject}, {},', 'the {} people', 'a haunt of mine, {} by name,', '{} again',
    'the {subject} with {} above the door', 'whatever {} is', 'the {subject} christened {}']
  tel: ['the {subject} with {phone} {}', 'the {subject} whose {phone} is {}', '{phone} {}',
    'tel {}', 'the {subject} on {}', 'the owner of number {}', 'those who take calls on {}',
    'the {subject} that phoned me from {}', 'the {} number', 'anyone at the other end of {}',
    'the {subject} (tel {})', 'the firm I reach by keying in {}', 'the caller {}',
    'the guys behind {}', 'wherever {} rings', 'the {subject} listed under {}',
    'the crew you call at {}', 'a {subject} with {} on its card', 'the folk who pick up {}',
    'the {subject} I get if I dial {}', 'the missed call from {}', 'the {subject} on line {}',
    'the {subject} that texts from {}', 'the voice on {}', 'the {subject} contactable via {}',
    'the desk I tinkle on {}', 'the holder of the digits {}', 'the {subject} ringing as {}']
  location: ['the {subject} at {}', 'the {subject} at location {}', 'coordinates {}', '{}',
    'the {subject} over at {}', 'the point {}', 'the {subject} ({})', 'what stands at {}',
    'the plot mapped to {}', 'the {subject} my GPS shows at {}', 'the {} corner',
    'anything found on {} of the chart', 'the address behind {}', 'the blob near enough on {}',
    'the {subject} occupying {}', 'that roof under the cross at {} there', 'the speck at {}',
    'the {subject} pinned to {}', 'the patch of earth at {}', 'the {subject} perched on {}',
    'whatever occupies {}', 'the {subject} situated {} by the grid', 'the neighbours at {}']
  # These name no place.
  nothing: [the usual place, you know where, 'that {subject}', 'my {subject}', this one, it, there,
    'the {subject} I told you about', 'the {subject}', 'a {subject}', 'the other {subject}',
    somewhere nice, the same one as yesterday, 'the {subject} on the news', our meeting point,
    'the {subject} near my flat', the thingy, 'the {subject} whose name escapes me', home,
    'the {subject} with the red door', where my boss goes, 'Anna''s {subject}', the big one,
    'the {subject} from the advert', the destination, the venue, the spot I like,
    'the {subject} whose {phone} I lost', the one everybody raves about, that other business,
    wherever it was, the aforementioned site, 'whichever {subject} you said', the so-and-so,
    the office, 'the {subject} down the road', the first on my list, Tom's pick]
  half: ['somewhere along lon {}', 'the {subject} at lon {}', 'the {subject} with x = {}',
    'a spot {} east', 'the {subject} whose coordinates begin with {}', 'longitude {} or so',
    'the site at {} and something', 'the {subject} with an easting of {}',
    'the point with only {} legible', 'anywhere on the line of longitude {}']

questions:
  one_place:
    - Give me the {what} of {it}.
    - What {what} does {it} have?
    - '{what} for {it}?'
    - I'm after the {what} of {it}.
    - For {it}, find the {what}.
    - Which {what} goes with {it}?
    - I have {it}. What's its {what}?
    - Take {it} and tell me its {what}.
    - pls check {what} on {it}
    - My boss wants the {what} for {it}. What is it?
    - If only somebody knew the {what} of {it}.
    - yo, {it}, {what}, go
    - Nobody will tell me the {what} of {it}, and I am sick of asking.
    - I bet you can't come up with the {what} for {it}.
    - Legend speaks of {it}, yet says nothing of its {what}.
    - The {what}, my friend. For {it}. That is all I ask.
    - Imagine knowing the {what} of {it}. Just imagine.
    - Does {it} even have a {what}? Prove it.
    - There's a blank on this form where the {what} of {it} should go.
    - We had an argument at dinner about the {what} of {it}. Settle it.
    - A little bird told me you might know the {what} at {it}.
    - What on earth could the {what} of {it} be?
    - Been staring at {it} all day and still no clue about the {what}.
    - One thing stands between me and happiness, and it's the {what} of {it}.
    - Regarding {it}, the {what} remains a mystery to me.
    - Be a dear and dig out the {what} for {it}.
    - Who do I have to bribe to get the {what} of {it}?
    - 'Topic: {it}. Missing detail: {what}.'
    - My notes on {it} stop right before the {what}.
    - I suppose the {what} of {it} is a state secret?
    - If you were me, wouldn't you want the {what} for {it}?
    - Oh, how I long for the {what} of {it}!
    - The auditors are chasing us for the {what} of {it}.
    - A customer rang about {it} and wondered about the {what}.
    - Kindly advise as to the {what} pertaining to {it}.
    - Thinking of popping by {it} later, though the {what} would be good to have first.
    - Can't for the life of me recall the {what} at {it}.
    - '{it} - {what} - anyone?'
    - Enlighten me as to {it} and its {what}.
    - It's embarrassing that I don't know the {what} of {it}.
    - How hard can it be to find the {what} for {it}?
    - The last clue in my crossword is the {what} of {it}.
    - I'm writing a report on {it}, so put down the {what}.
    - gimme {what} re {it} thx
    - Any chance of the {what} for {it} before I grow old?
    - Someone mentioned {it}. Naturally my first thought was the {what}.
    - Work your magic on {it} and out pops the {what}, I hope.
    - The {what} of {it} has gone clean out of my head.
    - Our new colleague was sent to {it} without being told the {what}.
    - What's the story with {it}, {what}-wise?
    - I'd be ever so grateful for the {what} belonging to {it}.
    - Let's say I cared about {it}. What {what} would I be looking at?
    - Three guesses what I want from {it}. Yes, the {what}.
    - No sleep until I have the {what} for {it}.
    - Shame about {it}, never advertising its {what}.
    - For the tender we must quote the {what} of {it}.
    - Name the {what} of {it}, and name it fast.
    - I've phoned all over the district about {it}. Just the {what}, please.
    - At any price, get me the {what} of {it}.
    - So far I have {it}, and lack the {what}.
    - What kind of person doesn't know the {what} of {it}? Me.
    - Where would I find the {what} of {it}?
    - Call me nosy, but {it} must have some {what}.
    - The kids keep asking about {it} and its {what}.
    - A number of us are curious about {it}, chiefly the {what}.
    - '{it} is all very well, but the {what}?'
    - The {what} is what I'm missing, and {it} is where it belongs.
    - Were one to enquire of {it}, what {what} might one be told?
    - Picture {it}. Now picture its {what}. Now tell me.
    - I had a dream about {it}, and woke before I got to the {what}.
    - Hand over the {what} of {it} and nobody gets hurt.
    - It's the {what} that bugs me about {it}.
  two_places:
    - Give me the distance between {it} and {to}.
    - From {it} to {to}, what distance do you get?
    - yo, {it} to {to}, long way or what
    - How many kilometres separate {it} from {to}?
    - Could I jog from {it} to {to}, or would it kill me?
    - I wonder how much road there is between {it} and {to}.
    - Start at {it}, finish at {to}. What does the odometer say?
    - Is {it} a stone's throw from {to}, or more of an expedition?
    - The driver wants to know the mileage from {it} to {to}.
    - If I rolled a ball from {it} to {to}, how long would it have to roll?
    - 'Measure this for me: {it} to {to}.'
    - What's the gap between {it} and {to}?
    - My shoes are worn out, and I still have to get from {it} to {to}. How bad is it?
    - Leaving {it}, bound for {to}. Tell me the worst.
    - Just how close is {it} to {to}?
    - A drone takes off at {it} and lands at {to}. What range does it need?
    - Nobody can tell me how remote {it} is from {to}.
    - Between {it} and {to} lies what sort of journey?
    - We're shipping a piano from {it} to {to}. What is the delivery distance?
    - How much cable would link {it} with {to}?
    - '{it} and {to}: neighbours or not? Numbers please.'
    - I keep dreaming of a stroll from {it} all the way to {to}. Realistic?
    - Should I pack lunch for the march from {it} to {to}?
    - The courier bills by distance, and goes from {it} to {to}.
    - Lay a ruler on {it} and {to} and read it out.
    - Will one tank get me from {it} as far as {to}?
    - Oh, the miles between {it} and {to}! How many, exactly?
    - I'm stuck at {it} and my friends are at {to}. How far away are they?
    - Tell me what it takes, lengthwise, to go from {it} to {to}.
    - Pigeons fly from {it} to {to} every day. Over what stretch?
    - Point A is {it}. Point B is {to}. Go.
    - Staff commute from {it} to {to}, and ask how long the route is.
  # After a question about two places.
  prices_there:
    - Then add the {what} of the second.
    - Also give the {what} for the latter.
    - And what are the {what} there?
    - After that, the last one's {what}.
    - Once I arrive, what will they want from me in {what}?
    - Throw in the {what} at the destination.
    - My wallet also asks about the {what} at the finish.
    - Next come the {what} where I'm headed.
    - Oh, and the {what} at journey's end.
    - Follow that with the {what} on the other side.
    - And brace me for the {what} when I walk in.
    - Plus {what} at stop two.

frames:
  openings: [Hello!, Quick one., 'OK so', Sorry to bother you., Listen., 'Dear assistant,', Argh.,
    Right., 'hmm,', Emergency!, 'Between you and me,', Good morning., 'Silly question, but', Psst.,
    'Well now,', Here we go again., 'Honestly,', 'erm', Help., I hate to ask.]
  endings: [Thanks!, Cheers., No rush., Please hurry., haha, Ta., You're a star., 'Well?', ':)',
    'Or is that too hard?', I owe you one., Just curious., Don't make me beg., Much obliged., 'ok?',
    Asking for a friend., Over to you.]

# `few`, `some` and `many` are numbers of one, two, and three or four digits.
chatter:
  - The printer jammed {few} times today.
  - I have started learning the cello.
  - Our neighbour is repainting her fence.
  - Lunch was a sad sandwich.
  - I slept for only {few} hours.
  - My bus, the {some}, was late again.
  - I walked {many} steps before breakfast.
  - The code for the bike lock is {many}, in case I forget.
  - We are in room {many} this week.
  - Marek owes me {some} euros.
  - My horoscope says to avoid stairs.
  - What a week it has been!
  - Have you ever tried durian?
  - The parcel, number {many}, still hasn't come.
  - Prices are mad these days.
  - My daughter got {some} out of 100 in maths.
  - I just got back from Lisbon.
  - The kettle takes {few} minutes, so I have time to type.
  - That novel runs to {many} pages and nothing happens.
  - Someone has parked across our gate.
  - It rained for {some} days straight last year.
  - I never remember anyone's name.
  - Our team lost {few}-0 on Sunday.
  - The meeting is at {few}:{some}, apparently.
  - My dog Biscuit ate a sponge.
  - Why is the coffee here always cold?
  - I paid {many} for a sofa that doesn't fit.
  - The children are making a terrible racket.
  - This keyboard has a sticky space bar.
  - Dad is {some} and still runs marathons.
  - I should really call the plumber.
  - There are {many} unread emails waiting for me.
  - The moon was enormous last night.
  - Platform {some} is closed for works.
  - My lottery numbers were {few}, {some} and 7, and none came up.
  - Isn't it odd how time flies?
  - I'm typing this with one hand.
  - Train {many} was cancelled, so here I am.
  - Zorba the parrot has learned to swear.
  - Long-distance friendships are hard work.
  - The old phone finally died after {few} years.
  - We repotted {some} cacti at the weekend.
  - Forgive any typos, I've lost my glasses.
  - Ticket {many} just got called, and I have the one after.
  - My flatmate sings in the shower.
  - The thermostat is stuck on {some}.
  - Being an adult is mostly laundry.
  - I hear the bridge will take until 20{some} to finish.
  - Yesterday I saw a fox by the bins.
  - Our house is number {some}, the yellow one.
  - I am on level {many} of that silly game.
  - Priya is getting married in June.
  - The soup needs {few} more cloves of garlic.
  - Where does all the dust come from?
  - I've been on hold for {some} minutes with the bank.
  - There's a sale on at the shoe shop, {some} percent off.
  - My knee has been clicking since Tuesday.
  - The invoice said {many}, which can't be right.
  - Nobody in this office refills the stapler.
  - I once queued {few} hours for a bagel.
  - By the way, happy new year.
  - Our car has done {many} miles since the service.
  - The baby finally fell asleep.
  - That reminds me, the milk is off.
  - They're showing episode {some} tonight.
  - I might dye my hair green.
  - The place I grew up in had one traffic light.
  - My gym locker was {many} and now it's something else.

# The field, and then its value.
clarifications: ['The {} is {}.', 'Oh, its {} is {}', 'Here you go, {}: {}',
  'Found my note. It says the {} is {}.', 'Of course. {}={}', 'Silly me, the {} is {}.',
  'Use {} "{}", please.', 'I asked around and its {} is {}, they say.', '{} is {}',
  'One second. OK, {} - {}', 'The receipt shows this {}: {}. Does that do?',
  'No idea about the rest, but the {} is {}.', 'Sorry! The one where the {} is {}.',
  'After 5 minutes of digging: {} [{}]', 'Try this. Its {} is {}, unless it changed.',
  'I don''t know much, only that the {} is {}.']
clarification_parts:
  opening: ['', '', 'Oops. ', 'Good question. ', 'Wait, got it. ', 'Did I not say? ', 'Sure, ', 'Um, ',
    'I rang Joe, and he says ', 'It took me 10 minutes, but ', 'From the brochure, ', 'Forgot! ',
    'I can''t recall much, yet ', 'Apologies for the muddle. ', 'Page 4 has it. ', 'No, wait. ',
    'If memory serves, ', 'You are right to ask. ', 'I thought you knew. ', 'Not sure, maybe ',
    'Scribbled on my hand it says ', 'Hang on while I look... ', 'Oh that! ', 'Fine. ']
  value: ['the {} is {}', 'its {} is {}', 'their {} is {}', '{}: {}', '{} = {}', '{} "{}"',
    'the {} ({})', '{} - {}', 'as for the {}, {}', '{} -> {}', '{}... {}', '{} <{}>', '{} *{}*']
  ending: ['', ., ., '!', ' or so I hear.', ' if that helps.', '. Sorry about that.', ' I reckon.',
    '. That is all I know.', '. Now get on with it.', ' as of 2019.', '. Enough?', ' thx',
    ' and nothing else.', '. I checked 3 times.', ' apparently', '. I hope I read it right.']
dead_ends: [I don't know., 'No idea, sorry.', That's all I have., I lost the note it was on.,
  Can't remember., Nobody told me., You tell me., 'The usual one, obviously.', Search me.,
  I was hoping you knew., 'It had a blue sign, I think.', Not a clue., 'I was there {few} years ago.',
  Just pick one., 'Hmm, it''s on the tip of my tongue.', 'Does it matter?', 'no',
  'My wife would know, but she is out.', I deleted the message., 'It is about {some} years old.',
  I'd rather not say., The one I said., There is nothing more in the file., 'Somewhere in town, surely.',
  Let me get back to you on that., I only saw it from the bus., 'Oh dear, I never asked.', Dunno.,
  'What do you mean?', It begins with a letter., 'I looked, but the page is torn.']
