import smtplib

import orjson
import pytest
import requests

from greenroom_core.world import Caps
from greenroom_relay.http import MAX_BODY


def call(world, path="/v1/customers", method="GET", token=None, headers=None, **body):
    headers = {"Authorization": f"Bearer {token or world.env['STRIPE_API_KEY']}"} | (headers or {})
    return requests.request(method, world.origin + path, headers=headers, **body)


def whole_trace(world):
    return orjson.dumps([entry.data for entry in world.entries()]).decode()


@pytest.mark.parametrize(
    ("path", "service"),
    [("/v1/refunds", "stripe"), ("/v2/refunds", "square"), ("/api/v2/tickets", "zendesk"), ("/api/auth.test", "slack")],
)
def test_a_live_key_is_refused_by_the_paths_vendor_and_never_echoed_or_stored(serve, path, service):
    world, live = serve(), "sk_live_" + "Zq81" * 8
    answer = call(world, path, "POST", live, data={"note": live})
    [entry] = world.entries("call")
    assert (entry.service, "did not mint" in entry.data["refused"]) == (service, True)
    assert "Zq81" not in answer.text + str(answer.headers) + whole_trace(world)


def test_one_vendors_key_does_not_open_anothers_route(serve):
    world = serve()
    answer = call(world, "/v2/locations")
    assert (answer.status_code, answer.json()["errors"][0]["code"]) == (401, "UNAUTHORIZED")


def test_another_worlds_key_opens_nothing(serve):
    assert call(serve(), token=serve().env["STRIPE_API_KEY"]).status_code == 401


def test_minted_secrets_stay_out_of_the_trace_wherever_the_app_puts_them(serve):
    world = serve()
    secrets = [value for name, value in world.env.items() if name.endswith(("KEY", "TOKEN", "SECRET", "PASSWORD"))]
    assert len(secrets) >= 12
    for secret in secrets:
        assert call(world, method="POST", data={"description": secret}).status_code == 200
    assert not [secret for secret in secrets if secret in whole_trace(world)]


@pytest.mark.parametrize("path", ["/", "/w/guess/actions/1"])
def test_a_path_of_no_vendor_is_not_found(serve, path):
    assert requests.get(serve().origin + path).status_code == 404


def test_a_body_beyond_the_limit_is_refused_in_the_vendors_shape(serve):
    world = serve()
    answer = call(world, method="POST", data=b"name=" + b"x" * MAX_BODY)
    assert (answer.status_code, "limit" in answer.json()["error"]["message"]) == (413, True)
    assert world.effects() == []


@pytest.mark.parametrize(
    "headers", [{"Greenroom-Key": "case 7"}, {"baggage": "other=1, business_key=case%207;note=x"}], ids=str
)
def test_a_call_can_name_its_key(serve, headers):
    world = serve()
    call(world, headers=headers)
    assert world.entries("call")[0].data["named"] == "case 7"


def test_a_read_is_a_repeat_only_while_its_answer_is_unchanged(serve):
    world = serve()
    for method in ("GET", "GET", "POST", "GET", "GET"):
        call(world, method=method)
    assert [entry.data.get("repeat", False) for entry in world.entries("call")] == [False, True, False, False, True]


def test_at_a_cap_the_run_halts_and_takes_no_more(serve):
    world = serve(caps=Caps(entries=3))
    assert [call(world, method="POST").status_code for _ in range(3)] == [200, 503, 503]
    assert world.halted() == "The run reached its cap of 3 entries."
    assert len(world.effects()) == 1


def test_a_bug_in_a_twin_halts_the_run_and_commits_nothing(serve, monkeypatch):
    world = serve()
    monkeypatch.setattr(type(world.world.twins["stripe"]), "effects", lambda *_: 1 / 0)
    assert call(world, method="POST").status_code == 503
    assert "ZeroDivisionError" in world.world.entries.pop().data["reason"]
    assert world.entries("change") == []


def test_mail_needs_no_login_but_a_wrong_one_is_refused(serve):
    world = serve()
    with smtplib.SMTP(world.env["SMTP_HOST"], int(world.env["SMTP_PORT"]), "localhost") as smtp:
        with pytest.raises(smtplib.SMTPAuthenticationError):
            smtp.login(world.env["SMTP_USER"], "guess")
        smtp.sendmail("app@example.com", ["ana@example.com"], "Greenroom-Key: k1\r\nTo: ana@example.com\r\n\r\nHi")
    assert world.effects("mail.sent")[0]["to"] == ["ana@example.com"]
    assert world.entries("call")[0].data["named"] == "k1"


def test_a_failed_webhook_waits_for_the_clock_unless_it_is_hurried(serve):
    world = serve(webhooks=["square"])
    world.inbox.answers = [500, (307, {"Location": "/elsewhere"})]
    call(world, "/v2/customers", "POST", world.env["SQUARE_API_KEY"], json={"given_name": "Ana"})
    world.drain()
    assert len(world.inbox.take_all()) == 1
    world.advance(60)
    world.drain()
    now = world.world.clock.now()
    assert world.inside(world.pump.hurry)
    world.drain()
    attempts = [(entry.data["attempt"], entry.data["status"]) for entry in world.entries("delivery")]
    assert attempts == [(1, 500), (2, 307), (3, 200)]
    assert (world.inside(world.pump.hurry), world.world.clock.now()) == (False, now)
