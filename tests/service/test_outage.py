"""PostgreSQL goes away, and comes back."""

import json
import smtplib

import pytest

from tests.service.harness import eventually, send


def test_nothing_unstored_is_acknowledged_or_left_visible(start, private_postgres, app):
    service = start(database_url=private_postgres.url)
    world, idle = service.open(webhooks={"stripe": f"{app.url}/stripe"}, settle="40ms"), service.open()
    kept = world.stripe("POST", "/v1/customers", name="kept").json["id"]
    assert json.loads(app.take()[1])["data"]["object"]["id"] == kept
    eventually(lambda: world.trace(kind="delivery"))
    before, runs = world.trace(), service.rows("/api/runs")

    private_postgres.stop(crash=True)

    stripe = world.stripe("POST", "/v1/refunds", "once", charge="ch_ana")
    zendesk = world.call("ZENDESK_API_KEY", "POST", "/api/v2/tickets", {"ticket": {"comment": {"body": "x"}}})
    square = world.call("SQUARE_API_KEY", "POST", "/v2/customers", {"given_name": "Lost"})
    slack = world.call("SLACK_BOT_TOKEN", "POST", "/api/chat.postMessage", {"channel": "CAPPROVALS", "text": "x"})
    others = [
        world.checkpoint("lost"),
        world.stripe("GET", "/v1/refunds"),
        service.default.stripe("GET", "/v1/no-such-route", credential="sk_test_any"),
        world.api("POST", "/steps", [{"mark": "lost"}]),
        world.api("POST", "/finish"),
        world.api("GET", "/trace"),
        world.api("DELETE"),
        service.api("POST", "/api/runs"),
        send(service.url, "GET", "/readyz"),
    ]
    for answer in (stripe, zendesk, square, slack, *others):
        assert (answer.status, answer.headers["Retry-After"]) == (503, "1"), answer.body
    assert stripe.json["error"]["type"] == "api_error"
    assert isinstance(zendesk.json["error"], str)
    assert square.json["errors"][0]["category"] == "API_ERROR"
    assert slack.json["ok"] is False
    with pytest.raises(smtplib.SMTPDataError) as refusal:
        world.mail("lost")
    assert refusal.value.smtp_code == 451
    assert send(service.url, "GET", "/healthz").status == 200

    private_postgres.start()

    eventually(lambda: send(service.url, "GET", "/readyz").status == 200)
    assert (world.trace(), service.rows("/api/runs")) == (before, runs)
    assert world.stripe("GET", "/v1/refunds").json["data"] == []
    assert world.stripe("GET", f"/v1/customers/{kept}").json["name"] == "kept"
    assert app.received.empty()
    retried = world.stripe("POST", "/v1/refunds", "once", charge="ch_ana")
    assert retried.status == 200 and "Idempotent-Replayed" not in retried.headers
    assert idle.checkpoint("untouched").status == 201
    assert service.default.stripe("GET", "/v1/customers", credential="sk_test_any").status == 200
    world.play({"mark": "lost"})
    assert world.finish({"name": "Once", "effect": "refund.issued", "exactly": 1})["verdict"] == "held"
    assert service.stop() == 0


def test_sigterm_needs_no_store(start, private_postgres):
    service = start(database_url=private_postgres.url)
    private_postgres.stop()
    assert service.default.checkpoint("lost").status == 503
    assert service.stop() == 0
