"""The only way from an observer to a vendor. It sends reads, and nothing else."""

import asyncio
import logging
import random
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode

import aiohttp
import orjson
from yarl import URL

from greenroom.observe.access import Access
from greenroom.twins import installed_twins
from greenroom_core.jsonbody import json_or_text
from greenroom_core.observing import Failure, Read
from greenroom_core.twin import ApiTwin
from greenroom_core.wire import Request, Site

log = logging.getLogger("greenroom.observe")

PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0)
"""Before each further try, unless the vendor asks for longer."""
LONGEST_PAUSE = 300.0
MAX_BYTES = 32 * 2**20
TIMEOUT = aiohttp.ClientTimeout(total=60, sock_connect=10)


class NotARead(Exception):
    """An observer asked for something that it did not declare, or that its twin takes for a write."""


class Answer(NamedTuple):
    """`skew` is the least by which the vendor's `Date` differs from this machine's clock."""

    body: Any
    failure: Failure | None
    sent: float
    received: float
    skew: float = 0.0
    wait: float = 0.0


class Reader:
    def __init__(self, access: Access, session: aiohttp.ClientSession) -> None:
        self._access = access
        self._session = session
        routes = (re.escape(route).replace(r"\{id\}", r"[\w:-]+") for route in access.observer.routes)
        self._routes = re.compile("|".join(routes), re.ASCII)
        self._free_at = 0.0

    async def read(self, read: Read) -> Answer:
        """Tries again after a passing failure, and returns the last answer. Raises `NotARead`, having sent nothing."""
        request = self._request(read)
        answer = await self._send(request)
        for pause in PAUSES:
            if answer.failure is None or answer.failure.kind != "passing" or answer.wait > LONGEST_PAUSE:
                break
            pause = max(pause * random.uniform(1, 1.25), answer.wait)
            about = {"service": self._access.service, "cause": answer.failure.code, "seconds": round(pause, 1)}
            log.info("backing off", extra=about)
            await self._pause(pause)
            answer = await self._send(request)
        return answer

    def _request(self, read: Read) -> Request:
        access = self._access
        headers = {"accept": "application/json"} | ({} if read.body is None else {"content-type": "application/json"})
        if read.body is None:
            method, query, body = "GET", urlencode({**read.query, **read.cursor}), b""
        else:
            method, query, body = "POST", urlencode(read.query), orjson.dumps(read.body | dict(read.cursor))
        request = Request(Site(access.service, access.origin, b""), method, read.path, query, headers, body)
        twin = installed_twins()[access.service]
        assert isinstance(twin, ApiTwin)
        # The method alone proves nothing: Slack takes a write as a GET, and Square a search as a POST.
        if not self._routes.fullmatch(f"{method} {read.path}") or twin.describe(request).write:
            raise NotARead(f"{method} {read.path[:200]!a} is not a read that the {access.service} observer may send.")
        return request

    async def _send(self, request: Request) -> Answer:
        access = self._access
        if access.rate is not None:
            await self._pause(self._free_at - time.monotonic())
            self._free_at = time.monotonic() + 1 / access.rate
        url = URL(f"{access.origin}{request.path}?{request.query}".removesuffix("?"), encoded=True)
        headers = {**request.headers, **access.observer.headers(access.token, access.env)}
        sent, content = time.time(), bytearray()
        try:
            async with self._session.request(
                request.method, url, headers=headers, data=request.body or None, allow_redirects=False, timeout=TIMEOUT
            ) as response:
                received = time.time()
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > MAX_BYTES:
                        return Answer(None, Failure("refused", f"more than {MAX_BYTES:,} bytes"), sent, received)
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = "an untrusted certificate" if isinstance(error, aiohttp.ClientSSLError) else "no answer"
            return Answer(None, Failure("passing", cause), sent, time.time())
        body = json_or_text(bytes(content))
        failure = access.observer.failure(response.status, body)
        if failure is None and not isinstance(body, dict):
            failure = Failure("passing", "an answer that is not JSON")
        date = _moment(response.headers.get("Date", ""))
        skew = 0.0 if date is None else max(date - received, sent - date - 1, 0.0)
        return Answer(body, failure, sent, received, skew, _seconds(response.headers.get("Retry-After", "")))

    async def _pause(self, seconds: float) -> None:
        await asyncio.sleep(max(seconds, 0))


def _moment(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).timestamp()
    return None


def _seconds(retry_after: str) -> float:
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after[:9])
    return max((_moment(retry_after) or 0) - time.time(), 0)
