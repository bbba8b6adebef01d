import pytest
import requests

from greenroom_relay.checkpoints import MAX_BATCH, MAX_BYTES
from tests.support.served import START


def send(world, method="POST", path="/checkpoints", token=None, **body):
    headers = {"Authorization": f"Bearer {token or world.env['GREENROOM_RELAY_TOKEN']}"}
    return requests.request(method, world.origin + path, headers=headers, **body)


def test_a_checkpoint_is_recorded_and_numbered(serve):
    world = serve()
    answer = send(
        world, json={"key": "k", "name": "parked", "id": "1", "refs": ["sub_1", 7, None], "state": {"a": [1]}}
    )
    assert (answer.status_code, answer.json()) == (201, {"seq": 1})
    [entry] = world.entries("checkpoint")
    assert (entry.data["refs"], entry.data["state"], entry.data["claims"]) == (["sub_1", "7"], {"a": [1]}, [])


def test_an_id_makes_a_resend_harmless_within_its_case(serve):
    world = serve()
    sent = [{"key": key, "name": "paid", "id": "1"} for key in ("a", "a", "b")]
    assert send(world, json=sent).json() == [{"seq": 1}, {"seq": 1}, {"seq": 2}]
    assert send(world, json=sent[0]).json() == {"seq": 1}
    assert len(world.entries("checkpoint")) == 2


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"json": {"key": "k"}}, 400, "name: Field required"),
        ({"json": {"key": "k", "nmae": "n"}}, 400, "Did you mean 'name'"),
        ({"json": {"key": "", "name": "n"}}, 400, "key:"),
        ({"json": {"key": "k", "name": "n", "refs": "sub_1"}}, 400, "refs:"),
        ({"json": [{"key": "k", "name": "n"}, {"key": "k", "name": []}]}, 400, "[1].name:"),
        ({"json": {"key": "k", "name": "n", "claims": [{}]}}, 400, "claims[0]: no good"),
        ({"json": "parked"}, 400, "JSON object"),
        ({"data": b"key=k"}, 400, "not JSON"),
        ({"data": b"[" * 500 + b"]" * 500}, 400, "nested"),
        ({"json": [{}] * (MAX_BATCH + 1)}, 413, "at most"),
        ({"data": b" " * (MAX_BYTES + 1)}, 413, "larger"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_checkpoint_is_refused_whole_and_leaves_a_reason(serve, body, status, message):
    world = serve(claim_problem=lambda claim: "no good")
    answer = send(world, **body)
    assert answer.status_code == status
    assert message in answer.json()["error"]["message"]
    assert world.entries("checkpoint") == []
    assert message in world.entries("app")[0].data["reason"]


@pytest.mark.parametrize(("method", "path"), [("POST", "/checkpoints"), ("GET", "/clock")])
def test_only_the_relay_token_opens_the_relays_routes(serve, method, path):
    world = serve()
    answer = send(world, method, path, token=world.env["STRIPE_API_KEY"], json={"key": "k", "name": "n"})
    assert (answer.status_code, world.entries("checkpoint")) == (401, [])


def test_the_clock_is_the_worlds(serve):
    world = serve()
    world.advance(90)
    assert send(world, "GET", "/clock").json() == {
        "now": "2026-12-01T12:01:30.000Z",
        "epoch": START + 90,
        "pinned": True,
    }
    assert send(world, "POST", "/clock").status_code == 405


def test_what_only_production_uses_is_recorded_and_decides_nothing(serve):
    world = serve()
    more = {"decision": "approve", "at": "1970-01-01T00:01:00Z"}
    assert send(world, json=[{"key": "k", "name": "a"} | more, {"key": "k", "name": "b"}]).status_code == 201
    first, second = world.entries("checkpoint")
    assert (first.data["decision"]["decision"], first.data["at"], first.at) == ("approve", 60, START)
    assert not more.keys() & second.data.keys() and not world.entries("decision")
