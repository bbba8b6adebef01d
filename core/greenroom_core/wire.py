"""What passes between the relay and a twin. What is made for each call is not frozen, only because that is slow."""

import hashlib
import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from greenroom_core.ids import HEX, MIXED, derive

HANDOUT_PREFIX = "/w/"
SOCKET_PATH = "/socket"
_SEALED, _SEAL = 16, 8


def is_minted(credential: str) -> bool:
    """Whether some world, of any Greenroom, made this credential: it ends in a long `Site.secret`."""
    sealed, seal = credential[-_SEALED - _SEAL : -_SEAL], credential[-_SEAL:]
    return credential.isascii() and any(seal == _seal(sealed, alphabet) for alphabet in (MIXED, HEX))


def _seal(text: str, alphabet: str) -> str:
    return derive(f"minted/{text[-_SEALED:]}", _SEAL, alphabet)


@dataclass(frozen=True)
class Site:
    """Where one twin of one world is served, and the source of its credentials. None of it belongs in a record."""

    service: str
    origin: str
    key: bytes = field(repr=False)
    webhook_url: str | None = None

    def secret(self, name: str, length: int, alphabet: str = MIXED) -> str:
        """A secret that is the same whenever this world asks for it by this name. A long one ends in a checksum."""
        digest = hmac.new(self.key, f"{self.service}/{name}".encode(), hashlib.sha256).hexdigest()
        text = derive(digest, length, alphabet)
        return text if length < _SEALED + _SEAL else text[:-_SEAL] + _seal(text[:-_SEAL], alphabet)

    @property
    def handout_token(self) -> str:
        return self.secret("handout", 32)

    def handout_url(self, path: str) -> str:
        """A URL that reaches this twin with no credential. The twin sees `path`, on a request with `handout` set."""
        return f"{self.origin}{HANDOUT_PREFIX}{self.handout_token}{path}"

    @property
    def socket_url(self) -> str:
        """Where the app opens a WebSocket to a `SocketTwin`."""
        return "ws" + self.handout_url(SOCKET_PATH).removeprefix("http")


@dataclass(slots=True)
class Request:
    """`path` and `query` are still percent-encoded, and the names of `headers` are in lower case.

    A twin's `describe` may leave in `decoded` what its `handle` would otherwise work out again.
    """

    site: Site
    method: str
    path: str
    query: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    handout: bool = False
    decoded: Any = field(default=None, init=False, repr=False, compare=False)


@dataclass(slots=True)
class Call:
    """A request as the trace shows it.

    `path` is its one spelling (Zendesk's without `.json`), and `params` what it sent, without credentials or the
    idempotency key. `write` says whether it asks for a change, whatever its method.
    """

    path: str
    params: Any
    write: bool
    idempotency_key: str | None = None


@dataclass(slots=True)
class Response:
    """`body` is sent as JSON unless it is bytes; None is no body.

    `refused` gives the vendor's reason whenever it did not do what was asked, also under a 200.
    `replayed` marks a stored answer to a repeated idempotency key.
    """

    status: int
    body: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)
    refused: str | None = None
    replayed: bool = False


@dataclass(frozen=True, slots=True)
class Trouble:
    """An error that the relay answers in place of the twin, and that the twin puts in its vendor's shape.

    `detail` is the error code for `refuse`, and a sentence that names the cause for `unsupported` (always a 501) and
    `too_large` (always a 413). `auth_error` serves a missing, a wrong and a live credential, and the fault.
    """

    kind: Literal["auth_error", "rate_limit", "server_error", "refuse", "unsupported", "too_large"]
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one attempt at a delivery ended: with a `status` and a `body`, or else with a `failure`."""

    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    failure: Literal["connection", "timeout"] | None = None
    body: bytes = b""

    @property
    def ok(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


@dataclass(frozen=True, slots=True)
class Webhook:
    """One attempt to deliver a payload to the app. `attempt` counts from 1, and `last` is how the one before ended."""

    id: str
    type: str
    payload: Any
    created: float
    attempt: int = 1
    last: Outcome | None = None


@dataclass(frozen=True, slots=True)
class Signed:
    """A webhook as it goes over the wire."""

    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True, slots=True)
class Mail:
    """A message and its envelope."""

    sender: str
    recipients: tuple[str, ...]
    content: bytes
