"""The errors that the relay answers in the twin's place, in Stripe's shapes."""

from dataclasses import replace

from greenroom_core.ids import derive
from greenroom_core.wire import Request, Response, Trouble
from greenroom_stripe.cards import DECLINES, decline_error
from greenroom_stripe.errors import StripeError
from greenroom_stripe.wire.auth import masked, presented
from greenroom_stripe.wire.dispatch import refusal
from greenroom_stripe.wire.versions import API_VERSION

_NO_KEY = (
    "You did not provide an API key. You need to provide your API key in the Authorization header, using Bearer auth "
    "(e.g. 'Authorization: Bearer YOUR_SECRET_KEY'). See https://stripe.com/docs/api#authentication for details, or "
    "we can help at https://support.stripe.com/."
)
_NO_RETRY = {"Stripe-Should-Retry": "false"}
_CODES: dict[str, tuple[int, str, dict[str, str]]] = {
    "rate_limit": (
        429,
        "Request rate limit exceeded. Learn more about rate limits here https://stripe.com/docs/rate-limits.",
        {"Stripe-Rate-Limited-Reason": "global-rate"},
    ),
    "lock_timeout": (
        429,
        "This object cannot be accessed right now because another API request or Stripe process is currently "
        "accessing it. If you see this error intermittently, retry the request.",
        {"Stripe-Should-Retry": "true"},
    ),
    "idempotency_key_in_use": (
        409,
        "There is currently another in-progress request using this Idempotent Key (that probably means you submitted "
        "twice, and the other request is still going through). Please try again later.",
        {},
    ),
    "resource_missing": (404, "No such object.", {}),
    "api_key_expired": (401, "Expired API Key provided.", {}),
}


def answer(request: Request, trouble: Trouble) -> Response:
    if trouble.kind == "auth_error":
        key = presented(request)
        error = StripeError(f"Invalid API Key provided: {masked(key)}" if key else _NO_KEY, status=401)
        return replace(refusal(error), headers={"Www-Authenticate": 'Bearer realm="Stripe"'})
    error, headers = _error(trouble)
    request_id = f"req_{derive(ascii((request.path, request.headers.get('idempotency-key'))), 14)}"
    return replace(refusal(error), headers={"Request-Id": request_id, "Stripe-Version": API_VERSION} | headers)


def _error(trouble: Trouble) -> tuple[StripeError, dict[str, str]]:
    if trouble.kind == "server_error":
        return StripeError("An unknown error occurred", status=500, type="api_error"), {}
    if trouble.kind == "unsupported":
        return StripeError(trouble.detail, status=501, type="api_error"), _NO_RETRY
    if trouble.kind == "too_large":
        return StripeError(trouble.detail, status=413), _NO_RETRY
    code = "rate_limit" if trouble.kind == "rate_limit" else trouble.detail
    if code in DECLINES or code == "card_declined":
        return decline_error(code if code in DECLINES else "generic_decline"), _NO_RETRY
    status, message, headers = _CODES.get(code, (400, f"The request was refused: {code}.", _NO_RETRY))
    type = "idempotency_error" if status == 409 else "invalid_request_error"
    return StripeError(message, code=code, status=status, type=type), headers
