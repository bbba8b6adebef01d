"""The webhooks that an account has set up. Their `endpoint` is only stored: deliveries go where the operator said."""

from typing import Any, Literal

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk.account import stamps
from greenroom_zendesk.kinds import TRIGGERS, WEBHOOKS
from greenroom_zendesk.values import Params
from greenroom_zendesk.webhooks import EVENT, TYPES, ULID, signing_secret
from greenroom_zendesk.wire.context import Context
from greenroom_zendesk.wire.errors import ApiError, require
from greenroom_zendesk.wire.paging import CURSOR, cursor_page
from greenroom_zendesk.wire.routes import route

_REQUIRED = ("name", "endpoint", "http_method", "request_format", "status")
_SUBSCRIPTIONS = ("conditional_ticket_events", *(EVENT + type for type in TYPES if "." in type))


class Authentication(Params):
    type: Literal["basic_auth", "bearer_token", "api_key"]
    add_position: Literal["header"] = "header"
    data: dict[str, Any] | None = None


class WebhookParams(Params):
    name: str | None = None
    description: str | None = None
    endpoint: str | None = None
    http_method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    request_format: Literal["json", "xml", "form_encoded"] | None = None
    status: Literal["active", "inactive"] | None = None
    subscriptions: list[str] | None = None
    authentication: Authentication | None = None


def create_webhook(tx: Transaction, params: WebhookParams, user_id: int, id: str | None = None) -> Record:
    blank = {"id": id or "01" + tx.token("webhook", 24, ULID), "subscriptions": [], "created_by": str(user_id)}
    return tx.create(WEBHOOKS, _revised(tx, blank | {"created_at": stamps(tx)["created_at"]}, params, whole=True))


def require_deliverable(webhook: Record) -> None:
    """Every delivery is a signed POST of JSON. A webhook that is set up otherwise may be stored, but not used."""
    if (webhook["http_method"], webhook["request_format"]) != ("POST", "json") or "authentication" in webhook:
        raise Unsupported("a delivery by a webhook that has authentication, or is not a POST of JSON")


def _revised(tx: Transaction, before: Record, params: WebhookParams, *, whole: bool) -> Record:
    webhook = before | params.given(*_REQUIRED, "description", "subscriptions")
    for name in _REQUIRED:
        if not webhook.get(name) or (whole and not getattr(params, name)):
            raise _refusal(name, "is required")
    if not webhook["endpoint"].startswith(("https://", "http://")):
        raise _refusal("endpoint", "must be a URL")
    if auth := params.authentication:  # a password, a token or a key is never kept
        named = {name: value for name, value in (auth.data or {}).items() if name in ("username", "name")}
        webhook["authentication"] = {"type": auth.type, "add_position": "header"} | ({"data": named} if named else {})
    elif params.sent("authentication"):
        webhook.pop("authentication", None)
    for subscription in webhook["subscriptions"]:
        if subscription not in _SUBSCRIPTIONS:
            raise Unsupported(f"the webhook subscription {subscription}")
    called = (a["value"][0] for t in tx.scan(TRIGGERS) for a in t["actions"] if a["field"] == "notification_webhook")
    if any(name.startswith(EVENT) for name in webhook["subscriptions"]) or webhook["id"] in called:
        require_deliverable(webhook)
    return webhook


def _refusal(name: str, reason: str) -> ApiError:
    error = {"code": "InvalidValue", "title": "Invalid value", "detail": f"{name} {reason}"}
    return ApiError(400, {"errors": [error]}, f"The webhook's {name} {reason}.", field=(name,))


def _shown(ctx: Context, webhook: Record) -> Record:
    ctx.tx.show(WEBHOOKS, webhook["id"])
    return webhook


def _change(ctx: Context, id: str, *, whole: bool) -> Response:
    webhook = _revised(ctx.tx, require(ctx.tx, WEBHOOKS, id), ctx.wrapped("webhook", WebhookParams), whole=whole)
    ctx.tx.put(WEBHOOKS, webhook | {"updated_at": stamps(ctx.tx)["updated_at"], "updated_by": str(ctx.user["id"])})
    return Response(204)


@route("GET /webhooks", *CURSOR, "filter[name_contains]", "filter[status]", admins=True)
def index(ctx: Context) -> Record:
    words, status = ctx.query.get("filter[name_contains]", "").casefold(), ctx.query.get("filter[status]")
    found = (w for w in ctx.tx.scan(WEBHOOKS) if words in w["name"].casefold() and status in (None, "", w["status"]))
    page, beside = cursor_page(ctx, found, lambda webhook: webhook["created_at"])
    whole = not beside["meta"]["has_more"]  # this service gives no cursor with its last page
    return {"webhooks": [_shown(ctx, webhook) for webhook in page]} | (
        {"meta": {"has_more": False}} if whole else beside
    )


@route("POST /webhooks", admins=True)
def create(ctx: Context) -> Response:
    webhook = create_webhook(ctx.tx, ctx.wrapped("webhook", WebhookParams), ctx.user["id"])
    return Response(201, {"webhook": _shown(ctx, webhook)})


@route("GET /webhooks/{id}", admins=True)
def show(ctx: Context, id: str) -> Record:
    return {"webhook": _shown(ctx, require(ctx.tx, WEBHOOKS, id))}


@route("PUT /webhooks/{id}", admins=True)
def update(ctx: Context, id: str) -> Response:
    return _change(ctx, id, whole=True)


@route("PATCH /webhooks/{id}", admins=True)
def patch(ctx: Context, id: str) -> Response:
    return _change(ctx, id, whole=False)


@route("DELETE /webhooks/{id}", admins=True)
def delete(ctx: Context, id: str) -> Response:
    ctx.tx.delete(WEBHOOKS, require(ctx.tx, WEBHOOKS, id)["id"])
    return Response(204)


@route("GET /webhooks/{id}/signing_secret", admins=True)
def secret(ctx: Context, id: str) -> Record:
    require(ctx.tx, WEBHOOKS, id)
    return {"signing_secret": {"algorithm": "SHA256", "secret": signing_secret(ctx.request.site)}}
