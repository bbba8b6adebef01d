"""HTTP calls, and trying again."""

import http.client
import json
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

T = TypeVar("T")
Json = dict[str, Any]

ATTEMPTS = 3


class NeedsPerson(Exception):
    """The desk cannot go on by itself."""


class Refused(NeedsPerson):
    """The service said no, and did nothing."""


class Unsure(NeedsPerson):
    """The call may or may not have worked, and is worth another try."""

    wait = 0.0


class Throttled(Unsure):
    """The service asks for a pause."""


def call(method: str, url: str, headers: dict[str, str], body: str | None = None) -> Json:
    parts = urlsplit(url)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    connection, what = kind(parts.netloc, timeout=60), f"{method} {parts.path}"
    try:
        connection.request(method, parts._replace(scheme="", netloc="").geturl(), body, headers)
        response = connection.getresponse()
        text = response.read().decode()
    except (OSError, http.client.HTTPException) as error:
        raise Unsure(f"{what} got no answer.") from error
    finally:
        connection.close()
    if response.status == 429:
        throttled = Throttled(f"{what} was throttled.")
        throttled.wait = float(response.headers.get("Retry-After", 0))
        raise throttled
    if response.status == 409 or response.status >= 500:
        raise Unsure(f"{what} got a {response.status}.")
    if response.status >= 400:
        raise Refused(f"{what} got a {response.status}: {text[:300]}")
    answer: Json = json.loads(text)
    return answer


def retrying(attempt: Callable[[], T]) -> T:
    """`attempt` must be safe to repeat."""
    for number in range(1, ATTEMPTS):
        try:
            return attempt()
        except Unsure as error:
            time.sleep(max(error.wait, 0.05 * number))
    return attempt()
