"""The words round a menu's own, by the part that they play in an order."""

MISSING = ("is missing", "are missing", "was missing", "were missing")
"""They follow what they speak of."""
OMISSIONS = (
    "you forgot", "you've forgotten", "you have forgotten", "you missed", "you've missed", "you have missed",
    "you left out", "you've left out", "you left off", "you've left off", *MISSING,
)  # fmt: skip
"""During an order they ask for something. Before one, they complain."""
EARLIER = (
    f"{', '.join(OMISSIONS)}, i ordered, we ordered, i placed, we placed, ago, you sent, "
    "picked up my order, picked up our order, collected my order, collected our order, "
    "still not here, hasn't arrived, hasn't come, hasn't shown up, never arrived, never came, "
    "never showed up, still waiting, where's my, where is my, where's our, where is our, is late, "
    "where's my order, where is my order"
)
"""They speak of an order that was placed before this call."""
ASSENTS = (
    "yes please", "yeah please", "sounds good", "sounds great", "sounds nice", "sounds lovely",
    "sounds perfect", "sounds delicious", "go on then", "go for it", "let's do it", "that works",
)  # fmt: skip
"""They take what was just priced or described. A bare "yes" or "okay" only says that it was heard."""
_CUES = {
    # How much of an option
    "with": "with, along with, including, include, topped with, put, just, only, that has, don't forget, "
    "do not forget, throw in, throw on, stick, chuck in",
    "extra": "extra, double, triple, additional, lots of, a lot of, lot of, loads of, plenty of, tons of, "
    "a ton of, heavy, heavy on, go heavy on, a bunch of, double up on",
    "light": "light, lite, lightly, light on, easy, easy on, go easy on, go light on, a little, little, "
    "a little bit, little bit, a bit of, a touch of, a drizzle of, a drizzle, a dash of, a splash of, less, "
    "a hint of, a sprinkle of, a pinch of, not much, not too much, not too many, not a lot of, "
    "a small amount of, a light amount of, a tiny bit of, a tad, not too, not very, not so, slightly",
    "not": "without, hold, hold on, hold off on, avoid, skip, omit, exclude, minus, except, except for, "
    "leave off, leave out, take off, take out, take away, remove, drop, cancel, delete, forget, scratch, "
    "lose, get rid of, don't, do not, never, hate, allergic to, can't have, nix, sans, neither, "
    "anything but, never mind, no need for, no more, nothing more, doesn't have, isn't, won't, scrap, "
    "ditch, strike, axe, cross off, cross out, knock off, do without, don't bother with, doesn't want",
    "no": "no, nope",
    "rather": "not, instead of, rather than, in place of",
    "half": "half",
    # What is to be done
    "want": "want, wanted, wanna, like, love, need, get, give, gimme, take, try, prefer, i have, we have, "
    "i'll have, we'll have, will have, me have, to have, i'd have, make me, go for, go with, order, leave, "
    "i'll do, let's do, wants, fancy, fancies, he'll have, she'll have, they'll have, is having, are having",
    "also": "add, also, plus, as well, as well as, too, can i, could i, may i, can we, could we, then",
    "more": "more, another, same again",
    "change": "make, change, switch, swap, replace, substitute, exchange, upgrade, should be, turn",
    "amend": "actually, sorry, wait, i mean, i meant, i said, oops",
    "instead": "instead, in its place, in their place",
    "undo": "scratch that, remove that, remove it, delete that, take that off, take it off, take those off, "
    "remove the last one, remove the last item, cancel the last one, cancel the last item",
    "off": "off, out",
    # Questions
    "price": "how much, price, prices, what's the price, what is the price, cost, costs, what's the total, "
    "total, come to, comes to, what do i owe",
    "stock": "do you have, do you do, do you sell, do you serve, have you got, you got, do you guys have, "
    "do you offer, do you carry, are there, is there, are available, on the menu, menu, come in, you have",
    "what": "what, which, what's, what kind, what kinds, what sort, what type, what types, tell me, list",
    "sizes": "sizes, what size, how big",
    "options": "toppings, topping, options, extras, add ons",
    "recap": "what do i have, what have i got, what did i order, what have i ordered, what's my order, "
    "what's in my order, what's on my order, read that back, read it back, read back, read my order, "
    "repeat my order, repeat the order, what do you have so far, what have you got so far",
    "contents": "what's in, what's on, what is in, what is on, what comes on, what comes in",
    "aside": "does, do you, where, where's, when, why, how long, "
    f"what comes, i had, we had, i got, last time, complain, complaint, that's too many, {EARLIER}",
    "be": "is, are, was, were",
    # Which line, and how many
    "the": "the, my, that, this, those, these, them, it, your",
    "among": "of those, of them, of these, of the, of my",
    "every": "both, all, each, everything, all of them, both of them",
    "article": "a, an",
    "few": "a few, several",
    "portion": "order of, orders of, side of, sides of, side order of, side orders of, portion of, "
    "portions of, can of, cans of, bottle of, bottles of, cup of, cups of, bag of, bags of, glass of, "
    "glasses of, box of, boxes of, serving of, servings of, piece of, pieces of, x",
    # Joints
    "and": "and",
    "or": "or, nor",
    "but": "but",
    "on": "on, to, for, in, from, into, onto",
    "filler": "um, uh, er, oh, hmm, well, so, please, thanks, thank you, hi, hello, hey, i, i'd, i'll, ill, "
    "i'm, we, we'd, we'll, me, us, you, can, could, would, will, do, let, let's, lets, be, have, has, of, "
    "some, any, there, it's, that's, maybe, think, guess, really, also like, though, today, now, again, "
    "so far, altogether, in all, size, sized, style, flavor, flavored, fresh, nice, cold, plain, good, "
    "make sure, don't know, don't mind, why not, no problem, no worries, no rush, how about, what about, "
    "on the side, on top, to drink, for toppings, an order, my order, the order, this order, place, "
    "any more, anymore, going, gonna, adding, favor, day, great, start, ones, added, as, thing, kind of, "
    "they, either, slice of, slices of, shot of, shots of, "
    "pump of, pumps of, better, had better, fine, on there, in there, you know, you know what, tell you what",
    # These belong to the rest of understanding, and only end what is being said of the order.
    "done": "that's all, that's it, that is all, that is it, that will be all, that'll be all, that'll do, "
    "that'll be it, that will be it, that should do it, that's everything, that's the lot, nothing else",
    "foreign": "yes, yeah, yep, yup, okay, right, sure, correct, alright, no thanks, no thank you, bye, "
    "goodbye, to go, take out, for here, pick up, a second, one second, a moment, one moment, a minute, "
    "ring back, give you a ring, give me a ring, give us a ring, "
    "a question, thanks a lot, is that all, that's right, " + ", ".join(ASSENTS),
    "street": "street, st, road, rd, avenue, ave, lane, drive, court, boulevard, terrace, apartment, apt",
}
CUES = {phrase: kind for kind, phrases in reversed(_CUES.items()) for phrase in phrases.split(", ")}
COUNTS = {"a couple": 2, "couple": 2, "a pair": 2, "a dozen": 12, "dozen": 12, "two dozen": 24, "a single": 1}
COUNTS |= {"the other": 1, "the other one": 1, "the second one": 1}
COUNTS |= {"half a dozen": 6, "a half dozen": 6, "half dozen": 6, "three dozen": 36, "a hundred": 100}
POINTING = ("that", "this", "those", "these", "them", "it")
LEADING_IN = ("can i", "could i", "may i", "can we", "could we", "then")
"""They begin a new wish, which may still be the answer to a question."""
GIVING_UP = ("cancel", "forget", "scrap", "scratch", "delete", "drop", "never mind")
THE_ORDER = ("the order", "my order", "this order")
BEFORE_VERBS = ("i", "i'll", "we", "we'll", "you", "will", "can i", "could i", "can we", "could we")
CLOCK_WORDS = ("am", "pm", "p", "o'clock", "minutes")
DESCRIBING = ("plain", "fresh", "cold")
"""Fillers, except where they tell items apart: a plain naan."""
ANEW = ("the {} is", "my {} is", "change the {} to", "change my {} to")
"""What follows takes the place of the whole order."""
NICKNAMES = (
    ("coke", "coca cola"), ("coke", "cola"), ("diet coke", "diet coca cola"), ("fries", "french fries"),
    ("mayo", "mayonnaise"), ("guacamole", "guac"), ("ketchup", "catsup"), ("whipped cream", "whip"),
    ("hot chocolate", "hot cocoa"), ("donut", "doughnut"), ("margherita", "margarita"),
    ("hamburger", "burger"), ("decaf", "decaffeinated"), ("dr pepper", "doctor pepper"),
    ("hot", "spicy"), ("peppers", "bell peppers"), ("jalapenos", "jalapeno peppers"),
    *((kind, f"{kind} cheese") for kind in ("cheddar", "swiss", "feta", "mozzarella", "parmesan")),
)  # fmt: skip
"""Names for one thing, which a menu need not list."""
CATEGORY_NAMES = {
    "sub": "sandwich",
    "hoagie": "sandwich",
    "pie": "pizza",
    "soda": "drink",
    "beverage": "drink",
}
"""What a word stands for, if the menu does not use it."""
