"""From an authenticated request to its answer."""

from dataclasses import replace
from itertools import chain

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.ids import HEX, derive
from greenroom_core.routes import Route
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Call, Request, Response
from greenroom_stripe import aftermath
from greenroom_stripe.errors import BadRequest, StripeError
from greenroom_stripe.kinds import ACCOUNTS, KINDS
from greenroom_stripe.objects import dead_link
from greenroom_stripe.resources import clocks
from greenroom_stripe.webhooks import publish
from greenroom_stripe.wire import idempotency
from greenroom_stripe.wire.additions import as_released
from greenroom_stripe.wire.expand import render
from greenroom_stripe.wire.form import Form, decode, plain, readable
from greenroom_stripe.wire.older_params import upgraded
from greenroom_stripe.wire.params import Many, Params
from greenroom_stripe.wire.routes import CONTROL_PREFIX, Endpoint, Sketch, table
from greenroom_stripe.wire.validation import validate
from greenroom_stripe.wire.versions import default_version, read_version


class _Expand(Params):
    expand: Many[str] = Field(default_factory=list)


_NO_PARAMS = Params.model_construct()


def describe(request: Request) -> Call:
    params: object
    try:
        params = readable(decode(request))
    except BadRequest:
        params = request.body.decode(errors="replace") or plain(request.query)
    writes = request.method not in ("GET", "HEAD") and request.path != "/v1/invoices/create_preview"
    return Call(_path(request), params, writes, _key(request))


def handle(request: Request, tx: Transaction) -> Response:
    key = tx.idempotency_key = _key(request)
    version, sent, executed = default_version(tx), None, False
    refused = None
    try:
        route, endpoint, ids = _match(request, tx)
        version = read_version(plain(request.headers.get("stripe-version", "")) or version)
        form = decode(request)
        if key is not None and request.method == "POST":
            sent = idempotency.fingerprint(_path(request), form)
        response = idempotency.replay(tx, key, sent) if key and sent else None
        if response is None:
            response, executed = _execute(tx, route, endpoint, ids, form, version), True
    except StripeError as error:
        if not error.commits:
            tx.rollback()
        refused, response, executed = error, refusal(error), error.stored
    # Reads count apart, so that polling changes no id in an event.
    request_id = f"req_{tx.token('read' if request.method == 'GET' else 'write', 14)}"
    if refused:
        log = {"request_log_url": dead_link("dashboard", f"test/logs/{request_id}")}
        response = replace(response, body={"error": as_released(refused.error, version, tx.now) | log})
    headers = {"Request-Id": request_id, "Stripe-Version": version} | _own_account(request, tx)
    if request.method == "POST":
        headers |= {"Idempotency-Key": key or derive(request_id, 32, HEX), "Original-Request": request_id}
        headers |= {"Stripe-Should-Retry": "false"} if executed else {}
    elif key and request.method == "DELETE":
        headers["Idempotency-Key"] = key
    if executed:
        aftermath.follow(tx)
        publish(tx, request_id)
        if key and sent:
            idempotency.store(tx, key, sent, request_id, response)
    headers.update(response.headers)
    return Response(response.status, response.body, headers, response.refused, response.replayed)


def refusal(error: StripeError) -> Response:
    return Response(error.status, {"error": error.error}, refused=error.message)


def _path(request: Request) -> str:
    return plain(request.path)


def _key(request: Request) -> str | None:
    return plain(request.headers.get("idempotency-key", "")) or None


def _match(request: Request, tx: Transaction) -> tuple[Route[Endpoint], Endpoint, list[str]]:
    found = table().match(request.method, _path(request))
    # A trailing slash is an empty id, which must not turn an update into a create.
    if found is None or request.path.endswith("/") or (tx.by == "app" and found[0].template.startswith(CONTROL_PREFIX)):
        raise BadRequest(
            f"Unrecognized request URL ({request.method}: {_path(request)}). "
            "Please see https://stripe.com/docs or we can help at https://support.stripe.com/.",
            status=404,
        )
    route, ids = found
    if route.handler is None:
        raise Unsupported(str(route))
    if request.headers.get("stripe-account") and not _own_account(request, tx):
        raise Unsupported("the header Stripe-Account for a connected account")
    if request.headers.get("stripe-context"):
        raise Unsupported("the header Stripe-Context")
    return route, route.handler, ids


def _own_account(request: Request, tx: Transaction) -> dict[str, str]:
    """The header to echo, where it names the key's own account, as dj-stripe's does on each read."""
    named = request.headers.get("stripe-account")
    return {"Stripe-Account": named} if named and tx.get(ACCOUNTS, named) is not None else {}


def _execute(
    tx: Transaction, route: Route[Endpoint], endpoint: Endpoint, ids: list[str], form: Form, version: str
) -> Response:
    form = upgraded(form, route.name, version)
    expand = validate(_Expand, {"expand": form["expand"]}, route) if "expand" in form else None
    form.pop("expand", None)
    params = _NO_PARAMS if endpoint.model is Params and not form else validate(endpoint.model, form, route)
    try:
        with clocks.time_of(tx, chain(ids, map(form.get, ("customer", "subscription", "invoice", "test_clock")))):
            result = endpoint.handler(tx, params, *ids)
        answer = result.record if isinstance(result, Sketch) else result
        body = render(tx, answer, expand.expand if expand else (), version)
    except Unsupported as gap:
        raise Unsupported(f"{gap.what} in {route}") from gap
    if isinstance(result, Sketch):
        _undo(tx)
    return Response(200, body)


def _undo(tx: Transaction) -> None:
    """Forget the writes, but not which of the lasting records were shown."""
    shown = [ref.split("/", 2)[1:] for ref in tx.shown]
    tx.rollback()
    for name, id in shown:
        if tx.ever(KINDS[name], id):
            tx.show(KINDS[name], id)
