"""`greenroom open`."""

import asyncio
import threading
import webbrowser
from contextlib import suppress
from urllib.parse import quote, urlencode

from greenroom.cli.exits import OK, Stopped
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.stored import find_run, stored
from greenroom.service.instance import Notice, running_services
from greenroom.service.sessions import make_ticket
from greenroom.service.viewer import viewing
from greenroom.settings import load_settings
from greenroom.store import Home
from greenroom.telemetry.logs import logging_to_stderr


def show_pages(run: str | None, *, port: int | None, browser: bool) -> int:
    """A running service has the same pages, and can act in its worlds too."""
    settings = load_settings()
    home = Home(settings.home)

    async def show() -> None:
        async with stored() as store:
            path = None if run is None else f"/runs/{quote(await find_run(store, run), safe='')}"
            if port is None and (services := running_services(home)):
                link = _link(services[0], path)
                print(f"This home's service has the pages. This link signs one browser in:\n  {link}", flush=True)
                if browser:
                    webbrowser.open(link)
                return
            async with viewing(store, home, port or 0) as viewer:
                link = _link(viewer, path)
                print(f"The pages are served until Ctrl-C. This link signs one browser in:\n  {link}", flush=True)
                if browser:  # a browser that runs in the terminal returns only when it is closed
                    threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
                await asyncio.Event().wait()

    with logging_to_stderr(settings.log_level or "warning", settings.log_format), suppress(Stopped):
        run_until_stopped(show)
    return OK


def _link(notice: Notice, path: str | None) -> str:
    query = {"ticket": make_ticket(notice.token)} | ({"next": path} if path else {})
    return f"{notice.url}/sign-in?{urlencode(query, safe='/')}"
