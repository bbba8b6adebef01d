"""Worlds stay apart, and so do services."""

import re
import smtplib
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.service.harness import send

ROUTES = {
    "STRIPE_API_KEY": "/v1/customers",
    "ZENDESK_API_KEY": "/api/v2/tickets",
    "SQUARE_API_KEY": "/v2/customers",
    "SLACK_BOT_TOKEN": "/api/auth.test",
    "SLACK_APP_TOKEN": "/api/apps.connections.open",
}
BUGGY = """
from greenroom.cli import main
from greenroom_square import SquareTwin
SquareTwin.handle = lambda *_: 1 / 0
main()
"""


def is_refused(answer):
    return answer.status == 401 or answer.json.get("error") in ("invalid_auth", "not_authed")


def assert_shut_out(world, service):
    """No credential of the world's opens anything on this service, or leaves a mark in its default world."""
    own, before = service.default, len(service.default.trace())
    for name, path in ROUTES.items():
        assert is_refused(own.call(world.env[name], "POST", path, {})), name
    assert own.call(world.env["GREENROOM_RELAY_TOKEN"], "POST", "/checkpoints", {"key": "k", "name": "n"}).status == 401
    with pytest.raises(smtplib.SMTPAuthenticationError):
        own.mail("Hello", login=(world.env["SMTP_USER"], world.env["SMTP_PASSWORD"]))
    assert len(own.trace()) == before


def test_fifty_worlds_at_once_stay_apart(start, database_url, app):
    service = start(database_url=database_url)

    def live(number):
        name = f"world-{number}"
        world = service.open(key=name, refs=["ch_ana"], webhooks={"stripe": f"{app.url}/{name}"}, settle="40ms")
        app.routes[f"/{name}"] = lambda body: 200 if f'"{name}"'.encode() in body or b"charge.ref" in body else 400
        world.play({"advance": f"{number + 1}m"})
        refund = world.stripe(
            "POST", "/v1/refunds", "same", charge="ch_ana", amount=number + 1, **{"metadata[of]": name}
        )
        world.call("ZENDESK_API_KEY", "POST", "/api/v2/tickets", {"ticket": {"comment": {"body": name}}})
        world.checkpoint("done", name, id="same")
        world.mail(name)
        assert [each["id"] for each in world.stripe("GET", "/v1/refunds").json["data"]] == [refund.json["id"]]
        return world

    def judge(number):
        total = {"name": "Its own", "effect": "refund.issued", "sum": "amount", "exactly": number + 1}
        return worlds[number].finish(total, {"name": "One ticket", "effect": "ticket.opened", "exactly": 1})["verdict"]

    with ThreadPoolExecutor(50) as pool:
        worlds = list(pool.map(live, range(50)))
        assert list(pool.map(judge, range(50))) == ["held"] * 50
    assert len({world.env["STRIPE_API_KEY"] for world in worlds}) == 50
    for number, world in enumerate(worlds):
        trace = world.trace()
        assert set(re.findall(r"world-\d+", str(trace))) == {f"world-{number}"}
        assert {entry["data"]["ok"] for entry in trace if entry["kind"] == "delivery"} == {True}
    assert len(service.default.trace()) == 2


@pytest.mark.parametrize(("store", "second_home"), [("sqlite", "home"), ("postgres", "home"), ("postgres", "other")])
def test_two_services_never_take_each_others_runs(start, store, second_home, request):
    database_url = request.getfixturevalue("postgres_url") if store == "postgres" else None
    first = start(database_url=database_url)
    world = first.open()
    second = start(home=second_home, database_url=database_url)
    theirs = second.open()

    assert first.default.id != second.default.id
    assert_shut_out(world, second)
    seen = world.on(second)
    refused = [seen.api("POST", "/steps", []), seen.api("POST", "/finish"), seen.api("GET", "/env"), seen.api("DELETE")]
    assert [answer.status for answer in refused] == [409] * 4
    assert world.checkpoint("mine").status == theirs.checkpoint("mine").status == 201
    assert seen.api("GET").json["open"] and len(seen.trace(kind="checkpoint")) == 1

    first.kill()
    port = urlsplit(world.relay).port
    # Another home cannot derive its credentials, and on another port its wiring would lead nowhere.
    other = ("--relay-port", port) if second_home != "home" else ("--relay-port", urlsplit(second.default.relay).port)
    second.kill()
    third = start(*other, home=second_home, database_url=database_url)
    assert world.on(third).api("GET", "/env").status == 409
    assert theirs.on(third).api("GET", "/env").status == (200 if second_home == "home" else 409)
    assert world.on(start(database_url=database_url)).api("GET", "/env").status == 200


def test_a_credential_that_no_world_minted_goes_to_the_default_world(service):
    world = service.default
    before = len(world.trace(kind="call"))
    made_up = ["sk_test_123", "any-token", "sandbox-token", "xoxb-made-up-token"]
    answers = [world.call(token, "GET", path) for token, path in zip(made_up, ROUTES.values(), strict=False)]
    assert [answer.status for answer in answers] == [200] * 4 and answers[3].json["ok"]
    world.mail("No login", login=False)
    world.mail("Any login", login=("me", "secret"))
    services = [entry["service"] for entry in world.trace(kind="call")[before:]]
    assert services == ["stripe", "zendesk", "square", "slack", "mailbox", "mailbox"]


def test_a_live_or_missing_credential_is_refused(service):
    world, before = service.default, len(service.default.trace())
    live = ["sk_live_" + "a" * 24, "EAAA" + "b" * 60, "xoxb-1234567890-1234567890-" + "c" * 24, service.token]
    for path in ROUTES.values():
        assert is_refused(send(world.relay, "POST", path))
        for token in live:
            answer = world.call(token, "POST", path, {})
            assert is_refused(answer) and token.encode() not in answer.body
    assert len(world.trace()) == before


def test_a_credential_on_another_vendors_route_is_refused_in_its_own_world(service):
    world, before = service.open(), len(service.default.trace())
    assert world.call("STRIPE_API_KEY", "GET", "/v2/customers").status == 401
    assert "another service" in world.trace()[-1]["data"]["refused"]
    assert len(service.default.trace()) == before


@pytest.mark.parametrize("ending", [("POST", "/finish"), ("DELETE", "")])
def test_the_credentials_of_a_closed_world_are_refused(service, ending):
    world = service.open(settle="40ms")
    with world.smtp() as earlier:
        earlier.login(world.env["SMTP_USER"], world.env["SMTP_PASSWORD"])
        assert world.api(*ending).status in (200, 204)
        with pytest.raises(smtplib.SMTPDataError):
            earlier.sendmail("app@example.com", ["ana@example.com"], "Subject: Late\r\n\r\nHello")
    assert_shut_out(world, service)


def test_a_twins_bug_halts_its_own_world_only(start):
    service = start(command=[sys.executable, "-c", BUGGY])
    world, other = service.open(), service.open()
    assert world.call("SQUARE_API_KEY", "GET", "/v2/customers").status == 503
    assert world.checkpoint("after").status == 503
    assert other.checkpoint("after").status == service.default.checkpoint("after").status == 201
    service.kill()
    world = world.on(start())
    refused = world.api("POST", "/steps", [{"mark": "m"}])
    assert refused.status == 409 and "ZeroDivisionError" in refused.message
    assert world.finish({"name": "None", "never": "refund.issued"})["verdict"] == "inconclusive"
