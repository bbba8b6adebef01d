"""Sending a request over HTTP, to one origin."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

import aiohttp
import orjson
from yarl import URL

from greenroom_core.fidelity import Answer, Ask
from greenroom_core.jsonbody import json_or_text

TIMEOUT = 60
_URL_SAFE = "%/:?&=@+,;$!*'()[]~"


class NoAnswer(Exception):
    """A request got no answer that can be judged."""


@dataclass(frozen=True)
class Client:
    """`credential` goes to `base_url` alone. `handouts` are the only other origins that a request may go to."""

    session: aiohttp.ClientSession
    base_url: str
    credential: Mapping[str, str]
    handouts: Sequence[str] = ()

    async def send(self, ask: Ask) -> Answer:
        url = self.base_url + ask.path if ask.path.startswith("/") else ask.path
        media, body = _encoded(ask)
        try:
            at_home = _origin(url) == _origin(self.base_url)
            if not at_home and _origin(url) not in self.handouts:
                raise NoAnswer(f"{_origin(url)} is not the origin under test, so nothing was sent to it")
            given = [*media.items(), *(self.credential.items() if at_home else ()), *ask.headers.items()]
            headers = {name.lower(): value for name, value in given}
            query = ("&" if "?" in url else "?") + urlencode(list(ask.query)) if ask.query else ""
            async with self.session.request(
                ask.method,
                URL(quote(url, safe=_URL_SAFE) + query, encoded=True),
                data=body,
                headers={name: value for name, value in headers.items() if value},
                allow_redirects=False,
            ) as response:
                received = {name.lower(): value for name, value in response.headers.items()}
                return Answer(response.status, json_or_text(await response.read()), received)
        except TimeoutError as error:
            raise NoAnswer(f"no answer came within {TIMEOUT} s") from error
        except (aiohttp.ClientError, ValueError) as error:
            raise NoAnswer(str(error) or type(error).__name__) from error


@asynccontextmanager
async def connect(base_url: str, credential: Mapping[str, str], handouts: Sequence[str] = ()) -> AsyncIterator[Client]:
    timeout = aiohttp.ClientTimeout(total=TIMEOUT)
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar(), timeout=timeout) as session:
        yield Client(session, base_url.rstrip("/"), credential, handouts)


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _encoded(ask: Ask) -> tuple[dict[str, str], bytes | None]:
    if ask.form is not None:
        return {"content-type": "application/x-www-form-urlencoded"}, urlencode(list(ask.form)).encode()
    if ask.json is not None:
        return {"content-type": "application/json"}, orjson.dumps(ask.json)
    return ({}, None) if ask.text is None else ({"content-type": "text/plain"}, ask.text.encode())
