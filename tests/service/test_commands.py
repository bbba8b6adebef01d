"""`greenroom serve` and `greenroom env` as a user meets them."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys

import aiohttp
import pytest

from greenroom.play.watch import Watch
from greenroom.service.options import Options
from greenroom.service.remote import RemoteApp
from greenroom.service.server import serving
from greenroom.service.worlds import CAPS
from greenroom.store import Home
from greenroom_core.world import Caps
from tests.cli.support import GREENROOM, environment, greenroom
from tests.service.harness import FREE_PORTS

TINY_RUNS = """
from greenroom.cli import main
from greenroom_core.world import Caps
Caps.__init__.__defaults__ = (10, 1000, 1)
main()
"""


def test_env_finds_the_service_and_a_shell_reads_it_back(start, app, tmp_path):
    hook = f"{app.url}/it's$(touch${{IFS}}made);`x`"
    service = start("--token", "given", "--webhook", f"square={hook}")
    exports = greenroom(tmp_path, "env", GREENROOM_HOME=str(service.home)).out
    shell = subprocess.run(["sh", "-c", exports + "env -0"], cwd=tmp_path, env={}, capture_output=True, text=True)
    seen = dict(pair.split("=", 1) for pair in shell.stdout.split("\0") if pair)
    assert service.default.env.items() <= seen.items() and seen["SQUARE_WEBHOOK_URL"] == hook
    assert not (tmp_path / "made").exists()


def test_env_chooses_among_services(start, tmp_path):
    first, second = start(), start()
    world = second.open()

    def env(*arguments, home=first.home):
        return greenroom(tmp_path, "env", "--json", *arguments, GREENROOM_HOME=str(home))

    assert env(world.id).json == world.env
    assert env("--url", first.url).json == first.default.env
    assert env("--url", second.url, "--token", second.token, home=tmp_path / "none").json == second.default.env
    refusals = {
        "Choose one with --url": env(),
        "no run with this id": env("nothing"),
        "Authorization": env("--url", first.url, "--token", "wrong"),
        "Give --token": env("--url", first.url, home=tmp_path / "none"),
    }
    first.kill()
    assert env().json == second.default.env
    second.kill()
    for cause, result in (refusals | {"No service is running": env()}).items():
        assert (result.status, result.out) == (2, "") and cause in result.err


def test_serve_prints_its_token_and_ends_well_on_ctrl_c(tmp_path):
    env = environment(GREENROOM_HOME=str(tmp_path))
    with subprocess.Popen([*GREENROOM, "serve", *FREE_PORTS], env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = [process.stdout.readline() for _ in range(8)]
        finally:
            process.send_signal(signal.SIGINT)
    assert lines[3].split()[1].startswith("grc_") and "greenroom env" in lines[7]
    assert process.returncode == 0 and not any((tmp_path / "services").iterdir())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--seed", "acmee"], "Did you mean 'acme'?"),
        (["--webhook", "stripe"], "SERVICE=URL"),
        (["--webhook", "strip=http://127.0.0.1:9/"], "Did you mean 'stripe'?"),
        (["--webhook", "stripe=http://app.invalid/"], "--webhook-host"),
        (["--webhook-host", "http://app.invalid"], "is not a host"),
        (["--advertise", "name.invalid:80"], "no port"),
        (["--token", "two words"], "no space"),
    ],
)
def test_serve_refuses_a_bad_setting(tmp_path, flags, cause):
    result = greenroom(tmp_path, "serve", *FREE_PORTS, *flags)
    assert result.status == 2 and cause in result.err


def test_serve_refuses_a_taken_port_and_an_apps_credential(service, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = greenroom(tmp_path, "serve", *FREE_PORTS, "--smtp-port", taken.getsockname()[1])
    assert result.status == 2 and "already in use" in result.err and "--smtp-port" in result.err
    result = greenroom(tmp_path, "serve", *FREE_PORTS, "--token", service.default.env["GREENROOM_RELAY_TOKEN"])
    assert result.status == 2 and "token of its own" in result.err


def test_there_is_always_a_default_world_and_a_limit_on_the_rest(start, app):
    service = start("--max-worlds", 2, "--webhook", f"stripe={app.url}/hook")
    world = service.open()
    assert service.api("POST", "/api/runs").status == 429
    ids = [service.default.id]
    for ending in (("POST", "/api/runs/default/finish"), ("DELETE", "/api/runs/default")):
        assert service.api(*ending).status in (200, 204)
        ids.append(service.api("GET", "/api/runs/default").json["id"])
    made = service.default.stripe("POST", "/v1/customers", credential="sk_test_any").json["id"]
    assert len(set(ids)) == 3 and json.loads(app.take()[1])["data"]["object"]["id"] == made
    world.api("DELETE")
    assert service.api("POST", "/api/runs").status == 201


def test_a_served_world_outgrows_a_runs_caps(start):
    world = start(command=[sys.executable, "-c", TINY_RUNS]).default
    assert [world.checkpoint("more", state="x" * 100).status for _ in range(20)] == [201] * 20
    assert all(getattr(CAPS, cap) > 10 * getattr(Caps(), cap) for cap in ("entries", "bytes", "timers"))


async def test_an_idle_world_is_not_watched(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GREENROOM_")]:
        monkeypatch.delenv(name)

    def watchers():
        names = (Watch.run.__qualname__, RemoteApp.look_out.__qualname__)
        return [task for task in asyncio.all_tasks() if task.get_coro().__qualname__ in names]

    options = Options("empty", {}, "127.0.0.1", 0, 0, 0, None, (), (), 10, "token")
    async with serving(Home(tmp_path), options) as ready, aiohttp.ClientSession() as client:
        assert not watchers()
        url, headers = f"{ready.url}/api/runs/default/steps", {"Authorization": "Bearer token"}
        async with client.post(url, json=[{"mark": "m"}], headers=headers) as answer:
            assert (await answer.json())["ok"]
        await asyncio.wait_for(asyncio.gather(*watchers()), 60)
        assert not watchers()
