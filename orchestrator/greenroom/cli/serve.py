"""`greenroom serve`."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import suppress

from greenroom.cli.exits import OK, Stopped
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.streams import complain, write_json_line
from greenroom.errors import InputError
from greenroom.report.text import count
from greenroom.service.options import Options
from greenroom.service.server import Ready, serving
from greenroom.settings import load_settings
from greenroom.store import Home
from greenroom.telemetry.logs import logging_to_stderr


def run_service(options: Options, *, json: bool) -> int:
    """A signal is how a service is meant to end, so that is a success."""
    settings = load_settings()
    home = Home(settings.home)
    if settings.signing_key is not None:
        from greenroom.receipts.keys import signing_key

        signing_key()  # a bad one is refused now, and not when the first run is finished

    async def serve() -> None:
        async with serving(home, options) as ready:
            _announce(ready, options, json=json)
            await asyncio.Event().wait()

    with logging_to_stderr(settings.log_level or "info", settings.log_format), suppress(Stopped):
        run_until_stopped(serve)
    return OK


def read_pairs(written: Sequence[str]) -> dict[str, str]:
    """The values of `--webhook`."""
    webhooks: dict[str, str] = {}
    for pair in written:
        service, equals, url = pair.partition("=")
        if not equals or service in webhooks:
            raise InputError("--webhook takes SERVICE=URL, once for a service: stripe=http://127.0.0.1:3000/hooks.")
        webhooks[service] = url
    return webhooks


def read_names(written: Sequence[str]) -> list[str]:
    return [name.strip() for listed in written for name in listed.split(",") if name.strip()]


def _announce(ready: Ready, options: Options, *, json: bool) -> None:
    if ready.superseded is not None:
        complain(f"The seed has changed, so there is a new default world. The last one stays open: {ready.superseded}")
    if json:
        write_json_line({"url": ready.url, "token": ready.token, "run": ready.run, "env": ready.env})
    else:
        env, resumed = ready.env, f", with {count(ready.resumed, 'open world')} resumed" if ready.resumed else ""
        print(
            f"Greenroom is serving{resumed}.",
            f"  Pages          {ready.url}/  (sign in with the token, or run: greenroom open)",
            f"  Control API    {ready.url}",
            f"  Token          {ready.token if options.token is None else 'as given'}",
            f"  Relay          {env['GREENROOM_RELAY_URL']}",
            f"  SMTP           {env['SMTP_HOST']}, port {env['SMTP_PORT']}",
            f"  Default world  {ready.run}",
            'Point an app at it with: eval "$(greenroom env)"',
            sep="\n",
        )
    sys.stdout.flush()
