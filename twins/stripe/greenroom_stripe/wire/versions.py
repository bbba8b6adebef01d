"""Which API versions the twin answers."""

import re
from functools import lru_cache

from greenroom_core.errors import Unsupported
from greenroom_core.records import View
from greenroom_stripe.errors import BadRequest
from greenroom_stripe.kinds import SETTINGS

API_VERSION = "2026-12-16.endive"
ACACIA = "2025-02-24.acacia"
FAMILIES = ("acacia", "basil", "clover", "dahlia", "endive")


@lru_cache(256)
def read_version(header: str) -> str:
    match = re.fullmatch(r"(\d{4}-\d\d-\d\d)(?:\.([a-z]+))?(;.*)?", header, re.ASCII)
    if match is None:
        raise BadRequest(f"Invalid Stripe API version: {header}")
    if match[2] not in FAMILIES or match[3] or header < ACACIA:
        raise Unsupported(f"the API version {header}")
    return header


def default_version(view: View) -> str:
    """The account's: for events, and for requests that name none."""
    settings = view.get(SETTINGS, "account")
    return str(settings["api_version"]) if settings else API_VERSION


@lru_cache(256)
def before(version: str, family: str) -> bool:
    return FAMILIES.index(version.rpartition(".")[2]) < FAMILIES.index(family)
