"""One service for a pytest process, on a thread of its own, so that a test may block while its twins answer."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

import pytest

from greenroom.loops import new_loop
from greenroom.service.embedded import embedded
from greenroom.service.service import Service
from greenroom.settings import load_settings
from greenroom.store import Home
from greenroom.testing._failures import mistakes_shown

T = TypeVar("T")


def home_of(config: pytest.Config) -> Home:
    """Absolute, since tests change folders."""
    base = config.invocation_params.dir if os.environ.get("GREENROOM_HOME") else config.rootpath
    return Home(Path(base, load_settings().home))


class Engine:
    service: Service

    def __init__(self, home: Home) -> None:
        self._home = home
        self._started = Future[None]()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=self._main, name="greenroom", daemon=True)

    def __enter__(self) -> "Engine":
        self._thread.start()
        with mistakes_shown():
            self._started.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C, or a test's time limit

    async def ask(self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    def _main(self) -> None:
        try:
            with asyncio.Runner(loop_factory=new_loop) as runner:
                runner.run(self._serve())
        except Exception as error:
            if self._started.done():
                raise
            self._started.set_exception(error)

    async def _serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        async with embedded(self._home) as self.service:
            self._started.set_result(None)
            await self._stop.wait()
