"""`greenroom env`: a served world's wiring, for a shell."""

import asyncio
import re
import shlex
from typing import Any
from urllib.parse import quote

import aiohttp
import orjson

from greenroom.cli.exits import OK
from greenroom.cli.streams import write_bytes, write_json_line
from greenroom.errors import InputError
from greenroom.service.instance import Notice, running_services
from greenroom.settings import load_settings
from greenroom.store import Home

_USUAL_URL = "http://127.0.0.1:8701"
_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*")


class _NotThere(InputError):
    """This service does not hold the run. Another may."""


def print_env(run: str | None, *, url: str | None, token: str | None, json: bool) -> int:
    services = _services(url, token)
    if run is None and len(services) > 1:
        urls = ", ".join(service.url for service in services)
        raise InputError(f"Several services are running in this home: {urls}. Choose one with --url.")
    env = asyncio.run(_find(services, run or "default"))
    if json:
        write_json_line(env)
    else:
        write_bytes("".join(f"export {name}={shlex.quote(value)}\n" for name, value in env.items()).encode())
    return OK


def _services(url: str | None, token: str | None) -> list[Notice]:
    """A local service's token is only ever sent to that service."""
    home = Home(load_settings().home)
    local = running_services(home)
    if url is not None:
        url = url.rstrip("/")
        local = [notice for notice in local if notice.url == url.replace("//localhost:", "//127.0.0.1:", 1)]
    if local:
        return [Notice(notice.url, token or notice.token) for notice in local]
    if token is not None:
        return [Notice(url or _USUAL_URL, token)]
    if url is not None:
        raise InputError(f"{url} is no service of the home {home.path}, so its token is not known. Give --token.")
    raise InputError(
        f"No service is running in the home {home.path}. Start one with 'greenroom serve', or give --url and --token."
    )


async def _find(services: list[Notice], run: str) -> dict[str, str]:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(30)) as session:
        for service in services[:-1]:
            try:
                return await _ask(session, service, run)
            except _NotThere:
                continue
        return await _ask(session, services[-1], run)


async def _ask(session: aiohttp.ClientSession, service: Notice, run: str) -> dict[str, str]:
    headers = {"Authorization": f"Bearer {service.token}"}
    try:
        url = f"{service.url}/api/runs/{quote(run, safe='', errors='replace')}/env"
        async with session.get(url, headers=headers, allow_redirects=False) as answer:
            status, body = answer.status, await answer.read()
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        raise InputError(f"No service answers at {service.url}. Check --url, and that it is running.") from error
    try:
        sent = orjson.loads(body)
        if status == 200:
            return _wiring(sent["env"])
        message = sent["error"]["message"]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{service.url} does not answer as Greenroom's control API does. Check --url.") from error
    raise (_NotThere if status in (404, 409) else InputError)(f"{service.url}: {message}")


def _wiring(env: Any) -> dict[str, str]:
    """A shell evaluates this, so a name must be nothing but a name."""
    if not all(_VARIABLE.fullmatch(name) and isinstance(value, str) for name, value in env.items()):
        raise ValueError("not wiring")
    return dict(env)
