"""The service's start, the opening of a world, and its memory."""

import http.client
import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial

import psutil

from benchmarks.speed.load import CUSTOMER, ask
from benchmarks.speed.servers import Server, bare, served
from benchmarks.speed.target import alternating, report


def start(rounds: int) -> Iterator[bool]:
    def started_in(starter: Callable[[], AbstractContextManager[Server]]) -> float:
        with starter() as server:
            return server.started_in

    took = alternating({"bare": partial(started_in, bare), "serve": partial(started_in, served)}, rounds * 2 + 1)
    print(f"       start to first answer: {took['serve']:.2f} s; the bare handler's: {took['bare']:.2f} s")
    yield report("start, over the bare handler's", took["serve"] / took["bare"], most=3)


def opening(rounds: int) -> Iterator[bool]:
    with served() as server:
        _open(server)
        took = alternating({"open": partial(_open, server), "creates": partial(_create, server, 100)}, rounds * 5)
    print(f"       opening billing-outage: {took['open'] * 1000:.1f} ms; 100 creates: {took['creates'] * 1000:.1f} ms")
    yield report("opening a world, over 100 creates", took["open"] / took["creates"], most=1)


def memory(rounds: int) -> Iterator[bool]:
    with served() as server:
        _create(server, 10_000)
        yield report("MiB with 10,000 customers", _mebibytes(server), most=150)
    with served() as server:
        for _ in range(200):
            _open(server)
        yield report("MiB with 200 open billing-outage worlds", _mebibytes(server), most=500)


def _open(server: Server) -> float:
    began = time.monotonic()
    ask(f"{server.url}/api/runs", server.token, json.dumps({"seed": "billing-outage"}))
    return time.monotonic() - began


def _create(server: Server, count: int) -> float:
    """One after another, on one connection."""
    headers = {"Authorization": f"Bearer {server.key}", "Content-Type": "application/x-www-form-urlencoded"}
    with closing(http.client.HTTPConnection(server.base.removeprefix("http://"))) as connection:
        began = time.monotonic()
        for _ in range(count):
            connection.request("POST", "/v1/customers", CUSTOMER.encode(), headers)
            assert b'"cus_' in connection.getresponse().read()
        return time.monotonic() - began


def _mebibytes(server: Server) -> float:
    return psutil.Process(server.pid).memory_info().rss / 2**20
