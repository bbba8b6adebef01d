"""`--live`, against a second twin on loopback. Every run here is given its base URL."""

import asyncio
import json
import re
import signal
import subprocess
from dataclasses import replace

import pytest

from greenroom.fidelity.live import TRIES, LiveRun, is_safe_origin, probe_live
from greenroom.fidelity.probes import load_probes
from greenroom.fidelity.subject import Subject
from greenroom_stripe import StripeTwin
from greenroom_stripe.fidelity import account
from tests.cli.support import GREENROOM, environment, greenroom
from tests.fidelity.support import Recorder, install, probe, stripe_with, supply

CREATE = {"post": "/v1/customers", "save": "ana"}
LIVE_KEY = "sk_" + "live_" + "a1B2" * 8


@pytest.fixture
def second(serve, monkeypatch):
    served = serve()
    monkeypatch.setattr(account, "BASE_URL", served.origin)  # so that even a bug stays on loopback
    return served


@pytest.fixture
def live(tmp_path, monkeypatch, second):
    def live(*probes, key=second.env["STRIPE_API_KEY"], url=second.origin, more=("--json",), **env):
        if probes:
            install(monkeypatch, stripe_with(supply(tmp_path / "twin", *probes)))
        return greenroom(tmp_path, "fidelity", "stripe", "--live", "--base-url", url, *more, STRIPE_API_KEY=key, **env)

    return live


def listed(second, collection, query=""):
    return Recorder(second)("GET", f"/v1/{collection}", query=f"limit=100&{query}")["data"]


def records(folder):
    return list((folder / ".greenroom" / "fidelity").glob("*"))


def test_stripes_probes_run_clean_up_and_leave_a_dated_record(tmp_path, live, second):
    result = live()
    summary = result.json
    assert [each for each in summary["probes"] if each["outcome"] == "differ" and not each["gap"]] == []
    assert (result.status, summary["left_behind"]) == (0, [])
    assert summary["agree"] >= 60
    assert summary["skipped"] == sum(not each.live for each in load_probes(StripeTwin().fidelity())) > 0
    for collection in ("customers", "coupons"):
        assert listed(second, collection) == []
    assert {each["status"] for each in listed(second, "subscriptions", "status=all")} <= {
        "canceled",
        "incomplete_expired",
    }
    for collection, query in [("products", "active=true"), ("prices", "active=true"), ("invoices", "status=draft")]:
        assert listed(second, collection, query) == []
    [record] = records(tmp_path)
    assert re.fullmatch(r"stripe-\d{4}-\d\d-\d\dT[\d.]+Z\.json", record.name)
    assert json.loads(record.read_text()) == summary


def test_it_cleans_up_after_a_failure_and_touches_nothing_else(live, second):
    own = Recorder(second)("POST", "/v1/customers")["id"]
    intent = {"post": "/v1/payment_intents", "form": {"amount": 500, "currency": "usd"}}
    touch = {"post": f"/v1/customers/{own}"}
    result = live(probe("p", CREATE, intent, touch, CREATE | {"expect": {"name": "Bo"}}))
    assert (result.status, result.json["removed"]) == (1, 3)
    assert [customer["id"] for customer in listed(second, "customers")] == [own]
    assert [each["status"] for each in listed(second, "payment_intents")] == ["canceled"]


def test_what_cannot_be_removed_is_named(live, second):
    second.arm(when="stripe DELETE /v1/customers/*", do="server_error")
    result = live(probe("p", CREATE), more=())
    assert result.status == 3
    assert f"Left in the account: DELETE /v1/customers/{listed(second, 'customers')[0]['id']} got 500" in result.out


def test_a_write_that_ends_in_a_server_error_may_have_left_something(live, second):
    second.arm(when="stripe POST /v1/customers", do="error_after")
    result = live(probe("p", CREATE))
    assert (result.status, result.json["left_behind"]) == (1, ["Whatever POST /v1/customers made: it got 500."])


def test_a_lost_answer_stops_the_run_and_is_named(live, second):
    second.arm(when="stripe POST /v1/products", do="lose_reply")
    result = live(probe("a", CREATE, {"post": "/v1/products", "form": {"name": "P"}}), probe("b", CREATE))
    assert (result.status, result.json["probes"], listed(second, "customers")) == (3, [], [])
    assert "POST /v1/products" in result.json["left_behind"][0]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (LIVE_KEY, "holds a live key"),
        (f" r{LIVE_KEY[1:]}\n", "holds a live key"),
        ("pk_test_a1B2a1B2", "not a secret test key"),
        ("", "Set STRIPE_API_KEY"),
    ],
)
def test_only_a_test_key_is_ever_sent(tmp_path, live, second, key, message):
    result = live(key=key)
    assert result.status == 2
    assert message in result.err
    assert "a1B2" not in result.out + result.err
    assert (second.entries("call"), records(tmp_path)) == ([], [])


def test_a_wrong_key_ends_the_run_at_its_first_request(live, second):
    result = live(key="sk_test_" + "a1B2" * 8)
    assert (result.status, len(second.entries("call"))) == (2, 1)
    assert "401" in result.err
    assert "a1B2" not in result.err


def test_a_key_in_an_answer_is_not_shown_or_kept(tmp_path, live, second):
    key = second.env["STRIPE_API_KEY"]
    result = live(probe("p", CREATE | {"form": {"name": key}, "expect": {"name": "Bo"}}))
    assert "[redacted]" in result.out
    assert key not in result.out + result.err + records(tmp_path)[0].read_text()


@pytest.mark.parametrize("form", ["ftp://{}", "http://user:word@{}", "http://{}/v1", "http://{}?a", "{}", "http://{}x"])
def test_a_base_url_that_is_no_plain_origin_is_refused(live, second, form):
    result = live(url=form.format(second.origin.removeprefix("http://")))
    assert (result.status, second.entries("call")) == (2, [])
    assert "The base URL must be" in result.err


def test_plain_http_is_for_loopback_only():
    assert is_safe_origin("http://localhost:8700/")
    assert is_safe_origin("http://[::1]:8700")
    assert is_safe_origin("https://twin.invalid")
    assert not is_safe_origin("http://twin.invalid")


def test_a_home_that_cannot_hold_the_record_is_refused_first(tmp_path, live, second):
    (tmp_path / "file").touch()
    result = live(GREENROOM_HOME=str(tmp_path / "file"))
    assert (result.status, second.entries("call")) == (2, [])


async def visit(second, tmp_path, sleep, *probes):
    twin = stripe_with(supply(tmp_path, *probes))
    subject, run = Subject(twin, twin.fidelity()), LiveRun(second.origin)
    opened = replace(subject.vendor.account(second.env), base_url=second.origin)
    await probe_live(subject, load_probes(subject.vendor), opened, run, sleep)
    return run


@pytest.mark.parametrize(("times", "pauses"), [(3, [0.5, 1, 2]), (TRIES, [0.5, 1, 2, 4, 8, 16])])
async def test_it_backs_off_on_429(tmp_path, second, times, pauses):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    second.arm(when="stripe POST /v1/customers", do="rate_limit", times=times)
    run = await visit(second, tmp_path, sleep, probe("p", CREATE))
    assert slept[1:] == pauses[1:]
    assert slept[0] in (0.5, 1)  # 1 where the answer has Retry-After
    assert [result.outcome for result in run.results] == (["agree"] if times < TRIES else [])
    assert (run.stopped is None) == (times < TRIES)


async def test_what_a_request_in_flight_makes_is_removed_after_a_cancel(tmp_path, second):
    loop = asyncio.get_running_loop()
    task = asyncio.create_task(visit(second, tmp_path, asyncio.sleep, probe("p", CREATE, CREATE)))
    cancels = [task.cancel]

    def on_entry(entry):
        if entry.kind == "change" and cancels:
            loop.call_soon_threadsafe(cancels.pop())  # before the answer is sent

    second.world.listen(on_entry)
    with pytest.raises(asyncio.CancelledError):
        await task
    assert listed(second, "customers") == []


def test_ctrl_c_cleans_up_and_keeps_the_record(tmp_path, second):
    command = [*GREENROOM, "fidelity", "stripe", "--live", "--base-url", second.origin]
    env = environment(STRIPE_API_KEY=second.env["STRIPE_API_KEY"])
    made = []

    def on_entry(entry):
        if entry.kind == "change" and entry.data["record"].startswith("stripe/customer/") and not made:
            made.append(entry)
            process.send_signal(signal.SIGINT)

    second.world.listen(on_entry)
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True) as process:
        error = process.communicate()[1]
    assert (process.returncode, len(made), listed(second, "customers")) == (130, 1, [])
    assert "The clean-up is done." in error
    assert json.loads(records(tmp_path)[0].read_text())["stopped"]
