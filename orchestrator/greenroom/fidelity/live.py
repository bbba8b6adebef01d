"""Probing the user's own test account, and leaving it as it was."""

import asyncio
import ipaddress
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from urllib.parse import urlsplit

from greenroom.errors import InputError
from greenroom.fidelity.client import Client, NoAnswer, connect
from greenroom.fidelity.probes import Probe
from greenroom.fidelity.probing import NOT_IMPLEMENTED, Probed, converse
from greenroom.fidelity.subject import Subject
from greenroom.fidelity.values import written
from greenroom_core.errors import Invalid
from greenroom_core.fidelity import Account, Answer, Ask
from greenroom_core.scrub import Scrubber

T = TypeVar("T")
Sleep = Callable[[float], Awaitable[None]]

TRIES = 7
LONGEST_PAUSE = 60.0


class Unreachable(Exception):
    """The account stopped answering, so more probes would say nothing."""


@dataclass
class LiveRun:
    """What has come of a run so far. It is whole however the run ends, and holds no credential."""

    base_url: str
    results: list[Probed] = field(default_factory=list)
    removed: int = 0
    left_behind: list[str] = field(default_factory=list)
    stopped: str | None = None


def open_account(subject: Subject, base_url: str | None) -> Account:
    """Sends nothing. Raises InputError for a credential or a URL that must not be used."""
    try:
        account = subject.vendor.account(os.environ)
    except Invalid as refusal:
        raise InputError(f"{refusal.message} Nothing was sent.") from None
    if base_url is not None:
        account = replace(account, base_url=base_url, handouts=())
    if not is_safe_origin(account.base_url):
        raise InputError(
            "The base URL must be https://HOST, or http:// on a loopback address, with no user, path or query. "
            "Nothing was sent."
        )
    return account


def is_safe_origin(url: str) -> bool:
    """Whether a credential may go there: it is a bare origin, with TLS or on this machine."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if not parts.hostname or "@" in parts.netloc or parts.path.strip("/") or "?" in url or "#" in url:
            return False
        if parts.port != 0 and parts.scheme in ("http", "https"):
            host = parts.hostname
            return parts.scheme == "https" or host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


class _Visit:
    """Keeps the list of what to undo."""

    def __init__(self, subject: Subject, account: Account, client: Client, run: LiveRun, sleep: Sleep) -> None:
        self._vendor = subject.vendor
        self._client = client
        self._run = run
        self._sleep = sleep
        self._to_undo: list[Ask] = []
        self._scrubber = Scrubber([subject.twin.secret_pattern] if subject.twin.secret_pattern else [], account.secrets)

    def scrub(self, text: str) -> str:
        return self._scrubber(text.encode(errors="replace")).decode()

    def now(self) -> float:
        return time.time()

    async def wait(self, seconds: float) -> None:
        await self._sleep(seconds)

    async def send(self, ask: Ask) -> Answer:
        return await self._patiently(ask, lambda: _to_the_end(self._noting(ask)))

    async def clean_up(self) -> None:
        while self._to_undo:
            if problem := await self._undo(self._to_undo.pop()):
                self._run.left_behind.append(self.scrub(problem))

    async def _undo(self, ask: Ask) -> str | None:
        try:
            answer = await self._patiently(ask, lambda: self._client.send(ask))
        except Unreachable as error:
            return str(error)
        if not self._vendor.undone(answer):
            return f"{ask.method} {ask.path} got {answer.status}: {written(answer.body)}"
        self._to_undo += reversed(self._vendor.undo_next(ask, answer))
        self._run.removed += ask.method != "GET" and self._vendor.error(answer) is None
        return None

    async def _noting(self, ask: Ask) -> Answer:
        try:
            answer = await self._client.send(ask)
        except NoAnswer:
            self._doubt(ask, "no answer")
            raise
        if answer.status >= 500 and answer.status != NOT_IMPLEMENTED:
            self._doubt(ask, str(answer.status))
        # A replayed answer names the same object again.
        self._to_undo += [undo for undo in reversed(self._vendor.undo(ask, answer)) if undo not in self._to_undo]
        return answer

    def _doubt(self, ask: Ask, got: str) -> None:
        if ask.method != "GET":
            self._run.left_behind.append(self.scrub(f"Whatever {ask.method} {ask.path} made: it got {got}."))

    async def _patiently(self, ask: Ask, attempt: Callable[[], Awaitable[Answer]]) -> Answer:
        for tried in range(1, TRIES + 1):
            try:
                answer = await attempt()
            except NoAnswer as error:
                raise Unreachable(f"{ask.method} {ask.path} got no answer: {error}") from error
            if answer.status != 429:
                return answer
            if tried < TRIES:
                asked = answer.headers.get("retry-after", "")
                await self._sleep(min(max(float(asked) if asked.isdecimal() else 0, 2**tried / 4), LONGEST_PAUSE))
        raise Unreachable(f"{ask.method} {ask.path} was rate limited {TRIES} times in a row")


async def _to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """Finish this work even if the caller is cancelled: only a request's answer says what there is to remove."""
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        with suppress(NoAnswer):
            await task
        raise


async def probe_live(
    subject: Subject, probes: Sequence[Probe], account: Account, run: LiveRun, sleep: Sleep = asyncio.sleep
) -> None:
    """Fills `run`. Raises InputError if the account cannot be reached or refuses the credential."""
    async with connect(account.base_url, account.headers, account.handouts) as client:
        visit = _Visit(subject, account, client, run, sleep)
        await _check(subject, account, visit)
        try:
            for probe in probes:
                run.results.append(await _probe(subject, probe, visit))
        except Unreachable as error:
            run.stopped = visit.scrub(str(error))


async def _check(subject: Subject, account: Account, visit: _Visit) -> None:
    try:
        answer = await visit.send(account.check)
    except Unreachable as error:
        raise InputError(visit.scrub(f"{account.base_url} cannot be used: {error}.")) from None
    if answer.status >= 300 or subject.vendor.error(answer) is not None:
        # Not its message: a vendor's refusal repeats a part of the credential.
        raise InputError(f"{account.base_url} refused {account.check.path} with {answer.status}. Check the credential.")


async def _probe(subject: Subject, probe: Probe, visit: _Visit) -> Probed:
    if not probe.live:
        return Probed(subject.service, probe, "skipped", ["It is not for a real account."])
    try:
        result = await converse(subject.service, probe, visit)
    finally:
        await _to_the_end(visit.clean_up())
    return replace(result, problems=[visit.scrub(problem) for problem in result.problems])
