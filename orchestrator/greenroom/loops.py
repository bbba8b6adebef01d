"""The event loop: uvloop's, where it is installed."""

import asyncio
from contextlib import suppress


def new_loop() -> asyncio.AbstractEventLoop:
    with suppress(ImportError):
        import uvloop

        return uvloop.new_event_loop()
    return asyncio.new_event_loop()
