"""`greenroom observe`."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from greenroom.cli.exits import INCONCLUSIVE, OK, Stopped
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.streams import write_json_line
from greenroom.errors import InputError
from greenroom.observe.access import read_access
from greenroom.observe.capture import Coverage
from greenroom.observe.listener import listening
from greenroom.observe.reading import captured_keys
from greenroom.observe.reports import batches_in
from greenroom.observe.watcher import Watcher, watching
from greenroom.play.file.load import load_production
from greenroom.queries.parsing import parse_time
from greenroom.report.text import count, printable
from greenroom.service.listening import bind, port_of
from greenroom.settings import load_settings
from greenroom.store import Home, QueryError, Store, open_store
from greenroom.store.observations import Ledger
from greenroom.telemetry.logs import logging_to_stderr
from greenroom_core.clock import to_iso
from greenroom_core.values import format_duration
from greenroom_core.wire import Site
from greenroom_relay.guards import origin_of

TOKEN = "GREENROOM_OBSERVE_TOKEN"


def observe_production(
    path: Path, *, since: str | None, address: tuple[str, int] | None, checkpoints: Path | None, json: bool
) -> int:
    """With an `address` it follows, and a signal is then how it is meant to end."""
    workflow, production = load_production(path)
    start, accesses, settings = _start(since), read_access(production), load_settings()
    home = Home(settings.home)
    secret = home.prepare()

    async def work() -> int:
        store = await open_store(home)
        try:
            async with watching(store, workflow.name, production.settings, accesses) as watcher:
                for batch in batches_in(checkpoints) if checkpoints else ():
                    await watcher.report(batch)
                if address is not None:
                    await _follow(watcher, workflow.name, start, address, secret, json=json)
                await watcher.observe(start)
                return await _report(store, watcher, workflow.name, start, json=json)
        finally:
            await store.close()

    with logging_to_stderr(settings.log_level or ("info" if address else None), settings.log_format):
        try:
            return run_until_stopped(work)
        except Stopped as stopped:
            if address is not None:
                return OK
            stopped.detail = " What was read is kept, and the next `greenroom observe` goes on from there."
            raise


def forget_production(path: Path, *, json: bool) -> int:
    workflow, settings = load_production(path)[0].name, load_settings()
    home = Home(settings.home)

    async def forget() -> None:
        store = await open_store(home)
        try:
            await store.observations.write(workflow, Ledger.forget)
        finally:
            await store.close()

    if settings.database_url is not None or home.has_store():
        run_until_stopped(forget)
    if json:
        write_json_line({"workflow": workflow, "cases": 0, "coverage": {}})
    else:
        print(f"Nothing that was observed of {printable(workflow)} is stored now.")
    return OK


def _start(since: str | None) -> float | None:
    if since is None:
        return None
    try:
        start = parse_time("since", since.strip(), time.time())
    except QueryError as error:
        raise InputError(str(error).replace("`since`", "--since", 1)) from None
    if start > time.time():
        raise InputError(f"--since {printable(since)} lies in the future. Give an earlier time, or one such as 7d.")
    return start


async def _follow(
    watcher: Watcher, workflow: str, since: float | None, address: tuple[str, int], secret: bytes, *, json: bool
) -> None:
    given = os.environ.get(TOKEN, "").strip()
    if given and (len(given) < 16 or not (given.isascii() and given.isprintable()) or " " in given):
        raise InputError(f"{TOKEN}: a token is 16 or more ASCII letters, digits and punctuation, with no space.")
    token = given or "gro_" + Site("observe", "", secret).secret(f"token/{workflow}", 40)
    with bind(*address, "--port") as listener:
        url = origin_of(address[0], port_of(listener))
        hooks = {name: f"{url}/webhooks/{name}" for name, access in watcher.accesses.items() if access.secret}
        env = {"GREENROOM_RELAY_URL": url} | ({} if given else {"GREENROOM_RELAY_TOKEN": token})
        async with listening(watcher, listener, token):
            if json:
                ready = {"url": url, "token": None if given else token, "env": env, "webhooks": hooks}
                write_json_line(ready)
            else:
                print(f"Greenroom is observing {printable(workflow)}: {', '.join(watcher.accesses)}.")
                print("For its checkpoints, give the app:", f"  GREENROOM_RELAY_URL={url}", sep="\n")
                print(f"  GREENROOM_RELAY_TOKEN={f'${TOKEN}' if given else token}")
                if hooks:
                    print("Webhooks are optional. They go to:", *(f"  {hook}" for hook in hooks.values()), sep="\n")
            sys.stdout.flush()
            await watcher.follow(since)


async def _report(store: Store, watcher: Watcher, workflow: str, since: float | None, *, json: bool) -> int:
    coverage, cases = await watcher.coverage(), 0
    async for _ in captured_keys(store, workflow):
        cases += 1
    if json:
        listed = {each.service: _as_json(each) for each in coverage}
        write_json_line({"workflow": workflow, "cases": cases, "coverage": listed})
    else:
        print(*_lines(coverage, since), f"{count(cases, 'case')} of {printable(workflow)} stored.", sep="\n")
        if not cases:
            print("A case begins with a checkpoint. Take them with --follow, or from a file with --checkpoints.")
    return INCONCLUSIVE if any(each.problem for each in coverage) else OK


def _as_json(coverage: Coverage) -> dict[str, Any]:
    times = {"since": coverage.since, "until": coverage.until}
    return {name: None if at is None else to_iso(at, "milliseconds") for name, at in times.items()} | {
        "lag": coverage.lag,
        "clock_error": coverage.clock_error,
        "problem": coverage.problem,
        "effects": sorted(coverage.effects),
        "channels": None if coverage.channels is None else sorted(coverage.channels),
    }


def _lines(coverage: Sequence[Coverage], asked: float | None) -> Iterator[str]:
    width = max(len(each.service) for each in coverage)
    for each in coverage:
        if each.since is None or each.until is None:
            yield f"{each.service:{width}}  not read"
        else:
            lag, error = (format_duration(seconds) if seconds else "0s" for seconds in (each.lag, each.clock_error))
            period = f"{to_iso(each.since)} to {to_iso(each.until)}"
            yield f"{each.service:{width}}  {period}  lag {lag}, clock error {error}"
            if asked is not None and each.since > asked + each.clock_error + 1 and not each.problem:
                yield f"{'':{width}}  Its lists go back no further."
            if each.channels is not None and not each.channels:
                yield f"{'':{width}}  No channel is read. Invite the bot to those that the app posts in."
        if each.problem:
            yield f"{'':{width}}  {printable(each.problem)}"
