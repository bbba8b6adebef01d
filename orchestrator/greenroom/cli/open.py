"""`greenroom open`."""

import asyncio
import os
import tempfile
import threading
import webbrowser
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from greenroom.cli.exits import OK, Stopped
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.stored import find_run, stored
from greenroom.compare.loading import from_folder
from greenroom.receipts.reading import find_receipt, read_receipt
from greenroom.service.instance import Notice, running_services
from greenroom.service.sessions import make_ticket
from greenroom.service.viewer import viewing
from greenroom.service.web.visit import Given
from greenroom.settings import load_settings
from greenroom.store import Home, open_store
from greenroom.telemetry.logs import logging_to_stderr


def show_pages(what: str | None, *, port: int | None, browser: bool) -> int:
    """A running service has the same pages, and can act in its worlds too. It takes no receipt's folder."""
    settings = load_settings()
    home = Home(settings.home)
    receipt, reference = None, None
    if what and (os.sep in what or os.path.lexists(what)):
        file = find_receipt(Path(what))
        reference, receipt = from_folder(file)[0], (read_receipt(file), file.parent)

    async def show() -> None:
        async with AsyncExitStack() as stack:
            if receipt and settings.database_url is None and not home.has_store():
                store = await open_store(Home(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
                stack.push_async_callback(store.close)
            else:
                store = await stack.enter_async_context(stored())
            if receipt:
                path = f"/rehearsals/{quote(receipt[0]['id'], safe='')}"
            else:
                path = "/" if what is None else f"/runs/{quote(await find_run(store, what), safe='')}"
            if port is None and not receipt and (services := running_services(home)):
                link = _announce("This home's service has the pages.", services[0], path)
                if browser:
                    webbrowser.open(link)
                return
            viewer = await stack.enter_async_context(viewing(store, home, port or 0, Given(receipt, reference)))
            link = _announce("The pages are served until Ctrl-C.", viewer, path)
            if browser:  # a browser that runs in the terminal returns only when it is closed
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
            await asyncio.Event().wait()

    with logging_to_stderr(settings.log_level or "warning", settings.log_format), suppress(Stopped):
        run_until_stopped(show)
    return OK


def _announce(sentence: str, notice: Notice, path: str) -> str:
    query = {"ticket": make_ticket(notice.token)} | ({} if path == "/" else {"next": path})
    link = f"{notice.url}/sign-in?{urlencode(query, safe='/')}"
    print(f"{sentence} This link signs one browser in:\n  {link}", flush=True)
    return link
