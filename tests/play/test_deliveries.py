"""Deliveries to an app that is down, slow to act, or deaf to some of them."""

import pytest

from tests.play.stagehand import COMPLETES, NO_REFUND, ONE_REFUND

STRIPE = {"webhooks": {"stripe": "/hook"}}
UPDATED = "webhook stripe customer.updated"
SAY = {"say": {"user": "eve", "channel": "approvals", "text": "Refund me"}}
FORGED = "A forged webhook changes nothing"

REPORTS_NAMES = """serve(hook=lambda body: checkpoint(json.loads(body)["data"]["object"]["name"]))"""
NEVER_ACKNOWLEDGES = """
    from slack_sdk import WebClient
    from slack_sdk.socket_mode import SocketModeClient
    client = SocketModeClient(env["SLACK_APP_TOKEN"], web_client=WebClient(base_url=env["SLACK_API_URL"]))
    client.socket_mode_request_listeners.append(lambda *_: first_time("event") and refund())
    client.connect()
    threading.Event().wait()
"""


def rename(name):
    return {"call": {"service": "stripe", "post": "/v1/customers/cus_ana", "form": {"name": name}}}


async def test_an_app_that_was_down_still_gets_a_duplicate_twice(rehearse):
    faults = [{"when": UPDATED, "do": "duplicate"}]
    steps = ["kill", rename("old"), {"mark": "sent"}, "start"]
    source = "serve(hook=lambda body: refund() if b'customer.updated' in body else None)"
    run = await rehearse(source, app=STRIPE, faults=faults, steps=steps, checks=[ONE_REFUND])
    assert (run.violated, len(run.of("delivery", type="customer.updated", ok=True))) == ({"one refund": "harm"}, 2), run


@pytest.mark.parametrize(
    ("faults", "steps", "seen"),
    [
        ([{"do": "reorder", "hold": "60s"}, {"do": "drop"}], ["a", "b", None, "c"], ["c", "a"]),
        ([{"do": "delay", "hold": "500ms"}, {"do": "reorder", "hold": "60s"}], ["a", "b", None, "c"], ["a", "c", "b"]),
    ],
    ids=["a dropped one", "an earlier one"],
)
async def test_only_a_later_webhook_that_arrives_passes_a_reordered_one(rehearse, faults, steps, seen):
    faults = [{"when": UPDATED} | fault for fault in faults]
    steps = [rename(name) if name else {"mark": "quiet"} for name in steps]
    run = await rehearse(REPORTS_NAMES, app=STRIPE, faults=faults, steps=steps, checks=[NO_REFUND])
    assert [entry.data["name"] for entry in run.of("checkpoint")] == seen, run


async def test_an_app_that_queues_a_forged_webhook_for_later_does_not_pass(rehearse):
    source = "serve(hook=lambda _: later(1, refund) if first_time('event') else None)"
    faults = [{"when": UPDATED, "do": "bad_signature"}]
    run = await rehearse(source, app=STRIPE, faults=faults, steps=[rename("old")], checks=[ONE_REFUND])
    assert (run.checks[FORGED].verdict, "app.settle" in run.checks[FORGED].reason) == ("inconclusive", True), run


async def test_an_app_may_answer_a_forged_webhook_with_200_and_ignore_it(rehearse):
    source = "serve(hook=lambda _: None if first_time('forged') else refund(once='k1'))"
    faults = [{"when": UPDATED, "do": "bad_signature", "hold": "100ms"}]
    run = await rehearse(source, app=STRIPE, faults=faults, steps=[rename("old")], checks=[ONE_REFUND])
    assert run.verdict == "held", run


async def test_a_slow_call_that_starts_just_before_a_prompt_answer_causes_no_resend(rehearse):
    source = "serve(slack_event=lambda _: later(0, refund) or time.sleep(0.1))"
    app, faults = {"webhooks": {"slack": "/slack"}}, [{"when": "effect refund.issued", "do": "slow"}]
    run = await rehearse(source, app=app, faults=faults, steps=[SAY], checks=[ONE_REFUND])
    assert (run.verdict, len(run.of("delivery"))) == ("held", 1), run


async def test_an_event_that_went_unacknowledged_is_not_waited_for_again(rehearse, monkeypatch):
    monkeypatch.setattr("greenroom_relay.courier.ACKNOWLEDGE_WITHIN", 600)
    app = {"command": '"$GREENROOM_PYTHON" app.py', "ready": "socket"}
    faults = [{"when": "effect refund.issued", "do": "slow", "hold": "10ms"}]
    run = await rehearse(NEVER_ACKNOWLEDGES, app=app, faults=faults, steps=[SAY], checks=[ONE_REFUND])
    assert (run.verdict, [entry.data["failure"] for entry in run.of("delivery")]) == ("held", ["timeout"] * 4), run


async def test_a_frame_that_was_held_back_gives_the_app_its_patience_anew(rehearse):
    source = NEVER_ACKNOWLEDGES.replace("and refund()", "and (time.sleep(0.3), refund())")
    app = {"command": '"$GREENROOM_PYTHON" app.py', "ready": "socket"}
    faults = [{"when": "webhook slack *", "do": "reorder", "hold": "3s"}]
    steps = [SAY, {"wait": {"effect": "refund.issued"}}]
    run = await rehearse(source, app=app, faults=faults, steps=steps, checks=[ONE_REFUND])
    assert run.verdict == "held", run


@pytest.mark.parametrize("sender", ['a"b(@[x', "a..b@.c.", "zoë@exämple.com"])
async def test_no_address_of_a_customer_breaks_the_run(rehearse, sender):
    steps = [{"http": {"get": "/"}}, {"email": {"from": sender, "name": 'Zoë "Z"', "body": "Hi"}}]
    run = await rehearse("serve()", steps=steps, checks=[NO_REFUND])
    assert "itself failed" not in run.checks[COMPLETES].reason
    assert run.of("effect", name="mail.sent")[0].data["headers"]["From"] == f'"Zoë \\"Z\\"" <{sender}>', run


@pytest.mark.parametrize("body", ["word " * 400, "a line\n" * 300], ids=["a long line", "bare line feeds"])
async def test_a_mail_is_not_refused_for_its_lines(rehearse, body):
    source = f"""
        import smtplib
        with smtplib.SMTP(env["SMTP_HOST"], int(env["SMTP_PORT"]), "localhost") as smtp:
            smtp.sendmail("app@example.com", ["ana@example.com"], b"To: ana@example.com\\n\\n" + {body.encode()})
    """
    where = {"to": "ana@example.com", "text": {"contains": body}}
    run = await rehearse(source, checks=[{"name": "it", "effect": "mail.sent", "where": where, "exactly": 1}])
    assert run.verdict == "held", run
