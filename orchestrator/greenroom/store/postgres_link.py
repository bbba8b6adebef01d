"""Reaching a PostgreSQL server. The URL holds a password, so no message quotes it."""

import asyncio
import re
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import asyncpg

from greenroom.store.protocol import StoreError

if TYPE_CHECKING:
    from asyncpg import Connection

ANSWER_SECONDS = 3.0
CONNECT_SECONDS = 30.0
BROKEN = (OSError, asyncpg.InterfaceError, asyncpg.InternalClientError)
"""How a connection fails without a word from the server. A timeout is an OSError."""

_BAD_URL = (
    "GREENROOM_DATABASE_URL cannot be understood. Write postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
    "with any @, /, ?, #, [ or % in a name or the password percent-encoded, or unset it to use SQLite. "
    "Options follow a ?, as in sslmode=require."
)
# PostgreSQL's text cannot hold a NUL. These pairs sort as the characters that they stand for.
_ESCAPES = {0: "\x01\x01", 1: "\x01\x02"}
_ESCAPED = re.compile("\x01([\x01\x02])")


class Link:
    """Makes connections, and finds out whether the server answers. `place` names it in messages."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._probe: asyncio.Task[bool] | None = None
        self.place = _place(url)

    async def connect(self) -> "Connection":
        try:
            connection = await asyncpg.connect(self._url, timeout=CONNECT_SECONDS)
        except (ValueError, IndexError, OverflowError):
            raise StoreError(_BAD_URL) from None
        try:
            await connection.set_type_codec("text", schema="pg_catalog", encoder=_escape, decoder=_unescape)
        except BaseException:
            connection.terminate()
            raise
        return connection

    async def answers(self) -> bool:
        """Tells a busy server from a frozen one, on a new connection. Callers at one time share it."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._ask())
        return await asyncio.shield(self._probe)

    async def close(self) -> None:
        if self._probe is not None:
            self._probe.cancel()
            await asyncio.wait([self._probe])

    async def _ask(self) -> bool:
        try:
            (await asyncpg.connect(self._url, timeout=ANSWER_SECONDS)).terminate()
        except asyncpg.PostgresError:  # such as "too many connections", which is an answer
            return True
        except (*BROKEN, ValueError):
            return False
        return True


def _place(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise StoreError(_BAD_URL) from None
    host = parts.netloc.partition("@")[2] if "@" in parts.netloc else parts.netloc
    ports = re.findall(r":([^,]*)", re.sub(r"\[.*?\]", "", host))
    # With a stray @, or a port that is no number, part of the password would be taken for the host or the database.
    stray = "@" in host + parts.path + parts.query or "#" in url
    if (
        not re.match(r"postgres(ql)?://", url)
        or stray
        or not all(re.fullmatch(r"[0-9]{0,5}", port) and int(port or 0) < 2**16 for port in ports)
    ):
        raise StoreError(_BAD_URL)
    return f"PostgreSQL at {host}{parts.path}"


def _escape(text: str) -> str:
    return text.translate(_ESCAPES) if "\x00" in text or "\x01" in text else text


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda pair: chr(ord(pair[1]) - 1), text) if "\x01" in text else text
