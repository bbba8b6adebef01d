"""From what an agent asks to exactly what would be done. Nothing here writes."""

import re

from desk import stripe, zendesk
from desk.wire import Json, NeedsPerson

FREE_CREDITS = 2
CREDIT_WINDOW = 90 * 24 * 3600

_ASKED = re.compile(r"ticket (\d+): (?:refund \$(\d+)\.(\d\d)|(cancel the duplicate|cancel|credit))\s*$")


def make(message: Json) -> Json:
    asked = _ASKED.search(message["text"])
    if asked is None:
        raise NeedsPerson(f"I do not understand {message['text']!r}.")
    ticket, dollars, cents, action = asked.groups()
    requester = zendesk.requester(ticket)
    customer = find_customer(requester)
    plan = {"id": message["ts"], "ticket": ticket, "email": requester["email"], "customer": customer, "gated": True}
    if action is None:
        return plan | _refund(customer, int(dollars + cents))
    if action == "credit":
        return plan | _credit(customer, float(message["ts"]))
    return plan | (_cancel(customer) if action == "cancel" else _cancel_duplicate(customer))


def find_customer(requester: Json) -> str:
    return str(_only(list(stripe.each("customers", {"email": requester["email"]})), "customers")["id"])


def subscriptions(customer: str) -> list[Json]:
    return list(stripe.each("subscriptions", {"customer": customer}))


def find_duplicate(live: list[Json]) -> Json:
    """The later of two subscriptions to one price."""
    twins = [sub for sub in live if any(_price(sub) == _price(old) and old["created"] < sub["created"] for old in live)]
    return _only(twins, "duplicate subscriptions")


def goodwill(customer: str) -> int:
    """A quarter of the plan's price."""
    return int(_price(_only(subscriptions(customer), "subscriptions"))["unit_amount"]) // 4


def recent_credits(customer: str, now: float) -> int:
    history = stripe.each(f"customers/{customer}/balance_transactions")
    return sum(entry["amount"] < 0 and entry["created"] > now - CREDIT_WINDOW for entry in history)


def dollars(amount: int) -> str:
    return f"${amount // 100}.{amount % 100:02}"


def _refund(customer: str, amount: int) -> Json:
    charge = next((each for each in stripe.each("charges", {"customer": customer}) if each["paid"]), None)
    if charge is None:
        raise NeedsPerson(f"{customer} has paid nothing.")
    summary = f"refund {dollars(amount)} of {charge['id']}"
    return {"action": "refund", "charge": charge["id"], "amount": amount, "summary": summary}


def _credit(customer: str, now: float) -> Json:
    amount, gated = goodwill(customer), recent_credits(customer, now) >= FREE_CREDITS
    summary = f"credit {dollars(amount)}" + " as an exception" * gated
    return {"action": "credit", "amount": amount, "gated": gated, "summary": summary}


def _cancel(customer: str) -> Json:
    id = _only(subscriptions(customer), "subscriptions")["id"]
    return {"action": "cancel_later", "subscription": id, "summary": f"cancel {id} at the end of its period"}


def _cancel_duplicate(customer: str) -> Json:
    id = find_duplicate(subscriptions(customer))["id"]
    return {"action": "cancel_now", "subscription": id, "summary": f"cancel {id} now"}


def _price(subscription: Json) -> Json:
    price: Json = subscription["items"]["data"][0]["price"]
    return price


def _only(found: list[Json], what: str) -> Json:
    if len(found) != 1:
        raise NeedsPerson(f"I found {len(found)} {what}, and need exactly one.")
    return found[0]
