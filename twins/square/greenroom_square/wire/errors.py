"""Square's errors: a code, and the category and status that go with it."""

from greenroom_core.errors import Invalid
from greenroom_core.records import Kind, Record, View
from greenroom_core.wire import Response, Trouble

_CODES = {
    ("AUTHENTICATION_ERROR", 401): "UNAUTHORIZED ACCESS_TOKEN_EXPIRED ACCESS_TOKEN_REVOKED CLIENT_DISABLED",
    ("AUTHENTICATION_ERROR", 403): "FORBIDDEN INSUFFICIENT_SCOPES APPLICATION_DISABLED",
    ("INVALID_REQUEST_ERROR", 404): "NOT_FOUND",
    ("INVALID_REQUEST_ERROR", 408): "REQUEST_TIMEOUT",
    ("INVALID_REQUEST_ERROR", 409): "CONFLICT",
    ("INVALID_REQUEST_ERROR", 413): "REQUEST_ENTITY_TOO_LARGE",
    ("RATE_LIMIT_ERROR", 429): "RATE_LIMITED",
    ("API_ERROR", 500): "INTERNAL_SERVER_ERROR",
    ("API_ERROR", 501): "NOT_IMPLEMENTED",
    ("API_ERROR", 502): "BAD_GATEWAY",
    ("API_ERROR", 503): "SERVICE_UNAVAILABLE TEMPORARY_ERROR",
    ("API_ERROR", 504): "GATEWAY_TIMEOUT",
    ("PAYMENT_METHOD_ERROR", 400): (
        "GENERIC_DECLINE CARD_DECLINED CARD_DECLINED_CALL_ISSUER CARD_DECLINED_VERIFICATION_REQUIRED CARD_EXPIRED "
        "CARD_NOT_SUPPORTED CVV_FAILURE ADDRESS_VERIFICATION_FAILURE INVALID_EXPIRATION EXPIRATION_FAILURE "
        "INVALID_ACCOUNT INVALID_CARD INSUFFICIENT_FUNDS PAN_FAILURE TRANSACTION_LIMIT VOICE_FAILURE"
    ),
    ("REFUND_ERROR", 400): (
        "REFUND_AMOUNT_INVALID REFUND_ALREADY_PENDING REFUND_DECLINED REFUND_ERROR_PAYMENT_NEEDS_COMPLETION "
        "PAYMENT_NOT_REFUNDABLE PAYMENT_NOT_REFUNDABLE_DUE_TO_DISPUTE INSUFFICIENT_PERMISSIONS_FOR_REFUND"
    ),
}
_CLASS_OF = {code: key for key, codes in _CODES.items() for code in codes.split()}

FieldPath = tuple[str | int, ...]


class SquareError(Invalid):
    def __init__(self, code: str, detail: str, *field: str | int, missing: tuple[Kind, str] | None = None) -> None:
        super().__init__(detail, field=field, missing=missing)
        self.code = code
        self.category, self.status = _CLASS_OF.get(code, ("INVALID_REQUEST_ERROR", 400))

    def to_json(self) -> Record:
        error = {"category": self.category, "code": self.code, "detail": self.message}
        return error | {"field": dotted(self.field)} if self.field else error

    def response(self) -> Response:
        return Response(self.status, {"errors": [self.to_json()]}, refused=self.code)


def dotted(field: FieldPath) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in field).removeprefix(".")


def missing_parameter(*field: str | int) -> SquareError:
    return SquareError("MISSING_REQUIRED_PARAMETER", f"Missing required parameter {dotted(field)}.", *field)


def require(view: View, kind: Kind, id: str, *field: str | int) -> Record:
    """The record with this id, or else Square's 404."""
    record = view.get(kind, id)
    if record is None:
        detail = f"Could not find {kind.name.replace('_', ' ')} with id `{id}`."
        raise SquareError("NOT_FOUND", detail, *field, missing=(kind, id))
    return record


def error_for(trouble: Trouble) -> SquareError:
    code, detail = {
        "auth_error": ("UNAUTHORIZED", "This request could not be authorized."),
        "rate_limit": ("RATE_LIMITED", "The rate limit was exceeded. Try again later."),
        "server_error": ("INTERNAL_SERVER_ERROR", "An internal error occurred."),
        "refuse": (trouble.detail.upper() or "BAD_REQUEST", "The request was refused."),
        "unsupported": ("NOT_IMPLEMENTED", trouble.detail),
        "too_large": ("REQUEST_ENTITY_TOO_LARGE", trouble.detail),
    }[trouble.kind]
    return SquareError(code, detail)
