"""What customers and colleagues do."""

from tests.play.stagehand import COMPLETES, NO_REFUND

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
