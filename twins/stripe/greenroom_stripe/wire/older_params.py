"""Reading the parameters of earlier API versions as today's."""

import re
from functools import cache

from greenroom_core.errors import Unsupported
from greenroom_stripe.errors import BadRequest, only_one
from greenroom_stripe.wire.form import Form
from greenroom_stripe.wire.validation import unknown_param
from greenroom_stripe.wire.versions import before

_UPCOMING = "GET /v1/invoices/upcoming"
_PREVIEWS = (_UPCOMING, "POST /v1/invoices/create_preview")
_SUBSCRIBING = ("POST /v1/subscriptions", "POST /v1/subscriptions/{}")


def upgraded(form: Form, route: str, version: str) -> Form:
    route, form = _nameless(route), dict(form)
    if before(version, "basil"):
        _from_acacia(form, route)
    elif route == _UPCOMING:
        raise BadRequest(
            "The Upcoming Invoice API has been deprecated. Use the Create Preview Invoice API.", status=404
        )
    if before(version, "clover") and route == "POST /v1/promotion_codes" and "coupon" in form:
        form["promotion"] = {"type": "coupon", "coupon": form.pop("coupon")}
    if before(version, "clover") and route == "POST /v1/subscriptions":
        form.setdefault("billing_mode", {"type": "classic"})
    if not before(version, "endive"):
        if "payment_method_types" in form:
            raise unknown_param("payment_method_types")
    elif route.startswith("POST /v1/subscriptions/"):
        form = _anchored(form)
    elif route in _PREVIEWS and isinstance(form.get("subscription_details"), dict):
        form["subscription_details"] = _anchored(form["subscription_details"])
    return form


@cache
def _nameless(route: str) -> str:
    return re.sub(r"\{\w+\}", "{}", route)


def _anchored(form: Form) -> Form:
    anchor = form.get("billing_cycle_anchor")
    if not isinstance(anchor, str):
        return form
    return form | {"billing_cycle_anchor": {"type": "timestamp" if anchor.isdigit() else anchor}}


def _from_acacia(form: Form, route: str) -> None:
    for name in ("coupon", "promotion_code"):
        if name in form and route in (*_SUBSCRIBING, *_PREVIEWS):
            if "discounts" in form:
                raise only_one(name, "discounts")
            id = form.pop(name)
            form["discounts"] = id and {"0": {name: id}}
        elif name in form and route in ("POST /v1/customers", "POST /v1/customers/{}"):
            raise Unsupported(f"the parameter {name} of {route}")
    if route.startswith("POST /v1/invoiceitems") or route.endswith("/lines/{}"):
        _priced(form)
    elif route.endswith("_lines") and isinstance(form.get("lines"), dict):
        form["lines"] = {
            at: _priced(dict(line)) if isinstance(line, dict) else line for at, line in form["lines"].items()
        }
    elif "/v1/credit_notes" in route and "refund" in form:
        form["refunds"] = {"0": {"refund": form.pop("refund")}}
    elif route == _UPCOMING:
        flat = [name for name in form if name.startswith("subscription_") and name != "subscription_details"]
        if flat and "subscription_details" in form:
            raise only_one(flat[0], "subscription_details")
        if flat:
            form["subscription_details"] = {name.removeprefix("subscription_"): form.pop(name) for name in flat}


def _priced(form: Form) -> Form:
    if "price" in form:
        form["pricing"] = {"price": form.pop("price")}
    if "unit_amount" in form:
        form["unit_amount_decimal"] = form.pop("unit_amount")
    return form
