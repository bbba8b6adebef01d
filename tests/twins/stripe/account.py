"""A served Stripe account, as the tests drive it."""

import json
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import stripe

from greenroom_core.wire import Request, Site
from tests.support.served import START as _START

START, HOUR, DAY = int(_START), 3600, 86400

ANA = {"id": "cus_ana", "name": "Ana Ruiz", "email": "ana@example.com"}
PRO = {
    "id": "price_pro",
    "product": "prod_pro",
    "unit_amount": 4800,
    "currency": "usd",
    "recurring": {"interval": "month"},
}
SUB = {"id": "sub_ana", "customer": "cus_ana", "items": [{"price": "price_pro"}], "created": "-20d"}
SEED = {
    "customers": [ANA],
    "products": [{"id": "prod_pro", "name": "Pro"}],
    "prices": [PRO],
    "subscriptions": [SUB | {"invoices": ["in_1"], "charges": ["ch_1"]}],
    "charges": [{"id": "ch_ana", "customer": "cus_ana", "amount": 4800, "currency": "usd", "created": "-2d"}],
}
PERIOD_END = START + 10 * DAY
"""sub_ana's period runs for the 30 days from 11 November."""
PLAN = {"customer": "cus_ana", "items": [{"price": "price_pro"}]}


class Account:
    """Has the SDK's services as attributes, such as `customers`."""

    def __init__(self, world):
        self.world = world
        self.key = world.env["STRIPE_API_KEY"]
        self._services = self.client(self.key)
        self._told = 0

    def __getattr__(self, service):
        return getattr(self._services, service)

    def client(self, key, **options):
        return stripe.StripeClient(key, base_addresses={"api": self.world.env["STRIPE_BASE_URL"]}, **options).v1

    def raw(self, method, path, body=None, **headers):
        """A request that the SDK would not make. A header of None is left out."""
        headers = {"Authorization": f"Bearer {self.key}"} | {name.replace("_", "-"): v for name, v in headers.items()}
        connection = HTTPConnection(self.world.origin.removeprefix("http://"))
        connection.request(method, path, body, {name: value for name, value in headers.items() if value is not None})
        answer = connection.getresponse()
        text = answer.read().decode()
        connection.close()
        body = json.loads(text)
        return SimpleNamespace(
            status=answer.status, headers=answer.headers, text=text, json=body, error=body.get("error")
        )

    def as_customer(self, path, **form):
        """Use one of the twin's own controls, as a `call` step does."""
        world = self.world.world
        request = Request(Site("stripe", self.world.origin, b"key"), "POST", f"/v1/greenroom/{path}", urlencode(form))

        def perform():
            tx = world.begin("stripe", "person")
            response = world.twins["stripe"].handle(request, tx)
            world.commit(tx, "step", {"event": "act", "do": "call", "key": None, "target": None})
            return response

        return self.world.inside(perform)

    def news(self):
        """The names of the effects since the last call."""
        effects = self.world.effects()
        fresh, self._told = effects[self._told :], len(effects)
        return [effect["name"] for effect in fresh]

    def amounts(self, effect):
        return [each["amount"] for each in self.world.effects(effect)]

    def event_types(self):
        return [event.type for event in self.events.list({"limit": 100}).auto_paging_iter()][::-1]

    def latest_invoice(self, subscription="sub_ana"):
        return self.subscriptions.retrieve(subscription, {"expand": ["latest_invoice"]}).latest_invoice

    def use_card(self, name, customer="cus_ana"):
        method = self.payment_methods.attach(f"pm_card_{name}", {"customer": customer})
        self.customers.update(customer, {"invoice_settings": {"default_payment_method": method.id}})
        return method


def refused(call, *args):
    """The error that an SDK call gets, with its `status`."""
    with pytest.raises(stripe.StripeError) as caught:
        call(*args)
    fields = {"code": None, "param": None} | caught.value.json_body["error"]
    return SimpleNamespace(status=caught.value.http_status, headers=caught.value.headers, **fields)


def ids(listed):
    return [each.id for each in listed.data]
