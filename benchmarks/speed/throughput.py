"""Customers created and retrieved in a second."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from benchmarks.speed.load import rate
from benchmarks.speed.peers import PYTHON_PEERS, peers
from benchmarks.speed.servers import Server, bare, rate_under_run, served
from benchmarks.speed.target import alternating, report
from tests.support.postgres import fresh_database, sql

RUN, SQLITE, POSTGRES = "greenroom run", "greenroom serve, SQLite", "greenroom serve, PostgreSQL"


def throughput(rounds: int) -> Iterator[bool]:
    servers = {"bare handler": bare, SQLITE: served, POSTGRES: _on_postgres} | peers()
    rates = {}
    for measure in ("create", "retrieve"):
        takers = {name: partial(_rate, start, measure) for name, start in servers.items()}
        rates[measure] = found = alternating({RUN: partial(rate_under_run, measure)} | takers, rounds)
        for name in sorted(found, key=lambda name: -found[name]):
            print(f"       {measure}, {name}: {found[name]:,.0f} a second, {found[name] / found['bare handler']:.2f}")
    create, retrieve = rates["create"], rates["retrieve"]
    yield report("create under run, over the bare handler", create[RUN] / create["bare handler"], least=0.4)
    for peer in filter(create.__contains__, PYTHON_PEERS):
        yield report(f"create under run, over {peer}", create[RUN] / create[peer], least=5)
    for name in (SQLITE, POSTGRES):
        yield report(f"create under {name}, over the bare handler", create[name] / create["bare handler"], least=0.25)
    yield report("retrieve under run, over the bare handler", retrieve[RUN] / retrieve["bare handler"], least=0.5)


def _rate(start: Callable[[], AbstractContextManager[Server]], measure: str) -> float:
    with start() as server:
        return rate(server.base, server.key, measure)


@contextmanager
def _on_postgres() -> Iterator[Server]:
    with fresh_database() as url:
        sql(url, "ALTER SYSTEM SET fsync = on")
        sql(url, "SELECT pg_reload_conf()")
        with served(GREENROOM_DATABASE_URL=url) as server:
            yield server
