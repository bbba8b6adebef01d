import threading

import pytest
import requests

from greenroom_relay.faults import FaultSpec, OnCall
from greenroom_relay.traffic import Traffic

SEED = {
    "stripe": {
        "customers": [{"id": "cus_ana", "email": "ana@example.com"}],
        "charges": [{"id": "ch_ana", "customer": "cus_ana", "amount": 4800, "currency": "usd"}],
    }
}
REFUNDS = "stripe POST /v1/refunds"


def refund(world, key=None, amount=100):
    """The status of one attempt, or None if the connection was closed."""
    headers = {"Authorization": f"Bearer {world.env['STRIPE_API_KEY']}"} | ({"Idempotency-Key": key} if key else {})
    try:
        return requests.post(
            f"{world.origin}/v1/refunds", {"charge": "ch_ana", "amount": amount}, headers=headers
        ).status_code
    except requests.ConnectionError:
        return None


class Victim:
    def __init__(self):
        self.crashes = []

    async def crash(self, cause):
        self.crashes.append(cause)


@pytest.mark.parametrize("when", [REFUNDS, "effect money.out"])
@pytest.mark.parametrize(
    ("fault", "status", "refunds", "kills"),
    [
        ({"do": "rate_limit"}, 429, 0, 0),
        ({"do": "server_error"}, 500, 0, 0),
        ({"do": "auth_error"}, 401, 0, 0),
        ({"do": "refuse", "code": "charge_disputed"}, 400, 0, 0),
        ({"do": "slow", "hold": "10ms"}, 200, 1, 0),
        ({"do": "reset"}, None, 0, 0),
        ({"do": "timeout_before", "hold": "10ms"}, None, 0, 0),
        ({"do": "kill_before"}, None, 0, 1),
        ({"do": "lose_reply"}, None, 1, 0),
        ({"do": "error_after"}, 500, 1, 0),
        ({"do": "timeout_after", "hold": "10ms"}, None, 1, 0),
        ({"do": "kill_after"}, None, 1, 1),
    ],
    ids=lambda value: value["do"] if isinstance(value, dict) else "",
)
def test_each_fault_hits_once(serve, when, fault, status, refunds, kills):
    victim = Victim()
    world = serve(SEED, app=victim)
    world.arm(when=when, **fault)
    assert refund(world) == status
    assert (len(world.effects("refund.issued")), len(victim.crashes)) == (refunds, kills)
    [call], fired = world.entries("call"), world.entries("fault")[-1]
    assert (call.data["status"], call.data["fault"], call.cause) == (status, fault["do"], fired.seq)
    assert refund(world) == 200


@pytest.mark.parametrize(("do", "owed"), [("lose_reply", True), ("slow", True), ("fail_later", False)])
def test_a_recovered_world_awaits_the_retries_that_the_live_one_did(serve, do, owed):
    world, recovered = serve(SEED), Traffic()
    world.arm(when=REFUNDS, do=do, hold=None if do == "lose_reply" else "10ms")
    refund(world)
    [call] = world.entries("call")
    recovered.recall(call)
    assert (world.tenant.traffic.retry_owed, recovered.retry_owed) == (owed, owed)


@pytest.mark.parametrize(
    ("fault", "statuses"),
    [
        ({"nth": 2}, [200, 500, 200, 200]),
        ({"times": 2}, [500, 500, 200, 200]),
        ({"nth": 3, "times": "always"}, [200, 200, 500, 500]),
    ],
)
def test_nth_and_times(serve, fault, statuses):
    world = serve(SEED)
    world.arm(when=REFUNDS, do="server_error", **fault)
    assert [refund(world, f"key-{number}") for number in range(4)] == statuses


def test_retries_hits_one_call_and_its_repeats_even_when_they_would_only_be_replayed(serve):
    world = serve(SEED)
    world.arm(when="effect refund.issued", do="lose_reply", times="retries")
    assert [refund(world, key) for key in ("a", "a", "b", "a")] == [None, None, 200, None]
    assert len(world.effects("refund.issued")) == 2


def test_an_effect_fault_spares_a_call_that_would_be_refused(serve):
    world = serve(SEED)
    world.arm(when="effect refund.issued", do="reset")
    assert [refund(world, amount=99_999), refund(world)] == [400, None]


def test_two_faults_on_one_route_fire_in_turn(serve):
    world = serve(SEED)
    world.arm(when=REFUNDS, do="rate_limit")
    world.arm(when="stripe * /v1/**", do="server_error")
    assert [refund(world) for _ in range(3)] == [429, 500, 200]


def test_a_held_call_is_in_flight_and_does_not_block_others(serve):
    world = serve(SEED)
    world.arm(when=REFUNDS, do="timeout_after", hold="100s")
    committed = threading.Event()
    world.world.listen(lambda entry: committed.set() if entry.kind == "effect" else None)
    threading.Thread(target=refund, args=[world], daemon=True).start()
    assert committed.wait(30)
    assert world.inside(lambda: (world.tenant.traffic.in_flight, world.tenant.traffic.retry_owed)) == (1, True)
    assert refund(world) == 200
    assert not world.tenant.traffic.retry_owed


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("/v1/refunds", "/v1/refunds/re_1", False),
        ("/v1/refunds/*", "/v1/refunds/re_1", True),
        ("/v1/refunds/*", "/v1/refunds", False),
        ("/v1/*/cancel", "/v1/refunds/re_1/cancel", False),
        ("/v1/**", "/v1/refunds/re_1/cancel", True),
        ("/v1/refunds/**", "/v1/charges", False),
        ("**", "/v1/charges", True),
    ],
)
def test_paths(pattern, path, matches):
    assert OnCall("stripe", "*", pattern).matches("stripe", "POST", path) is matches
    assert not OnCall("square", "*", pattern).matches("stripe", "POST", path)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"when": "effect refund.isued"}, "Did you mean 'refund.issued'"),
        ({"when": "stripe POTS /v1/refunds"}, "Did you mean 'POST'"),
        ({"when": "stripe POST /v1/ref*"}, "whole segment"),
        ({"when": "POST /v1/refunds"}, "SERVICE METHOD PATH"),
        ({"when": "smtp"}, "takes defer, reject"),
        ({"do": "drop"}, "does not go with"),
        ({"when": "webhook stripe"}, "webhook SERVICE TYPE"),
        ({"do": "refuse"}, "needs the vendor's error"),
        ({"code": "x"}, "goes with"),
        ({"hold": "1s"}, "goes with"),
        ({"do": "slow", "hold": "1h"}, "at most"),
        ({"nth": 0}, "from 1"),
    ],
)
def test_a_fault_that_could_not_work_is_refused(fault, message):
    with pytest.raises(ValueError, match=message):
        FaultSpec(**{"when": REFUNDS, "do": "reset"} | fault)
