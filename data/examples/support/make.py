"""Generate the example's chats: `python make.py` writes logs.jsonl and held-out.jsonl beside it.

The shop is invented, and a language model wrote these templates. The two files share no wording
of a request, and no order, parcel, product code or country.
"""

import json
from pathlib import Path
from random import Random

SYSTEM = "You are the support agent of Fernway, a tea shop."
TEXT = {"type": "string"}
SPEED = {"type": "string", "enum": ["standard", "express"]}
TOOLS = {
    "get_order": ("Get the status of an order.", {"order_id": TEXT}),
    "find_parcel": ("Find the city where a parcel is.", {"parcel_code": TEXT}),
    "check_stock": ("Count the units left of a product.", {"sku": TEXT}),
    "get_postage": ("Get the price of postage.", {"country": TEXT, "speed": SPEED}),
    "issue_refund": ("Refund a purchase.", {"order_id": TEXT, "reason": TEXT}),
}

# For each kind of request: the wordings of the logs, and then those that are held out.
REQUESTS = {
    "get_order": (
        "What is the status of order {order}?|Has my order {order} shipped?"
        "|Can you check on order {order}?|I placed order {order}. How is it going?"
        "|Please tell me about my order {order}.|Is there any news on order {order}?",
        "What happened to my order {order}?|Could you look up order {order} for me?"
        "|I would like an update on order {order}.",
    ),
    "find_parcel": (
        "Where is my parcel {parcel}?|Can you find the parcel {parcel}?"
        "|Which city is parcel {parcel} in?|Please track parcel {parcel}."
        "|My parcel code is {parcel}. Where is it?|How far has parcel {parcel} got?",
        "Do you know where parcel {parcel} is?|I need to locate my parcel, {parcel}."
        "|Where has parcel {parcel} reached?",
    ),
    "check_stock": (
        "Do you have {sku} in stock?|How many of {sku} are left?|Can I still buy {sku}?"
        "|Please check the stock of {sku}.|Is the product {sku} sold out?"
        "|I need {sku}. Have you got any?",
        "Are there any units of {sku}?|What is your stock of {sku}?|Have you run out of {sku}?",
    ),
    "get_postage": (
        "How much is {speed} postage to {country}?|What does {speed} delivery to {country} cost?"
        "|I live in {country}. What is the {speed} postage?"
        "|Please quote {speed} shipping to {country}.|Tell me the {speed} rate for {country}.",
        "What would I pay for {speed} postage to {country}?"
        "|Could you price {speed} delivery to {country}?",
    ),
    "issue_refund": (
        "Please refund order {order}. {complaint}|{complaint} I want my money back for {order}."
        "|Can I get a refund on order {order}? {complaint}"
        "|{complaint} Refund order {order}, please.",
        "I would like a refund for order {order}. {complaint}"
        "|{complaint} Could you refund my order {order}?",
    ),
    "order_then_parcel": (
        "Which city is my order {order} in?|Where is the parcel of order {order} now?"
        "|Can you tell me where order {order} is right now?",
        "In which city is the parcel for my order {order}?",
    ),
    "thanks": (
        "Thanks, that is all.|Thank you for your help!|Great, I have what I need.|Bye, and thanks.",
        "That was helpful, thank you.|Nothing else, thanks a lot.",
    ),
    "no_number": (
        "Where is my order?|Can you check my order?|I want a refund, please.|Has it shipped?",
        "What is happening with my order?|I would like to be refunded.",
    ),
}
WEIGHTS = 3, 3, 3, 3, 3, 2, 1, 1
COUNTRIES = (
    "France Spain Italy Japan Canada Brazil India Kenya Norway Poland Egypt Chile Greece".split(),
    "Germany Mexico Sweden Peru Ireland Ghana".split(),
)
COMPLAINTS = {
    "The tin was dented.": "dented tin",
    "It came too late.": "late delivery",
    "You sent the wrong tea.": "wrong item",
    "The teapot was broken.": "broken item",
}
CITIES = "Leeds Lyon Porto Gdansk Turin Ghent Basel Cork".split()


def chat(rng, held_out):
    def number(low):  # Odd in one file and even in the other.
        return 2 * rng.randrange(low // 2, 5 * low) + held_out

    (kind,) = rng.choices(list(REQUESTS), WEIGHTS)
    order, parcel, sku = f"A{number(1000)}", f"PX{number(1000)}", f"TEA-{number(100)}"
    country, speed = rng.choice(COUNTRIES[held_out]), rng.choice(SPEED["enum"])
    complaint, city = rng.choice(list(COMPLAINTS)), rng.choice(CITIES)
    status, amount = rng.choice(["packed", "shipped", "delivered"]), rng.randint(3, 60)
    asked = rng.choice(REQUESTS[kind][held_out].split("|")).format(
        order=order, parcel=parcel, sku=sku, country=country, speed=speed, complaint=complaint
    )
    finding = "find_parcel", [parcel], {"city": city}
    *steps, reply = {
        "get_order": [
            ("get_order", [order], {"status": status, "parcel": parcel}),
            f"Your order is {status}.",
        ],
        "find_parcel": [finding, f"Your parcel is in {city}."],
        "check_stock": [("check_stock", [sku], {"units": amount}), f"We have {amount} left."],
        "get_postage": [
            ("get_postage", [country, speed], {"price": amount}),
            f"It costs ${amount}.",
        ],
        "issue_refund": [
            ("issue_refund", [order, COMPLAINTS[complaint]], {"refunded": amount}),
            f"I have refunded ${amount}.",
        ],
        "order_then_parcel": [
            ("get_order", [order], {"status": "shipped", "parcel": parcel}),
            finding,
            f"Your order is in {city}.",
        ],
        "thanks": ["You are welcome!"],
        "no_number": ["What is your order number?"],
    }[kind]
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": asked}]
    for at, (name, values, result) in enumerate(steps, 1):
        arguments = json.dumps(dict(zip(TOOLS[name][1], values, strict=True)))
        function = {"name": name, "arguments": arguments}
        call = {"id": f"call_{at}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    messages.append({"role": "assistant", "content": reply})
    return {"messages": messages, "tools": [tool(name, *each) for name, each in TOOLS.items()]}


def tool(name, description, keys):
    schema = {"type": "object", "properties": keys, "required": list(keys)}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def lines(held_out):
    rng = Random(f"support/{held_out}")
    return "".join(json.dumps(chat(rng, held_out)) + "\n" for _ in range(60 if held_out else 320))


if __name__ == "__main__":
    for held_out, name in enumerate(["logs.jsonl", "held-out.jsonl"]):
        Path(__file__).with_name(name).write_text(lines(held_out))
