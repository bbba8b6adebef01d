"""A seller who talks to the twin through Square's own SDK."""

import itertools
import json
from contextlib import contextmanager

import pytest
from square import Square
from square.core.api_error import ApiError

DAY = 86400
SEED = {
    "locations": [{"id": "LMAIN", "name": "Main Street"}, {"id": "LAIRPORT", "name": "Airport"}],
    "customers": [
        {"id": "ANA", "given_name": "Ana", "email_address": "Ana@example.com"},
        {"id": "BEN", "given_name": "Ben", "email_address": "ben@example.com"},
    ],
}


def usd(amount):
    return {"amount": amount, "currency": "USD"}


def phase(amount, cadence="MONTHLY", **more):
    return {"cadence": cadence, "pricing": {"type": "STATIC", "price_money": usd(amount)}} | more


def variation(id, *phases, **more):
    data = {"name": id.title(), "phases": list(phases)} | more
    return {"type": "SUBSCRIPTION_PLAN_VARIATION", "id": id, "subscription_plan_variation_data": data}


def plan(id, *variations):
    data = {"name": id.title(), "subscription_plan_variations": list(variations)}
    return {"type": "SUBSCRIPTION_PLAN", "id": id, "subscription_plan_data": data}


def line(amount, quantity="1", **more):
    return {"name": "Tea", "quantity": quantity, "base_price_money": usd(amount)} | more


CLUB = SEED | {"catalog": [plan("CLUB", variation("MONTHLY", phase(3100)), variation("WEEKLY", phase(700, "WEEKLY")))]}

covers = pytest.mark.covers
"""Names the routes whose results a test checks. The test fails unless an SDK got a 200 from each."""


def ids(records):
    return [record.id for record in records]


@contextmanager
def refused(code, status=400, field=None):
    with pytest.raises(ApiError) as caught:
        yield caught
    error = caught.value.errors[0]
    assert (caught.value.status_code, error.code) == (status, code)
    assert field in (None, error.field)


class Seller:
    def __init__(self, world, http):
        self.world, self._http, self._keys = world, http, itertools.count()
        self.api = Square(token=world.env["SQUARE_TOKEN"], base_url=world.env["SQUARE_BASE_URL"], httpx_client=http)

    def raw(self, method, path, headers=None, **request):
        """For what the SDK cannot send, or would retry."""
        headers = {"Authorization": f"Bearer {self.world.env['SQUARE_API_KEY']}"} if headers is None else headers
        return self._http.request(method, self.world.origin + path, headers=headers, **request)

    def key(self):
        return f"key-{next(self._keys)}"

    def _keyed(self, params):
        return {"idempotency_key": self.key()} | params

    def pay(self, amount=1000, **params):
        defaults = {"source_id": "cnon:card-nonce-ok", "amount_money": usd(amount)}
        return self.api.payments.create(**self._keyed(defaults | params)).payment

    def refund(self, payment_id, amount, **params):
        defaults = {"payment_id": payment_id, "amount_money": usd(amount)}
        return self.api.refunds.refund_payment(**self._keyed(defaults | params)).refund

    def card(self, amount=0, customer=None, **gift_card):
        """The id of a new gift card, activated if it has an amount."""
        params = {"location_id": "LMAIN", "gift_card": {"type": "DIGITAL"} | gift_card}
        id = self.api.gift_cards.create(**self._keyed(params)).gift_card.id
        if customer:
            self.api.gift_cards.link_customer(id, customer_id=customer)
        if amount:
            self.fund(id, amount)
        return id

    def activity(self, card, type, amount=None, **details):
        details |= {} if amount is None else {"amount_money": usd(amount)}
        activity = {"type": type, "location_id": "LMAIN", "gift_card_id": card}
        params = {"gift_card_activity": activity | {f"{type.lower()}_activity_details": details}}
        return self.api.gift_cards.activities.create(**self._keyed(params)).gift_card_activity

    def fund(self, card, amount, type="ACTIVATE", **details):
        return self.activity(card, type, amount, **{"buyer_payment_instrument_ids": ["cash"]} | details)

    def order(self, *lines, **fields):
        order = {"location_id": "LMAIN", "line_items": list(lines) or [line(1000)]} | fields
        return self.api.orders.create(order=order).order

    def subscribe(self, plan="MONTHLY", **params):
        defaults = {"location_id": "LMAIN", "customer_id": "ANA", "card_id": "ccof:ANA", "plan_variation_id": plan}
        return self.api.subscriptions.create(**defaults | params).subscription

    def invoice(self, *requests, **fields):
        """A draft for a new order of 1000."""
        invoice = {
            "order_id": fields.get("order_id") or self.order().id,
            "primary_recipient": {"customer_id": "ANA"},
            "payment_requests": list(requests) or [{"request_type": "BALANCE", "due_date": "2026-12-01"}],
            "delivery_method": "EMAIL",
            "accepted_payment_methods": {"card": True},
        }
        return self.api.invoices.create(invoice=invoice | fields).invoice

    def happened(self, prefix=""):
        return [effect["name"] for effect in self.world.effects() if effect["name"].startswith(prefix)]

    def events(self):
        self.world.drain()
        return [json.loads(received.body) for received in self.world.inbox.take_all()]

    def standing(self, card):
        card = self.api.gift_cards.get(card).gift_card
        return card.state, card.balance_money.amount

    def money_moved(self):
        return [(effect["name"], effect["amount"]) for effect in self.world.effects() if "amount" in effect]

    def links(self, ref):
        return [entry.data["links"] for entry in self.world.entries("change") if entry.data["record"] == ref][-1]
