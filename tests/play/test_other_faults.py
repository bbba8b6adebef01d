"""Faults on webhooks, mail and checkpoints."""

import pytest

from tests.play.stagehand import NO_REFUND, ONE_REFUND

STRIPE = {"webhooks": {"stripe": "/hook"}}
UPDATED = "webhook stripe customer.updated"
ONE_MAIL = {"name": "one mail", "effect": "mail.sent", "exactly": 1}

REPORTS_NAMES = """
    def hook(body):
        checkpoint(json.loads(body)["data"]["object"]["name"])
    serve(hook=hook)
"""
MAILS = """
    import smtplib, ssl
    def mail(message_id="<1@example.com>", tls=False):
        with smtplib.SMTP(env["SMTP_HOST"], int(env["SMTP_PORT"]), "localhost") as smtp:
            if tls:
                smtp.starttls(context=ssl.create_default_context())
                smtp.login(env["SMTP_USER"], env["SMTP_PASSWORD"])
            smtp.sendmail("app@example.com", ["ana@example.com"], f"Message-ID: {message_id}\\r\\n\\r\\nHello")
"""


def rename(name):
    return {"call": {"service": "stripe", "post": "/v1/customers/cus_ana", "form": {"name": name}}}


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        ({"do": "duplicate"}, ["old", "old", "new"]),
        ({"do": "drop"}, ["new"]),
        ({"do": "delay", "hold": "1s"}, ["new", "old"]),
        ({"do": "reorder", "hold": "60s"}, ["new", "old"]),
        ({"do": "drop", "nth": 2}, ["old"]),
    ],
    ids=str,
)
async def test_what_the_app_gets_under_a_webhook_fault(rehearse, fault, seen):
    steps = [rename("old"), rename("new")]
    run = await rehearse(REPORTS_NAMES, app=STRIPE, faults=[{"when": UPDATED} | fault], steps=steps, checks=[NO_REFUND])
    assert (run.verdict, [entry.data["name"] for entry in run.of("checkpoint")]) == ("held", seen), run


async def test_a_reordered_webhook_lets_the_scenario_go_on_to_the_one_that_passes_it(rehearse):
    faults = [{"when": "webhook stripe customer.*", "do": "reorder", "hold": "60s"}]
    steps = [rename("old"), {"advance": "1h"}, rename("new")]
    run = await rehearse(REPORTS_NAMES, app=STRIPE, faults=faults, steps=steps, checks=[NO_REFUND])
    assert [entry.data["name"] for entry in run.of("checkpoint")] == ["new", "old"], run


@pytest.mark.parametrize("steps", [[], [{"wait": {"checkpoint": "old"}}]])
async def test_a_reordered_webhook_that_none_passes_still_arrives_before_the_end_or_a_stall(rehearse, steps):
    faults = [{"when": UPDATED, "do": "reorder", "hold": "1s"}]
    app = STRIPE | {"patience": "200ms"}
    run = await rehearse(REPORTS_NAMES, app=app, faults=faults, steps=[rename("old"), *steps], checks=[NO_REFUND])
    assert (run.verdict, len(run.of("checkpoint"))) == ("held", 1), run


async def test_a_forged_copy_comes_first_between_two_quiet_spells(rehearse):
    source = """
        import hmac
        def hook(body):
            stamp, given = (part.partition("=")[2] for part in request.headers["Stripe-Signature"].split(",")[:2])
            signed = hmac.new(env["STRIPE_WEBHOOK_SECRET"].encode(), stamp.encode() + b"." + body, "sha256")
            return refund(once="k1") if signed.hexdigest() == given else 400
        serve(hook=hook)
    """
    faults = [{"when": UPDATED, "do": "bad_signature"}]
    run = await rehearse(source, app=STRIPE, faults=faults, steps=[rename("old")], checks=[ONE_REFUND])
    attempts = [
        (entry.data.get("forged"), entry.data["status"]) for entry in run.of("delivery", type="customer.updated")
    ]
    assert attempts == [(True, 400), (None, 200)], run
    assert [entry.data["event"] for entry in run.of("fault", quiet=True)] == ["forging", "released"]
    assert run.verdict == "held", run


async def test_an_app_that_trusts_a_forged_webhook_is_caught_even_if_it_pays_only_once(rehearse):
    faults = [{"when": UPDATED, "do": "bad_signature"}]
    source = "serve(hook=lambda _: later(0.05, lambda: refund(once='k1')))"
    run = await rehearse(source, app=STRIPE, faults=faults, steps=[rename("old")], checks=[ONE_REFUND])
    assert run.violated == {"A forged webhook changes nothing": "harm"}, run


@pytest.mark.parametrize(
    ("do", "error", "mails"),
    [("defer", "451", 1), ("reject", "550", 1), ("lose_reply", "closed", 2)],
)
async def test_a_fault_on_mail(rehearse, do, error, mails):
    source = f"""{MAILS}
    try:
        mail()
    except smtplib.SMTPException as error:
        print(error)
        mail()
    """
    run = await rehearse(source, faults=[{"when": "smtp", "do": do}], checks=[ONE_MAIL])
    assert (run.verdict, error in run.output, len(run.of("effect"))) == ("held", True, mails), run


async def test_a_kill_after_a_mail_catches_an_app_that_writes_it_anew(rehearse):
    source = f"{MAILS}\n    mail(f'<{{os.getpid()}}@example.com>')"
    run = await rehearse(source, faults=[{"when": "smtp", "do": "kill_after"}], checks=[ONE_MAIL])
    assert run.violated == {"one mail": "harm"}, run


@pytest.mark.parametrize(("app", "verdict"), [({}, "held"), ({"starttls": False}, "violated")])
async def test_the_app_trusts_the_mailboxes_certificate_unless_starttls_is_off(rehearse, app, verdict):
    run = await rehearse(f"{MAILS}\n    checkpoint('up')\n    mail(tls=True)", app=app, checks=[ONE_MAIL])
    assert run.verdict == verdict, run


@pytest.mark.parametrize(("do", "reports"), [("kill_before", 1), ("kill_after", 2)])
async def test_a_kill_at_a_checkpoint(rehearse, do, reports):
    faults = [{"when": "checkpoint paid out", "do": do}]
    run = await rehearse("checkpoint('other')\nrefund()\ncheckpoint('paid out')", faults=faults, checks=[ONE_REFUND])
    assert (run.violated, len(run.of("checkpoint", name="paid out"))) == ({"one refund": "harm"}, reports), run
