"""Stripe."""

import os
from collections.abc import Iterator
from urllib.parse import urlencode

from desk import wire
from desk.wire import Json


def call(method: str, path: str, form: Json | None = None, key: str | None = None) -> Json:
    headers = {
        "Authorization": f"Bearer {os.environ['STRIPE_API_KEY']}",
        "Content-Type": "application/x-www-form-urlencoded",
    }
    headers |= {"Idempotency-Key": key} if key else {}
    return wire.call(method, f"{os.environ['STRIPE_BASE_URL']}/v1/{path}", headers, urlencode(form or {}) or None)


def get(path: str, query: Json | None = None) -> Json:
    return wire.retrying(lambda: call("GET", f"{path}?{urlencode(query or {}, doseq=True)}"))


def post(path: str, form: Json, key: str) -> Json:
    return wire.retrying(lambda: call("POST", path, form, key))


def each(path: str, query: Json | None = None) -> Iterator[Json]:
    """A list's items, newest first. A page is read only when it is needed."""
    cursor: Json = {}
    while True:
        page = get(path, (query or {}) | cursor)
        yield from page["data"]
        if not page["has_more"]:
            return
        cursor = {"starting_after": page["data"][-1]["id"]}
