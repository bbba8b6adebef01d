"""Reading a form into a route's parameters, with Stripe's own errors."""

from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from greenroom_core.errors import Unsupported
from greenroom_core.routes import Route
from greenroom_stripe.errors import BadRequest, Path, missing_param, spell
from greenroom_stripe.wire.form import Form
from greenroom_stripe.wire.params import Params

P = TypeVar("P", bound=Params)

_TYPES = {"string_type": "string", "list_type": "array", "dict_type": "object", "model_type": "object"}


def validate(model: type[P], form: Form, route: Route[Any]) -> P:
    try:
        return model.model_validate(form)
    except ValidationError as invalid:
        errors = invalid.errors(include_url=False)
    extras = [error["loc"] for error in errors if error["type"] == "extra_forbidden"]
    for path in extras:
        if not _is_stripes(path, route):
            raise unknown_param(*path)
    if extras:
        raise Unsupported(f"the parameter {spell(extras[0])} of {route}")
    for error in errors:
        if error["type"] == "unsupported":
            raise Unsupported(f"the value {error['input']} of the parameter {spell(error['loc'])} of {route}")
    raise _refusal(errors[0])


def unknown_param(*path: str | int) -> BadRequest:
    return BadRequest(f"Received unknown parameter: {spell(path)}", *path, code="parameter_unknown")


def _is_stripes(path: Path, route: Route[Any]) -> bool:
    # The catalog goes two levels deep. Below that the twin cannot tell a slip from a parameter that it lacks.
    return ".".join([part for part in path if isinstance(part, str)][:2]) in route.params and "." not in str(path[-1])


def _refusal(error: ErrorDetails) -> BadRequest:
    type, path, value, context = error["type"], error["loc"], error["input"], error.get("ctx", {})
    name = spell(path)
    if type == "missing":
        return missing_param(*path)
    if type == "empty":
        message = (
            f"You passed an empty string for '{name}'. We assume empty values are an attempt to unset a parameter; "
            f"however '{name}' cannot be unset. You should remove '{name}' from your request or supply a "
            "non-empty value."
        )
        return BadRequest(message, *path, code="parameter_invalid_empty")
    if type == "literal_error":
        choices = context["expected"].replace("'", "")
        choices = choices.replace(" or ", ", or ") if "," in choices else choices
        return BadRequest(f"Invalid {name}: must be one of {choices}", *path)
    if type in ("greater_than_equal", "less_than_equal"):
        bound = f"greater than or equal to {context['ge']}" if "ge" in context else f"at most {context['le']}"
        return BadRequest(f"This value must be {bound}.", *path, code="parameter_invalid_integer")
    if type.startswith("int_") or type == "value_error":  # `Whole` alone raises ValueError
        return BadRequest(f"Invalid integer: {value}", *path, code="parameter_invalid_integer")
    if type in ("refused", "email_invalid"):
        return BadRequest(error["msg"], *path, code=None if type == "refused" else type)
    return BadRequest(f"Invalid {_TYPES[type]}" if type in _TYPES else f"Invalid {name}: {error['msg']}", *path)
