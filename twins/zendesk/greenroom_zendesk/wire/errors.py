"""Zendesk's errors. They share no one envelope."""

from typing import Any

from greenroom_core.errors import Invalid
from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_zendesk.kinds import is_deleted

Path = tuple[str | int, ...]

_DESCRIBED = {
    "RecordNotFound": (404, "Not found"),
    "InvalidEndpoint": (404, "Not found"),
    "RecordInvalid": (422, "Record validation errors"),
    "TooManyValues": (400, "Parameter  cannot specify more than 100 values"),
    "IdempotentRequestError": (400, "Request parameters don't match the given idempotency key."),
    "APIRateLimitExceeded": (429, "Number of allowed API requests per minute exceeded"),
    "InternalError": (500, "An internal error occurred"),
    "UpdateConflict": (
        409,
        "Safe Update prevented the update due to outdated ticket data. "
        "Please fetch the latest ticket data and try again.",
    ),
}


class ApiError(Invalid):
    def __init__(
        self, status: int, body: Record, message: str, *, field: Path = (), missing: tuple[Kind, str] | None = None
    ) -> None:
        super().__init__(message, field=field, missing=missing)
        self.status = status
        self.body = body

    def response(self) -> Response:
        headers = {"Retry-After": "1"} if self.status == 429 else {}
        return Response(self.status, self.body, headers, refused=self.message)


def described(status: int, code: str, description: str, **more: Any) -> ApiError:
    return ApiError(status, {"error": code, "description": description, **more}, f"{code}: {description}")


def coded(code: str, **more: Any) -> ApiError:
    """The error that Zendesk names `code`. One that the twin does not know is a 422."""
    if code == "Forbidden":
        return forbidden()
    status, description = _DESCRIBED.get(code, (422, "The request was refused"))
    return described(status, code, description, **({"details": {}} if code == "RecordInvalid" else {}) | more)


def unauthenticated(*, bearer: bool) -> ApiError:
    if bearer:
        reason = "The access token provided is expired, revoked, malformed or invalid for other reasons."
        return ApiError(401, {"error": "invalid_token", "error_description": reason}, "invalid_token")
    return ApiError(401, {"error": "Couldn't authenticate you"}, "Couldn't authenticate you")


def forbidden() -> ApiError:
    message = (
        "You do not have access to this page. Please contact the account owner of this help desk for further help."
    )
    return ApiError(403, {"error": {"title": "Forbidden", "message": message}}, "Forbidden")


def bad_attribute(name: str, reason: str) -> ApiError:
    message = f"You passed an invalid value for the {name} attribute. {reason}"
    return ApiError(400, {"error": {"title": "Invalid attribute", "message": message}}, message)


def bad_paging(title: str, code: str = "InvalidPaginationParameter") -> ApiError:
    return ApiError(400, {"errors": [{"code": code, "title": title}]}, f"{code}: {title}")


def invalid_record(
    key: str, entries: list[Record], *, field: Path = (), missing: tuple[Kind, str] | None = None
) -> ApiError:
    message = "; ".join(entry["description"] for entry in entries) + "."
    return ApiError(422, coded("RecordInvalid", details={key: entries}).body, message, field=field, missing=missing)


def invalid(
    key: str, description: str, error: str = "InvalidValue", *, field: Path, missing: tuple[Kind, str] | None = None
) -> ApiError:
    """A 422 with one complaint, listed under `key`. `field` is the parameter at fault."""
    return invalid_record(key, [{"description": description, "error": error}], field=field, missing=missing)


def blank(name: str) -> ApiError:
    return invalid(name, f"{name.capitalize().replace('_', ' ')}: cannot be blank", "BlankValue", field=(name,))


def missing_parameter(name: str) -> ApiError:
    return described(400, "ParameterMissing", f"Parameter {name} is required")


def require(tx: Transaction, kind: Kind, id: str | int) -> Record:
    record = tx.get(kind, id)
    if record is None:
        message = f"There is no {kind.name} with the id {id}."
        raise ApiError(404, coded("RecordNotFound").body, message, missing=(kind, str(id)))
    return record


def require_live(tx: Transaction, kind: Kind, id: str | int) -> Record:
    record = require(tx, kind, id)
    if is_deleted(kind, record):
        raise coded("RecordNotFound")
    return record


def referred(tx: Transaction, kind: Kind, id: int, key: str, field: Path) -> Record:
    """The record that a parameter names."""
    record = tx.get(kind, id)
    if record is None or is_deleted(kind, record):
        raise invalid(key, f"{key.capitalize()}: {id} is invalid", field=field, missing=(kind, str(id)))
    return record
