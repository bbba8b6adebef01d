"""The twin without a relay, for tests that make thousands of calls."""

import json
from functools import cache
from urllib.parse import urlencode

from greenroom_core.wire import Request, Site
from greenroom_core.world import World
from greenroom_square import SquareTwin
from tests.support.served import make_seed
from tests.twins.square.seller import CLUB, line, phase, plan, usd, variation

TWIN = SquareTwin()
SITE = Site("square", "http://127.0.0.1", b"key")
CUSTOMERS = ["ANA", "BEN", "CY"]
PLANS = ["MONTHLY", "WEEKLY", "TRIAL"]


@cache
def seed():
    cards = zip(CUSTOMERS, ("ok", "refund_fails", "declined"), strict=True)
    trial = variation("TRIAL", phase(0, "WEEKLY", periods=1), phase(999, periods=2), can_prorate=True)
    square = {
        "customer_groups": [{"id": "VIP", "name": "VIP"}],
        "customers": [
            {"id": id, "given_name": id, "email_address": "a@example.com", "card": card} for id, card in cards
        ],
        "catalog": [*CLUB["catalog"], plan("GYM", trial)],
        "gift_cards": [{"id": "gftc:ana", "customer_ids": ["ANA"], "balance_money": usd(5000)}],
        "orders": [{"id": id, "customer_id": "ANA", "line_items": [line(1000, uid="a")]} for id in ("open", "billed")],
        "payments": [
            {"id": "paid", "amount_money": usd(900)},
            {"id": "held", "amount_money": usd(9), "autocomplete": False},
        ],
        "subscriptions": [{"id": "sub", "customer_id": "ANA", "plan_variation_id": "MONTHLY"}],
        "invoices": [{"id": "draft", "order_id": "billed", "status": "DRAFT"}],
        "refunds": [{"id": "back", "payment_id": "paid", "amount_money": usd(1)}],
        "webhook_subscriptions": [
            {"id": "hook", "event_types": ["refund.updated"], "notification_url": "http://127.0.0.1/"}
        ],
    }
    return make_seed({"square": CLUB | square})


class Direct:
    def __init__(self):
        self.world = World({"square": TWIN}, seed(), subscribed=["square"])

    def ask(self, method, path, params):
        """The answer, and its transaction, which is not yet committed."""
        in_query = method in ("GET", "DELETE")
        request = Request(
            SITE,
            method,
            path,
            urlencode(params) if in_query else "",
            {},
            b"" if in_query else json.dumps(params).encode(),
        )
        tx = self.world.begin("square", "app")
        return TWIN.handle(request, tx), tx

    def call(self, method, path, **params):
        response, tx = self.ask(method, path, {"idempotency_key": str(len(self.world.entries))} | params)
        self.world.commit(tx, "call", {})
        return response.body

    def all(self, kind):
        return list(self.world.begin("square", "app").scan(kind))
