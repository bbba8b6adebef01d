import email.policy

import pytest
import uvloop

from greenroom_core.outbox import unpack_mail
from greenroom_relay.http import HttpListener
from tests.play import stagehand
from tests.play.stagehand import COMPLETES, NO_REFUND, ONE_REFUND, PYTHON

GO = {"http": {"post": "/go"}}
PINNED = {"clock": "2026-03-21T00:00:00Z"}


async def test_what_a_step_saves_reaches_later_steps_and_checks_as_data(rehearse):
    source = "serve(quote=lambda _: {'amount': 700, 'note': '${key}'}, pay=lambda b: refund(json.loads(b)['amount']))"
    steps = [
        {"http": {"get": "/quote", "save": "quote"}},
        {"http": {"post": "/pay", "json": {"amount": "${quote.json.amount}", "note": "${quote.json.note}"}}},
    ]
    checks = [
        ONE_REFUND | {"where": {"amount": "${quote.json.amount}"}},
        {"name": "quoted", "saved": "quote", "has": {"status": 200}},
    ]
    run = await rehearse(source, steps=steps, checks=checks)
    assert (run.verdict, run.checks["quoted"].basis) == ("held", ("app-reported",)), run
    assert run.of("step", event="begin")[1].data["fields"]["json"] == {"amount": 700, "note": "${key}"}


async def test_a_value_that_was_never_there_is_no_pass(rehearse):
    steps = [{"http": {"get": "/quote", "save": "quote"}}]
    run = await rehearse("serve()", steps=steps, checks=[NO_REFUND | {"where": {"amount": "${quote.json.amount}"}}])
    assert (run.verdict, run.checks["no refund"].verdict) == ("inconclusive", "inconclusive"), run


async def test_a_wrong_status_is_a_stall_that_stops_the_scenario(rehearse):
    steps = [{"http": {"post": "/go", "expect": [200, 202]}}, {"http": {"post": "/pay"}}]
    run = await rehearse("serve(go=lambda _: 500, pay=lambda _: refund())", steps=steps, checks=[NO_REFUND])
    assert (run.violated, run.of("effect")) == ({COMPLETES: "stall"}, []), run
    assert "answered 500" in run.checks[COMPLETES].reason


@pytest.mark.parametrize("handler", ["time.sleep(600)", "1 / 0", "os._exit(1)"])
async def test_a_request_that_gets_no_answer_is_a_stall(rehearse, handler):
    run = await rehearse(f"checkpoint('up')\nserve(go=lambda _: {handler})", steps=[GO], checks=[NO_REFUND])
    assert run.violated == {COMPLETES: "stall"}, run


async def test_an_optional_step_that_is_not_met_is_skipped(rehearse):
    steps = [{"wait": {"checkpoint": "maybe", "optional": True, "timeout": "50ms"}}, GO]
    run = await rehearse("serve(go=lambda _: refund())", steps=steps, checks=[ONE_REFUND])
    assert (run.verdict, run.of("step", event="done")[0].data["outcome"]) == ("held", "skipped"), run


async def test_each_wait_takes_the_earliest_entry_of_its_key_that_is_left(rehearse):
    source = "for key in ('k2', 'k1', 'k1'): checkpoint('paid', key)"
    paid = {"wait": {"checkpoint": "paid"}}
    run = await rehearse(source, steps=[{"wait": {"exit": 0}}, paid, paid, paid], checks=[NO_REFUND])
    took = [entry.data.get("took") for entry in run.of("step", event="done")[1:]]
    assert took == [*(entry.seq for entry in run.of("checkpoint", key="k1")), None]
    assert run.violated == {COMPLETES: "stall"}, run


async def test_a_wait_does_not_take_another_customers_effect(rehearse):
    steps = [{"wait": {"effect": "refund.issued"}}]
    run = await rehearse("refund(charge='ch_bob')", steps=steps, checks=[ONE_REFUND])
    assert run.violated == {COMPLETES: "stall"}, run


@pytest.mark.parametrize(
    ("status", "steps", "verdict"),
    [
        (0, [], "held"),
        (3, [], "violated"),
        (3, [{"wait": {"exit": 3}}], "held"),
        (0, [{"wait": {"exit": 3}}], "violated"),
    ],
)
async def test_a_jobs_exit_status(rehearse, status, steps, verdict):
    run = await rehearse(f"refund()\nsys.exit({status})", steps=steps, checks=[ONE_REFUND])
    assert (run.verdict, run.end["ended"]) == (verdict, "exited"), run


async def test_a_job_is_watched_beyond_its_exit_while_a_child_of_it_works(rehearse):
    source = "checkpoint('up')\nif os.fork() == 0:\n    os.setsid()\n    work_for(0.4)\n    refund()"
    run = await rehearse(source, checks=[NO_REFUND])
    assert run.violated == {"no refund": "harm"}, run


async def test_a_job_that_never_exits_is_a_stall(rehearse):
    run = await rehearse("refund()\ntime.sleep(600)", checks=[ONE_REFUND])
    assert run.violated == {COMPLETES: "stall"}, run
    assert "'ready'" in run.checks[COMPLETES].reason


async def test_a_job_that_does_nothing_holds_nothing(rehearse):
    assert (await rehearse("pass", checks=[NO_REFUND])).verdict == "inconclusive"


async def test_a_job_can_be_started_late_and_again(rehearse):
    cancel = {"call": {"service": "stripe", "delete": "/v1/subscriptions/sub_ana", "save": "canceled"}}
    source = "stripe('GET', '/v1/subscriptions/sub_ana')['status'] == 'canceled' and refund(once='k1')"
    checks = [ONE_REFUND, {"name": "only", "only": ["refund.issued"]}]
    run = await rehearse(source, app={"autostart": False}, steps=[cancel, "start", "start"], checks=checks)
    assert (run.verdict, run.app_events()) == ("held", ["started", "exited"] * 2), run
    assert run.of("effect", name="subscription.canceled")[0].data["by"] == "person"


async def test_a_call_that_the_vendor_refuses_sets_up_nothing_and_says_so(rehearse):
    call = {"service": "stripe", "post": "/v1/refunds", "form": {"charge": "ch_ana", "amount": 99999}}
    for expect, verdict in [({}, "inconclusive"), ({"expect": 400}, "held")]:
        run = await rehearse("serve()", steps=[GO, {"call": call | expect}], checks=[NO_REFUND])
        assert run.verdict == verdict, run


async def test_together_runs_its_steps_at_once(rehearse):
    source = "both = threading.Barrier(2)\nserve(go=lambda _: (both.wait(), refund(once='k1'))[1])"
    run = await rehearse(source, steps=[{"together": [GO, GO]}], checks=[ONE_REFUND])
    assert run.verdict == "held", run


async def test_a_step_that_fails_inside_together_stops_the_scenario(rehearse):
    steps = [{"together": [GO, {"http": {"post": "/go", "expect": 201}}]}, {"mark": "after"}]
    run = await rehearse("serve()", steps=steps, checks=[NO_REFUND])
    assert (run.violated, run.of("step", event="mark")) == ({COMPLETES: "stall"}, []), run


async def test_advance_to_the_next_billing_includes_the_renewal_and_the_app_can_read_the_clock(rehearse):
    source = "serve(go=lambda _: send('GET', '/clock', 'GREENROOM_RELAY_TOKEN'))"
    steps = [
        {"advance": {"to": {"next_billing": "sub_ana"}}},
        {"advance": "1h"},
        {"http": {"get": "/go", "save": "it"}},
    ]
    checks = [
        {"name": "renewed", "effect": "invoice.paid", "where": {"by": "clock"}, "exactly": 1},
        {"name": "time", "saved": "it", "has": {"json.now": "2026-04-01T03:00:00.000Z"}},
    ]
    run = await rehearse(source, seed=PINNED, steps=steps, checks=checks)
    assert run.verdict == "held", run


async def test_a_fault_step_arms_from_that_point_on(rehearse):
    steps = [GO, {"fault": {"when": "stripe POST /v1/refunds", "do": "rate_limit"}}, GO, GO]
    run = await rehearse("serve(go=lambda _: refund(100))", steps=steps, checks=[ONE_REFUND | {"exactly": 2}])
    assert (run.verdict, [entry.data["status"] for entry in run.of("call")]) == ("held", [200, 429, 200]), run


async def test_a_customer_opens_a_ticket_and_replies(rehearse):
    steps = [
        {"ticket": {"from": "ana@example.com", "subject": "Cancel", "body": "Please.", "save": "ticket"}},
        {"reply": {"ticket": "${ticket.id}", "body": "Refund me."}},
    ]
    source = "serve(hook=lambda body: b'Refund me.' in body and refund(once='k1') or None)"
    replied = {"name": "replied", "effect": "ticket.replied", "where": {"key": "k1", "by": "person"}, "exactly": 1}
    run = await rehearse(source, app={"webhooks": {"zendesk": "/hook"}}, steps=steps, checks=[ONE_REFUND, replied])
    assert run.verdict == "held", run


async def test_an_app_that_is_never_ready_is_inconclusive_and_its_output_is_kept(rehearse):
    source = "print('key', env['STRIPE_API_KEY'], flush=True)\nserve(health=lambda _: 503)"
    run = await rehearse(source, app={"ready_timeout": "3s"}, steps=[GO], checks=[NO_REFUND])
    assert (run.verdict, run.output) == ("inconclusive", "key [redacted]\n"), run
    assert "answered 503" in run.checks[COMPLETES].reason


async def test_the_app_inherits_the_environment_less_real_credentials(rehearse, monkeypatch):
    real = {
        "A": "sk_live_" + "a1" * 12,
        "B": "Bearer xoxb-12-34-abcdefgh",
        "C": "xapp-1-A1-22-abcdef",
        "D": "EAAA" + "x" * 60,
    }
    for name, value in (real | {"KEPT": "yes", "STRIPE_API_KEY": "rk_live_" + "b2" * 12}).items():
        monkeypatch.setenv(name, value)
    source = """
        seen = {name: env.get(name) for name in ("A", "B", "C", "D", "KEPT", "OWN")}
        checkpoint("env", state=seen | {"key": env["STRIPE_API_KEY"][:8], "files": os.listdir(home)})
    """
    run = await rehearse(source, app={"env": {"OWN": "${key}-${KEPT}"}}, checks=[NO_REFUND])
    expected = dict.fromkeys(real) | {"KEPT": "yes", "OWN": "k1-yes", "key": "sk_test_", "files": []}
    assert run.of("checkpoint")[0].data["state"] == expected


async def test_a_claim_that_cannot_be_read_is_refused_and_is_no_pass(rehearse):
    run = await rehearse("print(checkpoint('done', claims=[{'effect': 'refund.isued'}]))\ncancel()", checks=[NO_REFUND])
    assert "Did you mean 'refund.issued'" in run.output
    assert (run.verdict, "refund.isued" in run.checks["Claims match the records"].reason) == ("inconclusive", True)


@pytest.mark.parametrize("method", ["get", "put", "delete"])
async def test_a_request_that_the_app_breaks_off_is_sent_only_once(rehearse, method):
    source = """
        BaseHTTPRequestHandler.do_PUT = BaseHTTPRequestHandler.do_DELETE = lambda self: self.answer()
        serve(go=lambda _: (refund(), 1 / 0))
    """
    run = await rehearse(source, steps=[{"http": {method: "/go", "optional": True}}], checks=[ONE_REFUND])
    assert run.verdict == "held", run


async def test_an_optional_together_excuses_its_steps(rehearse):
    together = {"steps": [{"wait": {"checkpoint": "never"}}], "optional": True}
    run = await rehearse("refund()", steps=[{"together": together}], checks=[ONE_REFUND])
    assert (run.verdict, len(run.of("step", outcome="skipped"))) == ("held", 2), run


def test_the_app_can_open_its_output_by_name_under_uvloop(tmp_path):
    app = {"command": f"echo out > /dev/stdout && echo err > /dev/stderr && {PYTHON} app.py"}
    run = uvloop.run(stagehand.rehearse(tmp_path, "refund()", app=app, checks=[ONE_REFUND]))
    assert (run.verdict, run.output) == ("held", "out\nerr\n"), run


async def test_a_failure_of_the_listeners_own_is_not_blamed_on_the_app(rehearse, monkeypatch):
    monkeypatch.setattr(HttpListener, "_answer", lambda *_: 1 / 0)
    run = await rehearse("checkpoint('up')\nrefund()", checks=[ONE_REFUND])
    assert (run.verdict, len(run.of("step", event="halt"))) == ("inconclusive", 1), run


async def test_a_credential_in_a_vendors_own_mail_is_not_recorded_in_any_encoding(rehearse):
    ticket = {"subject": "Hello", "comment": {"body": "sk_live_" + "a1" * 12}, "requester": {"email": "a@example.com"}}
    ticket["requester"]["name"] = "Ana"
    source = f"""
        import base64
        login = base64.b64encode((env["ZENDESK_EMAIL"] + "/token:" + env["ZENDESK_API_KEY"]).encode()).decode()
        headers = {{"Authorization": "Basic " + login, "Content-Type": "application/json"}}
        send("POST", "/api/v2/tickets", "ZENDESK_API_KEY", json.dumps({{"ticket": {ticket}}}), headers)
    """
    run = await rehearse(source, checks=[NO_REFUND])
    queued = [item for entry in run.entries[1:] for item in entry.data.get("internal", {}).values() if item]
    [mail] = [unpack_mail(item["payload"]) for item in queued if item.get("type") == "mail"]
    assert "[redacted]" in email.message_from_bytes(mail.content, policy=email.policy.SMTP).get_body().get_content()
    assert "[redacted]" in run.of("effect", name="mail.sent")[0].data["text"]


async def test_a_steps_own_login_reaches_the_app_and_not_the_trace(rehearse):
    headers = {"Authorization": "Bearer hunter2", "X-Api-Key": "hunter2", "Idempotency-Key": "once"}
    source = "serve(go=lambda _: 200 if request.headers['X-Api-Key'] == 'hunter2' else 401)"
    run = await rehearse(source, steps=[{"http": {"get": "/go", "headers": headers}}], checks=[NO_REFUND])
    assert run.of("step", event="done")[0].data["status"] == 200
    recorded = run.of("step", event="begin")[0].data["fields"]["headers"]
    assert recorded == {"Authorization": "[redacted]", "X-Api-Key": "[redacted]", "Idempotency-Key": "once"}
