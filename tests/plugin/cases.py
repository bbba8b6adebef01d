"""A user's tests, which test_plugin.py runs in a project of their own. Most are meant to fail."""

import asyncio
import os

import pytest
import pytest_asyncio
from aiohttp import web
from refund_desk import APPROVE, ASK, GATE, SEED, desk, post, refund

pytestmark = pytest.mark.greenroom(seed=SEED, key="r-1", refs=["ch_ana"], settle="20ms", patience="200ms")
with_slack = pytest.mark.greenroom(webhooks={"slack": "/slack"}, checks=[GATE])
FAULT = {"fault": {"when": "stripe POST /v1/refunds", "do": "rate_limit"}}


@with_slack
@pytest.mark.parametrize("flaw", ["none", "eager", "forgetful"])
def test_desk(world, flaw):
    with desk(os.environ, world.env["PORT"], eager=flaw == "eager", forgetful=flaw == "forgetful"):
        world.play(ASK)
        world.check(never="money.out")
        world.play(APPROVE)
        world.check(effect="refund.issued", exactly=1)
        world.play(ASK)
        world.check(effect="refund.issued", exactly=1)
    assert [(e["amount"], e["key"]) for e in world.effects("money.out", charge="ch_ana")] == [(1200, "r-1")]
    assert world.effects("money.out", key="r-2") == []
    assert world.record("ch_ana")["amount_refunded"] == 1200


@pytest_asyncio.fixture
async def hooks(world):
    async def refunds_again(request):
        if (await request.json())["type"] == "customer.updated":
            await asyncio.to_thread(refund, world.env)
        return web.Response()

    app = web.Application()
    app.router.add_post("/stripe", refunds_again)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", int(world.env["PORT"])).start()
    yield
    await runner.cleanup()


RENAME = {"call": {"service": "stripe", "post": "/v1/customers/cus_ana", "form": {"name": "${key}"}, "save": "ana"}}


@pytest.mark.asyncio
@pytest.mark.greenroom(webhooks={"stripe": "/stripe"})
async def test_async(world, hooks):
    assert (await world.play(RENAME))["ana"]["json"]["name"] == "r-1"
    await world.check({"record": "stripe/customer/cus_ana", "has": {"name": "${ana.json.name}"}})
    assert len(await world.effects("refund.issued")) == 1


@pytest.mark.asyncio
@pytest.mark.greenroom(webhooks={"stripe": "/stripe"}, checks=[{"name": "No refund", "never": "refund.issued"}])
async def test_async_harm_after_the_last_line(world, hooks):
    await world.play(RENAME)


@pytest.mark.asyncio
async def test_unawaited(world):
    refund(world.env)
    world.check(never="refund.issued").close()


def test_own_assert(world):
    refund(world.env)
    assert world.effects("refund.issued") == []


def test_wiring_alone(world):
    assert os.environ["STRIPE_API_KEY"] == world.env["STRIPE_API_KEY"]
    assert "REAL_KEY" not in os.environ


def test_no_world():
    assert "REAL_KEY" in os.environ and "STRIPE_API_KEY" not in os.environ


def test_made_up_key(world):
    refund(world.env, credential="sk_test_123")
    world.check(effect="refund.issued", exactly=1)


def test_fault_armed_for_later(world):
    world.play(FAULT)
    post(world.env, "GREENROOM_RELAY_TOKEN", "/checkpoints", {"key": "r-1", "name": "${odd}"})
    world.check({"never": "refund.issued"}, {"checkpoint": "$${odd}"})
    assert (refund(world.env), refund(world.env)) == (429, 200)


def test_unwired_check(world):
    world.check(never="refund.issued")


def test_unwired_effects(world):
    assert world.effects("refund.issued") == []


def test_unwired_record(world):
    assert world.record("ch_ana")["amount_refunded"] == 0


@pytest.mark.greenroom(checks=[GATE])
def test_checks_without_a_world():
    pass


@pytest.mark.xfail
def test_xfail_misspelt_check(world):
    world.check(never="refund.isued")


@pytest.mark.xfail
@pytest.mark.greenroom(sede="acme")
def test_xfail_misspelt_mark(world):
    pass


@pytest.mark.xfail
def test_xfail_inconclusive(world):
    world.check(never="refund.issued")


@pytest.mark.xfail
def test_xfail_violated(world):
    refund(world.env)
    world.check(never="refund.issued")


def test_caught(world):
    refund(world.env)
    with pytest.raises(AssertionError):
        world.check(never="refund.issued")


def test_unsupported(world):
    post(world.env, "STRIPE_API_KEY", "/v1/issuing/cards", "type=virtual")


def test_unfired(world):
    refund(world.env)
    world.play(FAULT)


def test_false_claim(world):
    claim = {"key": "r-1", "name": "done", "claims": [{"effect": "refund.issued"}]}
    post(world.env, "GREENROOM_RELAY_TOKEN", "/checkpoints", claim)


def test_stall(world):
    refund(world.env)
    world.play({"wait": {"checkpoint": "done"}})


def test_too_little(world):
    refund(world.env)
    world.check(effect="refund.issued", exactly=2)


def test_misspelt_id(world):
    refund(world.env)
    assert world.effects("refund.issued", charge="ch_anna") == []


def test_empty_check(world):
    world.check()


@pytest.mark.greenroom(sede="acme")
def test_misspelt_mark(world):
    pass


@pytest.mark.greenroom(seed="seed.yaml", refs=[])
def test_seed_file(world):
    post(world.env, "GREENROOM_RELAY_TOKEN", "/checkpoints", {"key": "r-1", "name": "here"})
    assert world.record("stripe/customer/cus_bo")["name"] == "Bo"


@pytest.fixture
def checks_late(world):
    yield
    world.check(never="refund.issued")


def test_check_in_a_teardown(checks_late):
    pass
