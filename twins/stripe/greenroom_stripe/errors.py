"""Stripe's refusals."""

from typing import Any

from greenroom_core.errors import Invalid
from greenroom_core.records import Record

Path = tuple[str | int, ...]


def spell(path: Path) -> str:
    """A parameter as Stripe writes it: `items[0][price]`."""
    return "".join(f"[{part}]" if place else str(part) for place, part in enumerate(path))


class StripeError(Invalid):
    """A refusal by an endpoint that began its work. Stripe stores it under the request's idempotency key."""

    stored = True
    commits = False

    def __init__(
        self,
        message: str,
        *field: str | int,
        code: str | None = None,
        status: int = 400,
        type: str = "invalid_request_error",
        **more: Any,
    ) -> None:
        super().__init__(message, field=field)
        self.status = status
        self.error: Record = {"type": type, "message": message} | ({"param": spell(field)} if field else {}) | more
        if code is not None:
            self.error |= {"code": code, "doc_url": f"https://stripe.com/docs/error-codes/{code.replace('_', '-')}"}


class BadRequest(StripeError):
    """A refusal before any work began, which leaves the idempotency key free."""

    stored = False


class Declined(StripeError):
    """A card was declined. The failed attempt stays on record."""

    commits = True


def missing_param(*field: str | int) -> BadRequest:
    return BadRequest(f"Missing required param: {spell(field)}.", *field, code="parameter_missing")


def only_one(first: str, second: str) -> BadRequest:
    return BadRequest(f"Received both {first} and {second} parameters. Please pass in only one.")
