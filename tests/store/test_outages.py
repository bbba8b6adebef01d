"""PostgreSQL goes away, and comes back."""

import asyncio
import traceback

import asyncpg
import pytest

from greenroom.store import Lease, Query, StoreUnavailable, postgres, postgres_link
from tests.store.samples import add, entries, run
from tests.support.postgres import PASSWORD, sql

LEASE = Lease("home", "me", 0, 1.0)


def hurry(monkeypatch):
    monkeypatch.setattr(postgres, "PATIENCE_SECONDS", 0.02)
    monkeypatch.setattr(postgres_link, "ANSWER_SECONDS", 0.2)


async def hold_commits(url):
    """Makes each commit of entries wait inside the server, until the connection that this returns is closed."""
    holder = await asyncpg.connect(url)
    await holder.execute("""
        CREATE FUNCTION greenroom.held() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER held AFTER INSERT ON greenroom.entries
            INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION greenroom.held();
        SELECT pg_advisory_lock(1)
    """)
    return holder


async def until_waiting(holder, count):
    while await holder.fetchval(
        "SELECT count(*) < $1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'",
        count,
    ):
        pass


@pytest.mark.parametrize("outage", ["stop", "crash", "freeze"])
async def test_every_method_says_so_and_the_same_store_works_again(private_postgres, connect_to, outage):
    server = private_postgres
    store = await connect_to(server.url)
    await store.add_run(run("one"), lease=LEASE, entries=entries()[:2])
    await asyncio.gather(*(store.ping() for _ in range(4)))
    server.freeze() if outage == "freeze" else server.stop(crash=outage == "crash")
    calls = [
        store.add_run(run("two")),
        store.append("one", entries()[2:]),
        store.append_open("me", {"one": entries()[2:]}),
        store.take_over("one", "me", LEASE),
        store.renew("me", 2.0),
        store.close_run("one"),
        store.delete_run("one"),
        store.set_verdict("one", "held"),
        store.open_runs("home"),
        store.run("one"),
        store.runs(),
        store.trace("one"),
        store.entries(Query(key="a")),
        store.ping(),
        connect_to(server.url),
    ]
    # The limit is far above the few seconds promised, and below every other timeout that could end the wait.
    async with asyncio.timeout(25):
        failures = await asyncio.gather(*calls, return_exceptions=True)
    assert [type(failure) for failure in failures] == [StoreUnavailable] * len(calls)
    assert all(f"127.0.0.1:{server.port}/postgres is unavailable" in str(failure) for failure in failures)
    assert not any(PASSWORD in "".join(traceback.format_exception(failure)) for failure in failures)

    server.thaw() if outage == "freeze" else server.start()
    assert await store.trace("one") == entries()[:2]
    assert await store.append_open("me", {"one": entries()[2:]}) == set()
    assert [found.id for found in await store.runs()] == ["one"]


async def test_a_restart_between_two_calls_goes_unnoticed(private_postgres, connect_to):
    store = await connect_to(private_postgres.url)
    await add(store, "one")
    private_postgres.stop()
    private_postgres.start()
    await add(store, "two")
    assert len(await store.runs()) == 2


async def test_what_is_read_after_a_commit_without_an_answer_shows_its_final_fate(
    private_postgres, connect_to, monkeypatch
):
    store = await connect_to(private_postgres.url)
    await store.add_run(run("one"), entries=entries()[:2])
    holder = await hold_commits(private_postgres.url)
    # Greenroom's request to cancel is lost, as it may be in any outage.
    monkeypatch.setattr(asyncpg.Connection, "_cancel_current_command", lambda self, waiter: waiter.set_result(None))
    write = asyncio.create_task(store.append("one", entries()[2:]))
    await until_waiting(holder, 1)
    with monkeypatch.context() as patch:
        hurry(patch)
        private_postgres.freeze()
        with pytest.raises(StoreUnavailable):
            await write
    private_postgres.thaw()

    read = asyncio.create_task(store.trace("one"))
    waiting = asyncio.create_task(until_waiting(holder, 2))
    await asyncio.wait([read, waiting], return_when=asyncio.FIRST_COMPLETED)
    assert not read.done()
    await holder.close()
    assert await read == entries()


async def test_a_slow_write_to_a_live_server_is_waited_for(postgres_url, connect_to, monkeypatch):
    store = await connect_to(postgres_url)
    holder = await hold_commits(postgres_url)
    monkeypatch.setattr(postgres, "PATIENCE_SECONDS", 0.01)
    answers, ask = asyncio.Queue(), postgres_link.Link.answers

    async def noted(link):
        answers.put_nowait(answer := await ask(link))
        return answer

    monkeypatch.setattr(postgres_link.Link, "answers", noted)
    write = asyncio.create_task(store.add_run(run("one"), entries=entries()))
    assert [await answers.get() for _ in range(3)] == [True] * 3
    assert await store.runs() == []
    await holder.close()
    await write
    assert await store.trace("one") == entries()


async def test_a_connection_that_is_ended_during_a_commit_is_an_outage(postgres_url, connect_to):
    store = await connect_to(postgres_url)
    holder = await hold_commits(postgres_url)
    write = asyncio.create_task(store.add_run(run("one"), entries=entries()))
    await until_waiting(holder, 1)
    mine = "datname = current_database() AND wait_event = 'advisory'"
    sql(postgres_url, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {mine}")
    with pytest.raises(StoreUnavailable):
        await write
    await holder.close()
    assert await store.runs() == []


async def test_callers_that_give_up_use_up_no_connections(postgres_url, connect_to):
    store = await connect_to(postgres_url)
    holder = await hold_commits(postgres_url)
    writes = [asyncio.create_task(store.add_run(run(str(n)), entries=entries())) for n in range(10)]
    await until_waiting(holder, 1)
    for write in writes:
        write.cancel()
    await asyncio.wait(writes)
    await holder.close()
    await add(store, "later")
    assert await store.trace("later") == entries()
