"""A subscription's cycles. They roll on whatever its status, and each one that finds it ACTIVE is invoiced."""

from fractions import Fraction
from typing import Any

from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_square import invoice_billing
from greenroom_square.catalog import data_of
from greenroom_square.dates import after_cycles, cycles_until, day_at, days_between, midnight
from greenroom_square.invoice_drafts import create_invoice
from greenroom_square.invoice_params import Invoice
from greenroom_square.kinds import (
    CARDS,
    CATALOG,
    CUSTOMERS,
    CYCLES,
    INVOICES,
    LOCATIONS,
    ORDERS,
    PAYMENTS,
    SUBSCRIPTION_EVENTS,
    SUBSCRIPTIONS,
    new_uuid,
    present,
)
from greenroom_square.locations import money
from greenroom_square.order_params import Contents
from greenroom_square.order_totals import price_of, priced
from greenroom_square.orders import contents_of, store
from greenroom_square.wire.errors import SquareError, require

RENEW = "renew_subscription"

_AFTER_ACTIONS = 1
"""Seconds after midnight at which a cycle begins, so that the day's cancellation, pause or swap comes first."""


def today(tx: Transaction, subscription: Record) -> str:
    return day_at(tx.now, subscription["timezone"])


def revise(tx: Transaction, subscription: Record, **fields: Any) -> Record:
    """Store a subscription's next version, if it differs. None takes a field away."""
    current = require(tx, SUBSCRIPTIONS, subscription["id"])
    edited = present(current | fields)
    return current if edited == current else tx.put(SUBSCRIPTIONS, edited | {"version": current["version"] + 1})


def note(tx: Transaction, subscription: Record, type: str, day: str | None = None, info: Record | None = None) -> None:
    event = {
        "id": new_uuid(tx, "subscription_event"),
        "subscription_id": subscription["id"],
        "subscription_event_type": type,
        "effective_date": day or today(tx, subscription),
        "plan_variation_id": subscription["plan_variation_id"],
        "info": info,
    }
    tx.create(SUBSCRIPTION_EVENTS, present(event))


def period_end(tx: Transaction, subscription: Record) -> str:
    """The day on which the next cycle begins."""
    return str(require(tx, CYCLES, subscription["id"])["next"])


def cycle_start(tx: Transaction, subscription: Record, day: str, later: int = 0) -> str:
    """The start of the first coming cycle on or after a day, or of one that many cycles later."""
    cycle = require(tx, CYCLES, subscription["id"])
    number = cycles_until(cycle["anchor"], cycle["cadence"], max(day, cycle["next"]))
    return after_cycles(cycle["anchor"], cycle["cadence"], number + later)


def begin(tx: Transaction, subscription: Record, names: Record) -> None:
    """`names` are the ids that a seed gives to the `invoices` and `payments`, in order."""
    start, cadence = subscription["start_date"], _variation(tx, subscription)["phases"][0]["cadence"]
    calendar = {"anchor": start, "cadence": cadence, "count": 0, "began": start, "next": start}
    tx.put(CYCLES, {"id": subscription["id"], "number": tx.count("cycles"), "phase": 0, "billed": 0} | calendar | names)
    note(tx, subscription, "START_SUBSCRIPTION", start)
    if subscription["status"] == "PENDING":
        _await_cycle(tx, subscription, start)
    else:
        renew(tx, subscription["id"])


def restart_phases(tx: Transaction, subscription: Record) -> None:
    tx.replace(CYCLES, require(tx, CYCLES, subscription["id"]), phase=0, billed=0)


def end(tx: Transaction, subscription: Record, status: str, **fields: str) -> None:
    tx.cancel_timer(f"subscription/{subscription['id']}")
    for action in subscription.get("actions", ()):
        tx.cancel_timer(f"action/{action['id']}")
    note(tx, revise(tx, subscription, status=status, actions=None, **fields), "STOP_SUBSCRIPTION")


def renew(tx: Transaction, id: str) -> None:
    subscription, cycle = require(tx, SUBSCRIPTIONS, id), require(tx, CYCLES, id)
    phases = _variation(tx, subscription)["phases"]
    if cycle["billed"] == phases[cycle["phase"]].get("periods"):
        if cycle["phase"] == len(phases) - 1:
            return end(tx, subscription, "COMPLETED", completed_date=cycle["next"])
        cycle = cycle | {"phase": cycle["phase"] + 1, "billed": 0}
    if (cadence := phases[cycle["phase"]]["cadence"]) != cycle["cadence"]:
        cycle = cycle | {"anchor": cycle["next"], "cadence": cadence, "count": 0}
    following = after_cycles(cycle["anchor"], cadence, cycle["count"] + 1)
    tx.put(CYCLES, cycle | {"count": cycle["count"] + 1, "began": cycle["next"], "next": following})
    _await_cycle(tx, subscription, following)
    if subscription["status"] in ("PENDING", "ACTIVE"):
        bill(tx, revise(tx, subscription, status="ACTIVE"))
    return None


def obstacle(tx: Transaction, subscription: Record) -> Record | None:
    """Why Square cannot bill a subscription, as its events tell it."""
    customer = tx.get(CUSTOMERS, subscription["customer_id"])
    if require(tx, LOCATIONS, subscription["location_id"])["status"] != "ACTIVE":
        return {"code": "LOCATION_NOT_ACTIVE", "detail": "The location is not active."}
    if customer is None:
        return {"code": "CUSTOMER_DELETED", "detail": "The customer does not exist."}
    if "email_address" not in customer:
        return {"code": "CUSTOMER_NO_EMAIL", "detail": "The customer has no e-mail address."}
    if customer.keys().isdisjoint(("given_name", "family_name", "company_name")):
        return {"code": "CUSTOMER_NO_NAME", "detail": "The customer has no name."}
    return None


def bill(tx: Transaction, subscription: Record) -> None:
    """Invoice what is left of the current cycle. A cycle that costs nothing has no invoice."""
    cycle = require(tx, CYCLES, subscription["id"])
    info = obstacle(tx, subscription)
    try:
        order = {} if info else priced(tx, _contents(tx, subscription, cycle), subscription["location_id"])
    except SquareError as error:  # the order template names an item that is gone, or the total is too high
        info = {"detail": error.message}
    if info:
        return note(tx, revise(tx, subscription, status="DEACTIVATED"), "DEACTIVATE_SUBSCRIPTION", info=info)
    tx.replace(CYCLES, cycle, billed=cycle["billed"] + 1)
    invoice_ids = subscription.get("invoice_ids", [])
    if price_of(order):
        invoice_ids = [_invoice(tx, subscription, store(tx, order))["id"], *invoice_ids]
    through = _billed_until(subscription, cycle)
    revise(tx, subscription, invoice_ids=invoice_ids, charged_through_date=through)
    return None


def _billed_until(subscription: Record, cycle: Record) -> str:
    return str(min(cycle["next"], subscription.get("canceled_date") or cycle["next"]))


def _await_cycle(tx: Transaction, subscription: Record, day: str) -> None:
    at = midnight(day, subscription["timezone"]) + _AFTER_ACTIONS
    tx.set_timer(f"subscription/{subscription['id']}", at, RENEW, subscription["id"])


def _variation(tx: Transaction, subscription: Record) -> Record:
    return data_of(require(tx, CATALOG, subscription["plan_variation_id"]))


def _contents(tx: Transaction, subscription: Record, cycle: Record) -> Contents:
    variation = _variation(tx, subscription)
    pricing = variation["phases"][cycle["phase"]]["pricing"]
    if pricing["type"] == "RELATIVE":
        template = next(each for each in subscription["phases"] if each["ordinal"] == cycle["phase"])
        order = require(tx, ORDERS, template["order_template_id"])
    else:
        price = pricing["price_money"]
        price = subscription.get("price_override_money", price) if price["amount"] else price  # a trial stays free
        order = {"line_items": [{"name": variation["name"], "quantity": "1", "base_price_money": price}]}
    first = today(tx, subscription) if variation.get("can_prorate") else cycle["began"]
    last = _billed_until(subscription, cycle)
    share = Fraction(days_between(first, last), days_between(cycle["began"], cycle["next"]))
    lines = [
        line | {"base_price_money": money(tx, round(line["base_price_money"]["amount"] * share))}
        for line in order.get("line_items", ())
    ]
    taxes = [{"name": "Tax", "percentage": subscription["tax_percentage"]}] if "tax_percentage" in subscription else []
    taxes = [*order.get("taxes", ()), *taxes]
    return contents_of(order, line_items=lines, taxes=taxes, customer_id=subscription["customer_id"])


def _invoice(tx: Transaction, subscription: Record, order: Record) -> Record:
    card = tx.get(CARDS, subscription.get("card_id", ""))
    source = {"automatic_payment_source": "CARD_ON_FILE", "card_id": card["id"]} if card and card["enabled"] else {}
    params = {
        "order_id": order["id"],
        "title": _variation(tx, subscription)["name"],
        "primary_recipient": {"customer_id": subscription["customer_id"]},
        "payment_requests": [{"request_type": "BALANCE", "due_date": today(tx, subscription)} | source],
        "delivery_method": "EMAIL",
        "accepted_payment_methods": {"card": True},
    }
    own = {"subscription_id": subscription["id"], "timezone": subscription["timezone"]}
    invoice = create_invoice(tx, Invoice.model_validate(params), _name(tx, subscription, INVOICES), **own)
    return invoice_billing.publish(tx, invoice, [_name(tx, subscription, PAYMENTS)] if source else [])


def _name(tx: Transaction, subscription: Record, kind: Kind) -> str | None:
    """The next id that the seed gave. One that is taken refuses the seed, but must not stop a run."""
    cycle, under = require(tx, CYCLES, subscription["id"]), f"{kind.name}s"
    if not cycle.get(under):
        return None
    name, *rest = cycle[under]
    tx.replace(CYCLES, cycle, **{under: rest})
    return str(name) if tx.seeding or not tx.get(kind, name) else None
