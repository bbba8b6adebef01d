"""Which API versions the twin answers."""

import re

from greenroom_core.errors import Unsupported
from greenroom_stripe.errors import BadRequest

API_VERSION = "2026-12-16.endive"
FAMILIES = ("basil", "clover", "dahlia", "endive")

_REMOVED = {"endive": ("payment_method_types",)}


def read_version(header: str | None) -> str:
    if not header:
        return API_VERSION
    match = re.fullmatch(r"\d{4}-\d\d-\d\d(?:\.([a-z]+))?(;.*)?", header, re.ASCII)
    if match is None:
        raise BadRequest(f"Invalid Stripe API version: {header}")
    if match[1] not in FAMILIES or match[2]:
        raise Unsupported(f"the API version {header}")
    return header


def removed_params(version: str) -> tuple[str, ...]:
    """Top-level parameters that only earlier versions take."""
    return _REMOVED.get(version.rpartition(".")[2], ())
