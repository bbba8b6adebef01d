"""Where runs are played: in processes of this machine, or on a Dask cluster."""

import asyncio
import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import version
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from greenroom.errors import InputError
from greenroom.play.app.keepers import keepers
from greenroom.rehearse import default_workers
from greenroom.sweep import worker

P = ParamSpec("P")
T = TypeVar("T")

MOST_PER_CORE = 16
HEADROOM = 4.0
"""Schedules that wait long come in stretches, so with just enough runs on average a core would often have none."""
SPARE_KEEPERS = 4
CONNECT_WITHIN = 20


@dataclass(frozen=True)
class Pool:
    """`width` says how many runs to have in flight, given the seconds that runs so far have worked and waited."""

    executor: Executor
    width: Callable[[float, float], int]
    losses: tuple[type[BaseException], ...] = (BrokenExecutor,)
    """What a run raises when there is nowhere left to play it."""


@contextmanager
def local_pool(workers: int | None) -> Iterator[Pool]:
    """Enter it before any thread is started: its processes are forks. Leaving it ends every run under way."""
    cores = default_workers() - 1

    def width(busy: float, rested: float) -> int:
        wanted = math.ceil(cores * (1 + HEADROOM * rested / busy)) if busy else 0
        return workers or min(max(wanted, cores + 1), cores * MOST_PER_CORE)

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    lifeline, held = context.Pipe(duplex=False)
    sys.stdout.flush()
    for needed in ("uvloop", "encodings.idna"):  # once for all the forks
        with suppress(ImportError):
            import_module(needed)
    gc.freeze()  # or each fork's first collection would copy all that it shares
    executor = _Workers(workers or cores * MOST_PER_CORE, context, _serve, (lifeline, held))
    try:
        executor.submit(int).result()
        yield Pool(executor, width)
    finally:
        held.close()
        executor.shutdown(cancel_futures=True)
        lifeline.close()
        gc.unfreeze()


class _Workers(ProcessPoolExecutor):
    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return super().submit(_then_collect, partial(fn, *args, **kwargs))


def _then_collect(work: Callable[[], T]) -> T:
    """A run's world is full of cycles. Left to itself, the collector lets many dead worlds pile up."""
    try:
        return work()
    finally:
        gc.collect()


def _serve(lifeline: Connection, held: Connection) -> None:
    """A worker takes no signal. It ends when its parent closes the lifeline, or dies."""
    held.close()
    keepers.spares = SPARE_KEEPERS
    gc.freeze()
    gc.set_threshold(50_000)  # most runs then need only the collection at their end
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        for cancel in list(worker.cancels):
            with suppress(RuntimeError):  # that run has just ended
                cancel()
        while worker.cancels:
            time.sleep(0.02)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster_pool(address: str, workers: int | None, rehearsal: Path) -> Iterator[Pool]:
    """The scheduler gives a run to another worker if its own is lost."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("--cluster needs Dask. Install it with: pip install 'greenroom[cluster]'") from error
    try:
        client = Client(address, timeout=CONNECT_WITHIN, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"--cluster: no Dask scheduler answers at {address!r}: {error}. Give an address such as tcp://host:8786."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_WITHIN)
        except TimeoutError as error:
            raise InputError(f"--cluster: the scheduler at {address!r} has no worker. Start one.") from error
        _require_alike(client, rehearsal)

        def width(busy: float, rested: float) -> int:
            return workers or max(sum(client.nthreads().values()), 1)  # type: ignore[no-untyped-call]

        losses = (KilledWorker, CancelledError, asyncio.CancelledError, ConnectionError)
        yield Pool(client.get_executor(pure=False), width, losses)  # type: ignore[no-untyped-call]


def _require_alike(client: Any, rehearsal: Path) -> None:
    """A worker plays the app from its own disk, with its own Greenroom."""
    ours, file = version("greenroom"), rehearsal.absolute()
    for name, theirs in client.run(version, "greenroom", on_error="return").items():
        if theirs != ours:
            raise InputError(f"--cluster: the worker {name} does not have Greenroom {ours}. Install it there.")
    for name, theirs in client.run(Path.read_bytes, file, on_error="return").items():
        if theirs != file.read_bytes():
            raise InputError(f"--cluster: the worker {name} lacks {file}, or has another. Put the project there.")
