"""A twin of Tipjar, an invented service that takes tips and gives them back."""

import hmac

import orjson

from greenroom_core.effects import Effect
from greenroom_core.errors import Unsupported
from greenroom_core.jsonbody import json_or_text
from greenroom_core.records import Kind, Links, mailto
from greenroom_core.routes import RouteTable
from greenroom_core.twin import ApiTwin, Collection
from greenroom_core.values import Model, Whole
from greenroom_core.wire import Call, Response, Signed

STATUSES = {"auth_error": 401, "rate_limit": 429, "refuse": 400, "too_large": 413, "unsupported": 501}

TIPS = Kind("tipjar", "tip", links=lambda tip, view: Links("case", parties=(mailto(tip["email"]),)))


class SeededTip(Model):
    id: str
    email: str
    amount: Whole


def give_back(tx, id):
    if (tip := tx.get(TIPS, id)) is None:
        return Response(404, {"error": "no such tip"}, refused="no such tip")
    tip = tx.replace(TIPS, tip, returns=tip["returns"] + 1)
    tx.show(TIPS, id)
    tx.send_webhook("tip.returned", tip, about=[TIPS.ref(id)])
    return Response(200, tip)


ROUTES = RouteTable({"POST /tipjar/tips/{id}/return": [], "GET /tipjar/tips": []})
ROUTES.serve("POST", "/tipjar/tips/{id}/return", give_back)


class TipjarTwin(ApiTwin):
    service = "tipjar"
    kinds = (TIPS,)
    prefixes = ("/tipjar/",)
    webhook_types = ("tip.returned",)
    collections = {"tips": Collection(SeededTip, lambda tx, tip: tx.create(TIPS, tip.model_dump() | {"returns": 0}))}

    def environment(self, site):
        return {"TIPJAR_URL": site.origin, "TIPJAR_KEY": self.credentials(site)[0]}

    def credentials(self, site):
        return ["tj_" + site.secret("key", 24)]

    def signing_secret(self, site):
        return site.secret("signing", 24)

    def presented(self, request):
        return request.headers.get("authorization", "").removeprefix("Bearer ") or None

    def knows(self, method, path):
        return ROUTES.match(method, path) is not None

    def paths(self):
        return [(route.method, route.template) for route in ROUTES]

    def describe(self, request):
        return Call(request.path, json_or_text(request.body), write=request.method != "GET")

    def handle(self, request, tx):
        if (found := ROUTES.match(request.method, request.path)) is None:
            return Response(404, {"error": "no such route"}, refused="no such route")
        route, values = found
        if route.handler is None:
            raise Unsupported(str(route))
        return route.handler(tx, *values)

    def trouble(self, request, trouble):
        return Response(STATUSES.get(trouble.kind, 500), {"error": trouble.detail or trouble.kind})

    def effects(self, changes, view):
        for change in changes:
            if change.before is not None:
                money = {"amount": change.record["amount"], "currency": "usd"}
                yield Effect("refund.issued", change, money | {"customer": None, "charge": change.id})

    def sign(self, webhook, site, wall):
        body = orjson.dumps(webhook.payload)
        signature = hmac.new(self.signing_secret(site).encode(), body, "sha256").hexdigest()
        return Signed({"Content-Type": "application/json", "Tipjar-Signature": signature}, body)

    def retry_after(self, webhook, outcome):
        return 60 if webhook.attempt < 3 else None
