"""An app that lives out of the keeper's reach, as one in a container does. The test's own process is its engine."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from greenroom.errors import InputError
from tests.play.stagehand import COMPLETES, ONE_REFUND, PYTHON, write_rehearsal

pytestmark = pytest.mark.slow

ENGINE = f"{PYTHON} engine.py"
SOURCE = """
    import smtplib, ssl
    def mail(body):
        with smtplib.SMTP(env["SMTP_HOST"], int(env["SMTP_PORT"])) as smtp:
            smtp.starttls(context=ssl.create_default_context(cafile=env["SMTP_CA_FILE"]))
            smtp.sendmail("app@example.com", "ana@example.com", "Subject: Hi\\n\\nHello")
        return [env["STRIPE_BASE_URL"].rpartition(":")[0], env["SMTP_HOST"], env.get("NO_PROXY")]
    serve(pay=lambda body: refund(once="k")["id"], mail=mail)
"""
PAY = {"http": {"post": "/pay", "expect": 200}}


class Engine:
    def __init__(self, folder):
        self.folder = folder
        self.containers = []
        self.started, self.killed = asyncio.Event(), asyncio.Event()

    async def answer(self, reader, writer):
        request = json.loads(await reader.readline())
        status = 0
        if request["asks"][0] == "kill":
            status = 0 if self.running else 1
            await self.kill()
        else:
            command = [sys.executable, "-S", "app.py"]
            container = await asyncio.create_subprocess_exec(*command, cwd=self.folder, env=request["env"])
            self.containers.append(container)
            self.started.set()
            status = 0 if "-d" in request["asks"] else 128 - await container.wait()
        writer.write(b"%d\n" % status)
        writer.close()

    @property
    def running(self):
        return [container for container in self.containers if container.returncode is None]

    async def kill(self):
        for container in self.running:
            with suppress(ProcessLookupError):
                container.kill()
            await container.wait()
        self.killed.set()


@pytest.fixture
async def engine(tmp_path, monkeypatch):
    engine = Engine(tmp_path)
    async with await asyncio.start_server(engine.answer, "127.0.0.1", 0, limit=2**20) as server:
        monkeypatch.setenv("ENGINE", str(server.sockets[0].getsockname()[1]))
        yield engine
        await engine.kill()


@pytest.mark.parametrize("run_it", ["run", "run -d"])
async def test_the_kill_command_ends_it_for_a_fault_and_at_the_end(rehearse, engine, run_it):
    app = {"command": f"{ENGINE} {run_it}", "kill": f"{ENGINE} kill", "host": "127.0.0.2"}
    faults = [{"when": "effect refund.issued", "do": "kill_after"}]
    run = await rehearse(SOURCE, app=app, faults=faults, steps=[PAY], checks=[ONE_REFUND])
    assert (run.verdict, run.warnings) == ("held", ()), run
    assert run.app_events() == ["started", "ready", "killed", "started", "ready"]
    assert (len(engine.containers), engine.running) == (2, [])


@pytest.mark.parametrize(
    ("app", "words"),
    [
        ({}, "its port still answers"),
        ({"kill": "true"}, "its port still answers"),
        ({"kill": f"{ENGINE} kill; exit 7"}, "its `kill` command exited with status 7"),
    ],
)
async def test_a_kill_that_is_not_known_to_have_worked_is_no_pass(rehearse, engine, app, words):
    app = {"command": f"{ENGINE} run", "patience": "200ms"} | app
    run = await rehearse(SOURCE, app=app, steps=[PAY, "restart"], checks=[ONE_REFUND])
    assert run.verdict == "inconclusive"
    assert words in run.checks[COMPLETES].reason


@pytest.mark.parametrize(
    ("host", "name"), [("127.0.0.3", "127.0.0.3"), ({"name": "localhost", "listen": "127.0.0.1"}, "localhost")]
)
async def test_the_wiring_and_the_mailboxs_certificate_name_the_host(rehearse, monkeypatch, host, name):
    monkeypatch.setenv("NO_PROXY", "example.test")
    steps = [PAY, {"http": {"get": "/mail", "save": "wired"}}]
    run = await rehearse(SOURCE, app={"host": host}, steps=steps, checks=[ONE_REFUND])
    assert run.verdict == "held", run
    origin, smtp_host, no_proxy = run.of("step", save="wired")[0].data["saved"]["json"]
    assert (origin, smtp_host) == (f"http://{name}", name)
    assert {"example.test", name} <= set(no_proxy.split(","))
    assert len(run.of("effect", name="mail.sent")) == 1


async def test_an_address_of_another_machine_is_refused(rehearse):
    with pytest.raises(InputError, match=r"app\.host: Greenroom cannot listen on 192\.0\.2\.1"):
        await rehearse(SOURCE, app={"host": "192.0.2.1"}, checks=[ONE_REFUND])


@pytest.mark.parametrize("stop", ["terminate", "kill"])
async def test_it_is_killed_and_torn_down_when_greenroom_is(tmp_path, engine, stop):
    torn_down = asyncio.Event()
    async with await asyncio.start_server(lambda _, line: (torn_down.set(), line.close()), "127.0.0.1", 0) as witness:
        knock = f"import socket; socket.create_connection({witness.sockets[0].getsockname()})"
        app = {"command": f"{ENGINE} run -d", "kill": f"{ENGINE} kill", "teardown": f'{PYTHON} -c "{knock}"'}
        path = write_rehearsal(tmp_path, SOURCE, {"steps": [{"wait": {"quiet": "200s"}}], "checks": [ONE_REFUND]}, app)
        env = os.environ | {"GREENROOM_HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
        command = [sys.executable, "-m", "greenroom", "run", str(path)]
        greenroom = await asyncio.create_subprocess_exec(*command, env=env, stdout=subprocess.DEVNULL)
        await engine.started.wait()
        getattr(greenroom, stop)()
        await greenroom.wait()
        await torn_down.wait()
    assert engine.killed.is_set()
    assert engine.running == []
