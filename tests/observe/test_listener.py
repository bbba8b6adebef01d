"""Checkpoints and webhooks, over HTTP."""

import asyncio
import socket
import time

import aiohttp
import pytest

from greenroom.observe import listener
from greenroom.observe.listener import listening
from greenroom_relay.checkpoints import MAX_BYTES
from tests.observe.support import ALL, effects, everything, usd

TOKEN = "a-token-for-the-tests"
AUTH = {"Authorization": f"Bearer {TOKEN}"}
SERVICES = ("stripe", "zendesk", "square", "slack")


@pytest.fixture
async def heard(production, monkeypatch):
    """A world whose webhooks wait in its inbox, and a client of its observer."""
    world = production(ALL.replace("slack: {}", "slack: {channels: [approvals]}"), webhooks=SERVICES)
    monkeypatch.setattr(listener, "time", time)  # Signatures carry the real time.
    with socket.create_server(("127.0.0.1", 0)) as bound:
        url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        async with world.watching() as watcher, listening(watcher, bound, TOKEN), aiohttp.ClientSession(url) as http:
            world.watcher = watcher

            async def ask(path, method="POST", **request):
                async with http.request(method, path, **request) as answer:
                    return answer.status, await answer.json()

            world.ask = ask
            yield world


def act(world, service):
    """Returns the effect, and the webhooks that tell of it."""
    name = {"stripe": "refund.issued", "zendesk": "ticket.opened", "square": "charge.made", "slack": "message.posted"}
    if service == "stripe":
        world.stripe("POST", "refunds", charge="ch_ana", amount=5, metadata__case="cancel-1")
    elif service == "zendesk":
        world.ticket(external_id="cancel-1")
    elif service == "square":
        world.square("payments", source_id="cnon:card-nonce-ok", amount_money=usd(100), reference_id="cancel-1")
    else:
        world.post()
    world.served.drain()
    return name[service], world.served.inbox.take_all()


def resend(world, service, hook, body=None):
    headers = {name: value for name, value in hook.headers.items() if name.lower() not in ("host", "content-length")}
    return world.ask(f"/webhooks/{service}", headers=headers, data=body or hook.body)


@pytest.mark.parametrize("service", SERVICES)
async def test_a_webhook_has_its_record_read_and_moves_no_coverage(heard, service):
    await heard.checkpoint("received")
    coverage = await heard.observe()
    name, hooks = act(heard, service)

    for hook in [*reversed(hooks), *hooks]:
        assert (await resend(heard, service, hook))[0] == 200
    assert not effects(await heard.capture(), name)  # nothing in it is believed
    await heard.watcher.passes[service].drain()

    capture = await heard.capture()
    assert len(effects(capture, name)) == 1 and capture.coverage == coverage
    await heard.observe()
    assert len(effects(await heard.capture(), name)) == 1


@pytest.mark.parametrize("service", SERVICES)
async def test_a_forged_or_old_webhook_is_refused(heard, service, monkeypatch):
    hook = act(heard, service)[1][0]
    before = await everything(heard.store)

    assert (await resend(heard, service, hook, hook.body + b" "))[0] == 401
    assert (await heard.ask(f"/webhooks/{service}", data=hook.body))[0] == 401
    if service != "square":  # It signs no time.
        monkeypatch.setattr(listener, "time", type("Later", (), {"time": staticmethod(lambda: time.time() + 400)}))
        assert (await resend(heard, service, hook))[0] == 401

    assert await everything(heard.store) == before


async def test_a_webhook_about_a_channel_that_is_not_chosen_keeps_nothing(heard):
    await heard.observe()
    ts = heard.post(channel="COTHER")
    heard.served.drain()
    assert (await resend(heard, "slack", heard.served.inbox.take()))[0] == 200
    await heard.watcher.passes["slack"].drain()
    assert ts not in await everything(heard.store)


async def test_checkpoints_are_taken_as_the_relay_takes_them(heard):
    parked = {"key": "cancel-1", "name": "parked", "id": "1", "claims": [{"effect": "message.posted"}]}
    approved = {"key": "cancel-1", "name": "approved", "decision": "approve", "at": "2026-12-01T12:00:05Z"}

    status, one = await heard.ask("/checkpoints", json=parked, headers=AUTH)
    assert status == 201
    status, both = await heard.ask("/checkpoints", json=[parked, approved], headers=AUTH)

    assert status == 201 and both[0] == one != both[1]
    assert [(each.kind, each.at - heard.now()) for each in (await heard.capture()).entries[1:]] == [
        *(("checkpoint", 0), ("checkpoint", 5), ("decision", 5))
    ]
    assert abs((await heard.ask("/clock", "GET", headers=AUTH))[1]["epoch"] - time.time()) < 100


async def test_a_bad_request_is_refused_whole_with_its_cause(heard):
    good = {"key": "cancel-1", "name": "parked"}
    for request, status, words in [
        ({"json": good, "headers": {}}, 401, "Bearer"),
        ({"json": good, "headers": {"Authorization": "Bearer é"}}, 401, "Bearer"),
        ({"json": [good, {"key": "k", "nmae": "n"}]}, 400, "[1].nmae: Unknown field. Did you mean 'name'"),
        ({"json": good | {"decision": "yes"}}, 400, "'approve' or 'reject'"),
        ({"json": good | {"decision": {"decision": "approve", "usr": "maria"}}}, 400, "Did you mean 'user'"),
        ({"json": good | {"at": "yesterday"}}, 400, "seconds since the epoch"),
        ({"json": good | {"at": "2026-12-01 12:00:00"}}, 400, "with its zone"),
        ({"json": good | {"at": time.time() * 1000}}, 400, "not milliseconds"),
        ({"data": b"key=k"}, 400, "not JSON"),
        ({"data": b" " * (MAX_BYTES + 1)}, 413, "limit"),
    ]:
        answer = await heard.ask("/checkpoints", **{"headers": AUTH} | request)
        assert answer[0] == status and words in answer[1]["error"]["message"], answer
    assert (await heard.ask("/webhooks/tipjar", json={}))[0] == (await heard.ask("/v1/refunds"))[0] == 404
    assert (await heard.capture()).checkpoints == []


async def test_between_passes_a_checkpoint_has_its_records_read_at_once(heard):
    async def until(found):
        async with asyncio.timeout(60):
            while not await found():  # noqa: ASYNC110 - the store announces nothing
                await asyncio.sleep(0.01)

    async def covered():
        return all(each.until for each in await heard.watcher.coverage())

    async def read():
        return "stripe/subscription/sub_ana" in (await heard.capture()).records

    following = asyncio.create_task(heard.watcher.follow())
    try:
        await until(covered)
        await heard.ask("/checkpoints", json={"key": "cancel-1", "name": "parked", "refs": ["sub_ana"]}, headers=AUTH)
        await until(read)
    finally:
        following.cancel()
        await asyncio.wait([following])
    assert [read["path"] for read in heard.reads("stripe")].count("/v1/events") == 1
