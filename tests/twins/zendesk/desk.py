"""A small help desk behind the real relay, and two ways to call it: zenpy, and plain HTTP for the wire's details."""

import requests
from zenpy import Zenpy

from greenroom_core.wire import Mail

ANA, BEN, MARIA, BILLING = 101, 102, 201, 301
CASE, PAYOUT, URGENT, AMOUNT = 401, 402, 403, 404
DAY = 86400

PEOPLE = {
    "groups": [{"id": BILLING, "name": "Billing"}],
    "users": [
        {"id": ANA, "name": "Ana Ruiz", "email": "ana@example.com", "external_id": "CUS-Ana"},
        {"id": BEN, "name": "Ben Ode", "email": "ben@example.com"},
        {"id": MARIA, "name": "Maria", "email": "maria@example.com", "role": "agent", "default_group_id": BILLING},
    ],
}
FIELDS = [
    {"id": CASE, "title": "Case"},
    {
        "id": PAYOUT,
        "title": "Payout",
        "type": "tagger",
        "custom_field_options": [{"name": "Refund", "value": "refund"}, {"name": "Credit", "value": "credit"}],
    },
    {"id": URGENT, "title": "Urgent", "type": "checkbox", "tag": "rush"},
    {"id": AMOUNT, "title": "Amount", "type": "integer"},
]


class Desk:
    def __init__(self, world):
        self.world = world
        self.email, self.token = world.env["ZENDESK_EMAIL"], world.env["ZENDESK_API_KEY"]
        self.zenpy = Zenpy(subdomain="example", email=self.email, token=self.token, disable_cache=True)

    def call(self, method, path, json=None, *, user=None, **more):
        more.setdefault("auth", (f"{user or self.email}/token", self.token))
        url = path if path.startswith("http") else f"{self.world.env['ZENDESK_BASE_URL']}/api/v2{path}"
        return requests.request(method, url, json=json, timeout=30, **more)

    def get(self, path, **params):
        response = self.call("GET", path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def open(self, sender="ana@example.com", **fields):
        """A customer opens a ticket. Returns its id."""
        return self.world.act("zendesk", "ticket", {"from": sender, **fields}).saved["id"]

    def mail(self, content, to=None):
        """Someone mails support. Returns the `Acted`, if any."""

        def perform():
            world, address = self.world.world, to or self.world.env["ZENDESK_SUPPORT_EMAIL"]
            tx = world.begin("zendesk", "person")
            acted = world.twins["zendesk"].take_mail(tx, Mail("bounce@example.com", (address,), bytes(content)))
            world.commit(tx, "step", {"event": "act", "do": "email", "key": None, "target": None})
            return acted

        return self.world.inside(perform)

    def create(self, **ticket):
        return self.call("POST", "/tickets", {"ticket": {"comment": {"body": "Hello"}, **ticket}})

    def update(self, id, **ticket):
        return self.call("PUT", f"/tickets/{id}", {"ticket": ticket})

    def ticket(self, id):
        return self.world.record(f"zendesk/ticket/{id}")

    def facts(self):
        """The name and text of each effect of Zendesk's so far."""
        return [(e["name"], e.get("text")) for e in self.world.effects() if e["service"] == "zendesk"]

    def mails(self):
        self.world.drain()
        return self.world.effects("mail.sent")
