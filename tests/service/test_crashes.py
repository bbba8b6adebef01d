"""What was acknowledged outlives the process."""

import asyncio
import itertools
import json
import signal
import smtplib
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

import aiohttp
import pytest

from greenroom.play.app.port import reserve_port
from tests.service.harness import SEED, TIMEOUT, eventually

KILLS = 20
QUICK = {"settle": "40ms", "patience": "200ms"}


@pytest.fixture
def ports():
    with reserve_port() as relay, reserve_port() as smtp:
        yield "--relay-port", relay, "--smtp-port", smtp


class Writer:
    """Writes without pause, and repeats whatever got no answer."""

    def __init__(self, world, name, up):
        self.world, self.name, self.up = world, name, up
        self.customers, self.checkpoints, self.mails = {}, {}, []
        self.rounds = threading.Semaphore(0)
        self.enough = False

    def run(self):
        for number in itertools.takewhile(lambda _: not self.enough, itertools.count()):
            key = f"{self.name}-{number}"
            self.customers[key] = self.insist(self.create, key).json["id"]
            self.checkpoints[key] = self.insist(self.world.checkpoint, "made", key, id="only").json["seq"]
            if number % 5 == 0:
                self.insist(self.world.mail, key)
                self.mails.append(key)
            self.rounds.release()

    def create(self, key):
        return self.world.stripe("POST", "/v1/customers", key, name=key)

    def insist(self, write, *arguments, **more):
        while True:
            assert self.up.wait(TIMEOUT)
            try:
                answer = write(*arguments, **more)
            except (ConnectionError, HTTPException, smtplib.SMTPServerDisconnected):
                continue
            assert answer is None or answer.status in (200, 201), answer.body
            return answer


@pytest.mark.slow
def test_twenty_kills_lose_nothing_that_was_acknowledged(start, database_url, app, ports):
    flags = (*ports, "--webhook", f"stripe={app.url}/stripe")
    service, up, answering = start(*flags, database_url=database_url), threading.Event(), threading.Event()
    app.routes["/stripe"] = lambda body: answering.wait(TIMEOUT) and 200
    worlds = [service.default, *(service.open(webhooks={"stripe": f"{app.url}/stripe"}) for _ in range(2))]
    writers = [Writer(world, f"{world.id}-{number}", up) for world in worlds for number in range(2)]
    with ThreadPoolExecutor(len(writers)) as pool:
        running = [pool.submit(writer.run) for writer in writers]
        try:
            for kill in range(KILLS):
                # Every other life, and in the last, the app answers no webhook, so that many are pending at its end.
                answering.clear() if kill % 2 else answering.set()
                up.set()
                for writer in writers:
                    writer.rounds = threading.Semaphore(0)
                assert all(writer.rounds.acquire(timeout=TIMEOUT) for writer in writers for _ in range(1 + kill % 3))
                service.process.kill()
                up.clear()
                service.process.wait()
                service = start(*flags, database_url=database_url)
                assert (service.default.id, service.default.env) == (worlds[0].id, worlds[0].env)
        finally:
            for writer in writers:
                writer.enough = True
            up.set()
            answering.set()
        for writing in running:
            writing.result()

    for world in (world.on(service) for world in worlds):
        mine, trace = [writer for writer in writers if writer.world.id == world.id], world.trace()
        assert world.api("GET", "/env").json["env"] == world.env
        assert [entry["seq"] for entry in trace] == list(range(len(trace)))
        made = [e["data"]["after"] for e in trace if e["kind"] == "change" and e["service"] == "stripe"]
        assert sorted((each["name"], each["id"]) for each in made) == sorted(
            pair for writer in mine for pair in writer.customers.items()
        )
        reported = [(entry["data"]["key"], entry["seq"]) for entry in trace if entry["kind"] == "checkpoint"]
        assert sorted(reported) == sorted(pair for writer in mine for pair in writer.checkpoints.items())
        subjects = {mail["subject"] for mail in service.rows(f"/api/runs/{world.id}/mail")}
        assert subjects == {key for writer in mine for key in writer.mails}
        for writer in mine:
            for key, id in writer.customers.items():
                replay = writer.create(key)
                assert (replay.json["id"], replay.headers["Idempotent-Replayed"]) == (id, "true")

    def delivered():
        rows = service.rows("/api/trace", kind="delivery")
        told = Counter(row["data"]["payload"]["data"]["object"]["name"] for row in rows if row["data"]["ok"])
        return told == Counter(key for writer in writers for key in writer.customers)

    eventually(delivered)
    heard = {json.loads(app.take()[1])["data"]["object"]["name"] for _ in range(app.received.qsize())}
    assert heard == {key for writer in writers for key in writer.customers}


def test_a_scenario_goes_on_after_a_kill(start, database_url, ports):
    service = start(*ports, database_url=database_url)
    seed = {"extends": "acme", "clock": "2026-03-01"}
    world = service.open(seed=seed, key="k1", **QUICK)
    world.checkpoint("seen")
    world.play(
        {"ticket": {"from": "ana@example.com", "body": "Hello", "save": "ticket"}},
        {"wait": {"checkpoint": "seen"}},
        {"advance": "1d"},
        {"mark": "before"},
        {"fault": {"when": "stripe GET /v1/customers/*", "do": "rate_limit", "nth": 2}},
        {"fault": {"when": "stripe POST /v1/customers", "do": "server_error", "times": 2}},
        {"fault": {"when": "stripe POST /v1/refunds", "do": "server_error", "times": "retries"}},
    )

    def calls():
        read, write = world.stripe("GET", "/v1/customers/cus_ana"), world.stripe("POST", "/v1/customers")
        return read.status, write.status, world.stripe("POST", "/v1/refunds", "same", charge="ch_ana").status

    assert calls() == (200, 500, 500)
    service.kill()
    world = world.on(start(*ports, database_url=database_url))

    assert [calls(), calls()] == [(429, 500, 500), (200, 200, 500)]
    assert world.stripe("POST", "/v1/refunds", "other", charge="ch_ana").status == 200
    assert world.call("GREENROOM_RELAY_TOKEN", "GET", "/clock").json["now"] == "2026-03-02T00:00:00.000Z"
    again = world.play({"wait": {"checkpoint": "seen", "optional": True}})
    assert (again[0]["step"], again[0]["outcome"]) == ("8", "skipped")
    world.play({"reply": {"ticket": "${ticket.id}", "body": "More"}}, {"advance": {"to": {"next_billing": "sub_ana"}}})
    renewed = {"name": "Renews", "effect": "charge.made", "where": {"customer": "cus_ana"}, "exactly": 1}
    assert world.finish(renewed | {"after": "before"})["verdict"] == "held"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_step_that_was_cut_is_never_a_pass(start, how):
    service = start()
    world = service.open(patience="5m")
    world.checkpoint("started")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(world.api, "POST", "/steps", [{"together": [{"wait": {"checkpoint": "never"}}]}])
        eventually(lambda: world.trace()[-1]["data"].get("step") == "1.1")
        service.stop(how)
    receipt = world.on(start()).finish({"name": "None", "never": "refund.issued"})
    assert receipt["verdict"] == "inconclusive"
    assert "service stopped" in receipt["runs"][0]["checks"][-1]["reason"]


def test_sigterm_answers_the_calls_under_way_and_leaves_runs_open(start, database_url):
    service = start(database_url=database_url)
    world = service.open()
    world.play({"fault": {"when": "stripe POST /v1/refunds", "do": "slow", "hold": "700ms"}})
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(world.stripe, "POST", "/v1/refunds", charge="ch_ana")
        eventually(lambda: len(world.trace(kind="fault")) == 2)
        assert service.stop() == 0
    assert slow.result().status == 200
    later = start(database_url=database_url)
    assert (later.token, later.default.id) == (service.token, service.default.id)
    assert [entry["data"]["id"] for entry in world.on(later).trace(effect="refund.issued")] == [
        slow.result().json["id"]
    ]


async def test_a_socket_is_hung_up_at_a_stop_and_its_subscription_outlives_it(start, ports):
    service = start(*ports)
    world = service.open(settle="40ms")
    url = world.call("SLACK_APP_TOKEN", "POST", "/api/apps.connections.open", {}).json["url"]
    async with aiohttp.ClientSession() as client:
        async with client.ws_connect(url) as socket:
            assert (await socket.receive_json())["type"] == "hello"
            eventually(lambda: world.trace(kind="app"))
            assert service.stop() == 0
            assert (await socket.receive()).data == aiohttp.WSCloseCode.GOING_AWAY
        world = world.on(start(*ports))
        world.play({"say": {"user": "maria", "channel": "approvals", "text": "While you were away"}})
        async with client.ws_connect(url) as socket:
            await socket.receive_json()
            playing = asyncio.create_task(asyncio.to_thread(world.play, {"mark": "back"}))
            frame = await socket.receive_json()
            await socket.send_json({"envelope_id": frame["envelope_id"]})
            await playing
    assert frame["payload"]["event"]["text"] == "While you were away"


def test_no_credential_is_stored(start):
    service = start("--token", "the-operators-own-token")
    world = service.open(vars={"real": "sk_live_" + "x" * 24}, key="sk_live_" + "y" * 24)
    world.checkpoint("leaky", state=world.env)
    world.mail("Hello")
    service.kill()
    kept = b"".join(file.read_bytes() for file in service.home.rglob("*") if file.is_file())
    secret = [value for name, value in world.env.items() if name.endswith(("KEY", "TOKEN", "SECRET", "PASSWORD"))]
    assert b"leaky" in kept and len(secret) >= 10
    assert not [value for value in [*secret, service.token, "sk_live_"] if value.encode() in kept]


def test_a_changed_seed_opens_a_new_default_world(start, tmp_path):
    file = tmp_path / "seed.yaml"
    file.write_text(json.dumps(SEED))
    first = start("--seed", file)
    first.stop()
    file.write_text(json.dumps(SEED).replace("4800", "4900"))
    second = start("--seed", file)
    assert first.default.id != second.default.id and f"stays open: {first.default.id}" in second.log
    amounts = [
        second.default.stripe("GET", "/v1/charges/ch_ana", credential=key).json["amount"]
        for key in ("sk_test_any", first.default.env["STRIPE_API_KEY"])
    ]
    assert amounts == [4900, 4800]


def test_a_finish_that_was_cut_ends_at_the_next_start(start, tmp_path):
    service = start()
    world = service.open(**QUICK)
    world.checkpoint("started")
    (service.home / "receipts").write_text("in the way")
    assert world.api("POST", "/finish", {"checks": [{"name": "None", "never": "refund.issued"}]}).status == 503
    assert world.api("POST", "/finish", {"checks": [{"name": "None", "never": "money.out"}]}).status == 409
    assert world.checkpoint("late").status == 503
    service.kill()
    (service.home / "receipts").unlink()
    assert world.on(start()).api("GET", "/receipt").json["verdict"] == "held"


def test_a_restart_on_free_ports_keeps_the_whole_wiring(start):
    service = start()
    service.kill()
    assert start().default.env == service.default.env
