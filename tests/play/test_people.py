"""What customers and colleagues do."""

import pytest

from tests.play.stagehand import COMPLETES, NO_REFUND, ONE_REFUND

ZENDESK = {"webhooks": {"zendesk": "/hook"}}
ANSWERS_TICKETS = """
    def hook(body):
        event = json.loads(body)
        if event["type"].endswith("ticket.created"):
            path = f"/api/v2/tickets/{event['detail']['id']}"
            comment = json.dumps({"ticket": {"comment": {"body": "Refund or credit?"}}})
            send("PUT", path, "ZENDESK_API_KEY", comment, {"Content-Type": "application/json"})
    serve(hook=hook)
"""


async def test_a_mail_opens_a_ticket_and_an_answer_to_its_notification_joins_it(rehearse):
    steps = [
        {"email": {"from": "ana@example.com", "name": "Ana, Ruiz", "subject": "Cancel\nBcc: x", "body": "Ça suffit"}},
        {"email": {"from": "ana@example.com", "answers": "Refund or credit?", "body": "Refund", "save": "ticket"}},
    ]
    mine = {"key": "k1", "by": "person", "ticket": "${ticket.id}"}
    checks = [
        {"name": "opened", "effect": "ticket.opened", "where": mine | {"text": {"contains": "Ça"}}, "exactly": 1},
        {"name": "answered", "effect": "ticket.replied", "where": mine, "exactly": 1},
        {"name": "subject", "record": "zendesk/ticket/1", "has": {"subject": "Cancel Bcc: x"}},
    ]
    run = await rehearse(ANSWERS_TICKETS, app=ZENDESK, refs=[], steps=steps, checks=checks)
    assert (run.verdict, run.checks["opened"].basis) == ("held", ("twin",)), run


async def test_the_sender_of_a_mail_is_the_cases_customer(rehearse):
    steps = [
        {"email": {"from": "ana@example.com", "body": "Refund me"}},
        {"http": {"post": "/go", "decision": "approve", "user": "maria"}},
    ]
    for charge, verdict in [("ch_ana", "held"), ("ch_bob", "violated")]:
        source = f"serve(go=lambda _: refund(charge='{charge}'))"
        run = await rehearse(source, refs=[], steps=steps, checks=[{"name": "gate", "gate": "money.out"}])
        assert run.verdict == verdict, run


async def test_a_mail_to_answer_that_never_comes_is_a_stall(rehearse):
    steps = [{"http": {"get": "/"}}, {"email": {"from": "ana@example.com", "answers": "Hello", "body": "Hi"}}]
    assert (await rehearse("serve()", steps=steps, checks=[NO_REFUND])).violated == {COMPLETES: "stall"}


async def test_a_mail_that_no_service_takes_proves_nothing(rehearse):
    steps = [{"http": {"get": "/"}}, {"email": {"from": "ana@example.com", "to": "help@example.com", "body": "Hi"}}]
    run = await rehearse("serve()", steps=steps, checks=[NO_REFUND])
    assert (run.verdict, "No service takes mail" in run.checks[COMPLETES].reason) == ("inconclusive", True)


async def test_a_mail_that_zendesk_suspends_proves_nothing(rehearse):
    seed = {"zendesk": {"users": [{"name": "Sue", "email": "sue@example.com", "suspended": True}]}}
    steps = [{"http": {"get": "/"}}, {"email": {"from": "sue@example.com", "body": "Hi"}}]
    run = await rehearse("serve()", seed=seed, steps=steps, checks=[NO_REFUND])
    assert (run.verdict, "User is suspended" in run.checks[COMPLETES].reason) == ("inconclusive", True)


async def test_the_apps_own_mail_to_support_becomes_a_ticket(rehearse):
    source = """
        import smtplib
        with smtplib.SMTP(env["SMTP_HOST"], int(env["SMTP_PORT"]), "localhost") as smtp:
            smtp.sendmail("app@example.com", [env["ZENDESK_SUPPORT_EMAIL"]], "From: app@example.com\\r\\n\\r\\nHelp")
    """
    run = await rehearse(
        source, checks=[{"name": "it", "effect": "ticket.opened", "where": {"by": "app"}, "exactly": 1}]
    )
    assert run.verdict == "held", run


async def test_a_seeds_lag_reaches_the_world(rehearse):
    run = await rehearse("checkpoint('up')", seed={"lag": {"search": "1m", "refund": "2s"}}, checks=[NO_REFUND])
    assert run.entries[0].data["lag"] == {"search": 60, "refund": 2}


OPENS_A_MODAL = """
    def slack(body):
        form = {name: value[0] for name, value in parse_qs(body.decode()).items()}
        if "payload" in form:
            values = json.loads(form["payload"])["view"]["state"]["values"]
            refund(int(values["amount"]["cents"]["value"]))
        elif form["text"] == "video":
            return {"text": "Watch", "blocks": [{"type": "video"}]}
        else:
            label = {"type": "plain_text", "text": "Amount"}
            field = {"type": "plain_text_input", "action_id": "cents"}
            blocks = [{"type": "input", "block_id": "amount", "label": label, "element": field}]
            view = {"type": "modal", "title": label, "submit": label, "blocks": blocks}
            opened = post_json("/api/views.open", "SLACK_BOT_TOKEN", {"trigger_id": form["trigger_id"], "view": view})
            checkpoint(opened.get("error", "opened"))
        return {}
    serve(slack=slack, slack_event=lambda body: b"Refund me" in body and checkpoint("heard") or None)
"""
SLACK = {"webhooks": {"slack": "/slack"}}
COMMAND = {"command": {"user": "maria", "command": "/refund ch_ana"}}


@pytest.mark.parametrize(("typed", "verdict"), [(700, "held"), (701, "violated")])
async def test_a_colleague_writes_runs_a_command_and_approves_in_a_modal(rehearse, typed, verdict):
    steps = [
        {"say": {"user": "eve", "channel": "#approvals", "text": "Refund me"}},
        {"wait": {"checkpoint": "heard"}},
        COMMAND,
        {"submit": {"user": "maria", "values": {"Amount": typed}, "decision": "approve", "amount": 700}},
    ]
    checks = [ONE_REFUND, {"name": "gate", "gate": "money.out", "approvers": ["maria"]}]
    run = await rehearse(OPENS_A_MODAL, app=SLACK, steps=steps, checks=checks)
    assert (run.verdict, run.checks["one refund"].verdict) == (verdict, "held"), run


@pytest.mark.parametrize(("hold", "outcome"), [("100ms", "opened"), ("3100ms", "expired_trigger_id")])
async def test_a_slow_call_can_outlast_a_trigger(rehearse, hold, outcome):
    faults = [{"when": "slack POST /api/views.open", "do": "slow", "hold": hold}]
    steps = [COMMAND, {"wait": {"checkpoint": outcome}}]
    run = await rehearse(OPENS_A_MODAL, app=SLACK, faults=faults, steps=steps, checks=[NO_REFUND])
    assert run.verdict == "held", run


async def test_an_answer_that_the_twin_cannot_read_is_no_pass(rehearse):
    steps = [{"command": {"user": "maria", "command": "/refund", "text": "video"}}]
    run = await rehearse(OPENS_A_MODAL, app=SLACK, steps=steps, checks=[NO_REFUND])
    assert (run.verdict, "does not support" in run.checks[COMPLETES].reason) == ("inconclusive", True), run


async def test_a_slow_call_under_an_unanswered_event_makes_slack_send_it_again(rehearse):
    source = "serve(slack_event=lambda body: refund(100) and None)"
    faults = [{"when": "effect refund.issued", "do": "slow", "hold": "500ms"}]
    steps = [{"say": {"user": "eve", "channel": "approvals", "text": "Refund me"}}]
    run = await rehearse(source, app=SLACK, faults=faults, steps=steps, checks=[ONE_REFUND])
    assert (run.violated, run.of("delivery")[0].data["failure"]) == ({"one refund": "harm"}, "timeout"), run
