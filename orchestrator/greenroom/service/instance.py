"""One process of the service. It holds a lock in the home for as long as it lives, however it dies."""

import fcntl
import hashlib
import hmac
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from greenroom.errors import InputError
from greenroom.store import Home
from greenroom.store.locks import locked
from greenroom_core.wire import Site

_NAME = re.compile(r"(\d{1,5})-(?:(\d{1,5})-)?[0-9a-f]{16}")


@dataclass(frozen=True)
class Notice:
    """How to reach a service that is running."""

    url: str
    token: str


def home_fingerprint(secret: bytes) -> str:
    return hmac.new(secret, b"home fingerprint", "sha256").hexdigest()[:32]


def control_token(secret: bytes) -> str:
    return "grc_" + Site("control", "", secret).secret("token", 40)


def is_dead(home: Home, instance: str) -> bool:
    """Whether an instance of this home has ended."""
    return bool(_NAME.fullmatch(instance)) and not _is_held(_folder(home) / instance)


def real_ports(instance: str) -> tuple[int | None, int | None]:
    """The ports that an instance's relay and mailbox had, whichever it was asked for."""
    named = _NAME.fullmatch(instance)
    return (int(named[1]), int(named[2]) if named[2] else None) if named else (None, None)


class Instance:
    def __init__(self, home: Home, secret: bytes, relay_port: int, smtp_port: int) -> None:
        self.name = f"{relay_port}-{smtp_port}-{secrets.token_hex(8)}"
        self._folder = _folder(home)
        self._secret = secret

    @contextmanager
    def alive(self) -> Iterator[None]:
        file = self._folder / self.name
        try:
            self._folder.mkdir(exist_ok=True)
            with locked(self._folder):
                for other in self._folder.iterdir():
                    if _NAME.fullmatch(other.name) and not _is_held(other):
                        other.unlink(missing_ok=True)
                self._descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
                fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        except OSError as error:
            raise InputError(f"{self._folder}: the service cannot keep its lock here: {error.strerror}.") from error
        try:
            yield
        finally:
            file.unlink(missing_ok=True)
            os.close(self._descriptor)

    def announce(self, notice: Notice) -> None:
        """For `greenroom env`. Only one who holds the home's secret can read the token."""
        token = _masked(notice.token.encode(), self._secret, self.name)
        os.write(self._descriptor, orjson.dumps({"url": notice.url, "token": token.hex()}))


def running_services(home: Home) -> list[Notice]:
    """Those of this home that are ready."""
    notices = []
    for file in sorted(_folder(home).glob("*")):
        with suppress(OSError, ValueError, LookupError):
            if _NAME.fullmatch(file.name) and _is_held(file):
                written = orjson.loads(file.read_bytes())
                token = _masked(bytes.fromhex(written["token"]), (home.path / "secret").read_bytes(), file.name)
                notices.append(Notice(written["url"], token.decode()))
    return notices


def _folder(home: Home) -> Path:
    return home.path / "services"


def _is_held(file: Path) -> bool:
    try:
        with file.open("rb") as probe:
            fcntl.flock(probe, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError:  # held, or not ours to tell
        return True
    return False


def _masked(text: bytes, secret: bytes, instance: str) -> bytes:
    """Its own inverse. Each instance masks one text."""
    mask = hashlib.shake_256(secret + instance.encode()).digest(len(text))
    return bytes(byte ^ other for byte, other in zip(text, mask, strict=True))
