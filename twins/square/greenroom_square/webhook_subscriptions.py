"""Webhook subscriptions. They are stored and listed; deliveries go only to the URL that the operator wired."""

from dataclasses import replace
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

from pydantic import Field

from greenroom_core.ids import HEX
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_core.wire import Request, Response
from greenroom_square.kinds import WEBHOOK_SUBSCRIPTIONS, present
from greenroom_square.wire.dispatch import API_VERSION, Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.paging import Paged, page
from greenroom_square.wire.params import Day, Id, Params, SortOrder, parse
from greenroom_square.wire.sparse import merged

routes = Routes()


class Endpoint(Params):
    name: str | None = Field(None, max_length=64)
    enabled: bool = True
    event_types: list[Id] = Field(min_length=1, max_length=500)
    notification_url: str = Field(max_length=2048, pattern=r"^https?://[^\s/]+\S*$")
    api_version: Day = API_VERSION


class NewEndpoint(Params):
    subscription: Endpoint


class EndpointUpdate(Params):
    subscription: dict[str, Any]


class ListEndpoints(Paged):
    limit: Whole = Field(100, ge=1, le=100)
    include_disabled: bool = False
    sort_order: SortOrder = "ASC"


class AsOf(Params):
    api_version: Day | None = None  # every version gets the same shapes, and so the same events


@routes("POST /v2/webhooks/subscriptions", NewEndpoint, key=Key(45, required=False))
def create(tx: Transaction, params: NewEndpoint) -> Record:
    return {"subscription": create_endpoint(tx, params.subscription)}


@routes("GET /v2/webhooks/subscriptions", ListEndpoints)
def list_endpoints(tx: Transaction, params: ListEndpoints) -> Record:
    return page(
        tx,
        WEBHOOK_SUBSCRIPTIONS,
        params,
        lambda endpoint: endpoint["enabled"] or params.include_disabled,
        descending=params.sort_order == "DESC",
        under="subscriptions",
    )


@routes("GET /v2/webhooks/subscriptions/{subscription_id}")
def retrieve(tx: Transaction, id: str) -> Record:
    return {"subscription": require(tx, WEBHOOK_SUBSCRIPTIONS, id)}


@routes("PUT /v2/webhooks/subscriptions/{subscription_id}", EndpointUpdate)
def update(tx: Transaction, id: str, params: EndpointUpdate) -> Record:
    old = require(tx, WEBHOOK_SUBSCRIPTIONS, id)
    sent = parse(NewEndpoint, {"subscription": merged(old, params.subscription)}, route="a webhook subscription")
    kept = {"id": id, "created_at": old["created_at"]}
    return {"subscription": tx.put(WEBHOOK_SUBSCRIPTIONS, kept | _checked(tx, sent.subscription))}


@routes("DELETE /v2/webhooks/subscriptions/{subscription_id}")
def delete(tx: Transaction, id: str) -> Record:
    tx.delete(WEBHOOK_SUBSCRIPTIONS, require(tx, WEBHOOK_SUBSCRIPTIONS, id)["id"])
    return {}


@routes("GET /v2/webhooks/event-types", AsOf)
def list_event_types(tx: Transaction, params: AsOf) -> Record:
    return {"event_types": event_types()}


def event_types() -> list[str]:
    """All of Square's, of which the twin sends some."""
    return (files("greenroom_square") / "event_types.txt").read_text(encoding="utf-8").split()


def create_endpoint(tx: Transaction, endpoint: Endpoint, id: str | None = None) -> Record:
    made = {"id": id or "wbhk_" + tx.token("webhook", 32, HEX), "created_at": _now(tx)}
    return tx.create(WEBHOOK_SUBSCRIPTIONS, made | _checked(tx, endpoint))


def with_signature_key(request: Request, response: Response, key: str) -> Response:
    """Add the key that signs the deliveries, which no record may hold, to a created or retrieved subscription."""
    if request.method == "PUT" or "notification_url" not in response.body.get("subscription", ()):
        return response
    return replace(response, body={"subscription": response.body["subscription"] | {"signature_key": key}})


def _checked(tx: Transaction, endpoint: Endpoint) -> Record:
    if unknown := set(endpoint.event_types) - set(event_types()):
        raise SquareError("INVALID_VALUE", f"`{min(unknown)}` is not an event type.", "subscription", "event_types")
    return present(endpoint.given(*Endpoint.model_fields)) | {"updated_at": _now(tx)}


def _now(tx: Transaction) -> str:
    return f"{datetime.fromtimestamp(tx.now, UTC):%Y-%m-%d %H:%M:%S} +0000 UTC"
