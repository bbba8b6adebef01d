"""The Dockerfile's steps and the compose file's services, performed without Docker."""

import json
import re
import shutil
import signal
import smtplib
import socket
import subprocess
from importlib.util import cache_from_source
from pathlib import Path

import psutil
import pytest

from tests.deploy.stack import LOOPBACK, PORTS, Stack, build
from tests.deploy.user import ask, follow_directions
from tests.deploy.wheelhouse import offline
from tests.support import ROOT
from tests.support.postgres import binaries

pytestmark = pytest.mark.skipif(
    binaries() is None or shutil.which("curl") is None, reason="PostgreSQL's server and curl must be installed."
)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return build(tmp_path_factory.mktemp("image"), offline(tmp_path_factory.mktemp("index")))


@pytest.fixture(scope="module")
def running(image, tmp_path_factory):
    before = files_of(image)
    variables = {"GREENROOM_SCENARIOS": "restart", "GREENROOM_DATABASE_PASSWORD": "p@ss/w#rd %41"}
    with Stack(image, tmp_path_factory.mktemp("stack"), **variables) as stack:
        stack.up()
        yield stack
    assert files_of(image) == before, "the containers' root is read-only"


@pytest.fixture
def stack(running):
    """With the first rehearsal over. What a test sets is gone from the next start of a service."""
    running.processes["rehearsal"].wait()
    variables = dict(running.variables)
    yield running
    running.variables = variables


@pytest.fixture
def app():
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(60)
        yield listener


def files_of(image):
    return {path: path.lstat().st_mtime_ns for path in image.root.rglob("*")}


def wiring(stack):
    return json.loads(stack.paste("docker compose exec greenroom greenroom env --json"))


def test_the_image_holds_a_compiled_pinned_install_and_no_build_tool(image):
    (packages,) = Path(image.local("/opt/greenroom")).glob("lib/*/site-packages")
    installed = {path.stem.replace("_", "-") for path in packages.glob("*.dist-info")}
    pins = {line.split()[0].replace("==", "-") for line in (ROOT / "constraints.txt").read_text().splitlines()}
    assert [name.rpartition("-")[0] for name in installed - pins] == ["greenroom"]
    names = {name.rpartition("-")[0] for name in installed}
    assert {"stripe", "zenpy"} <= names and not names & {"uv", "hatchling", "pytest"}
    assert not Path(image.local("/src")).exists()

    sources = [*packages.glob("greenroom*/**/*.py"), *Path(image.local("/opt/demo/acme")).rglob("*.py")]
    assert sources and all(Path(cache_from_source(source)).exists() for source in sources)
    where = ["python", "-c", "import greenroom; print(greenroom.__file__)"]
    found = subprocess.check_output(where, env=image.environment(), cwd=image.root, text=True)
    assert Path(found.strip()).is_relative_to(packages)


def test_the_image_names_no_registry_and_its_user_owns_only_the_home(image):
    assert len(set(image.bases)) == 1 and "/" not in image.bases[0]
    assert int(image.user.partition(":")[0]) != 0
    assert [path for path, owner in image.owners.items() if owner == image.user] == [image.env["GREENROOM_HOME"]]
    assert image.env["GREENROOM_HOST"] == "0.0.0.0", "a published port does not reach a container's loopback"


def test_the_rehearsal_holds_and_each_command_that_it_prints_works(stack):
    receipt = follow_directions(stack)
    assert [run["scenario"] for run in receipt["runs"]] == ["a restart while parked"]
    assert stack.listeners("greenroom") == {(LOOPBACK, int(stack.variables[name])) for name in PORTS}
    assert not (stack.folder / "volumes/home/greenroom.db").exists()


def test_the_service_answers_to_its_name_in_the_compose_network(stack):
    env, token = wiring(stack), re.search(r"Token +(\S+)", stack.log("greenroom"))[1]
    control, relay, smtp = (stack.variables[name] for name in PORTS)
    assert env["GREENROOM_RELAY_URL"] == f"http://{LOOPBACK}:{relay}"
    for port, path, key in ((control, "/api/runs", token), (relay, "/v1/customers", env["STRIPE_API_KEY"])):
        assert ask(f"http://{LOOPBACK}:{port}{path}", key, Host=f"greenroom:{port}")[0] == 200
        assert ask(f"http://{LOOPBACK}:{port}{path}", key, Host=f"other:{port}")[0] == 403
    assert (env["SMTP_HOST"], env["SMTP_PORT"]) == (LOOPBACK, smtp)
    with smtplib.SMTP(LOOPBACK, int(smtp), local_hostname="app") as mailbox:
        assert mailbox.login(env["SMTP_USER"], env["SMTP_PASSWORD"])[0] == 235


def test_a_rehearsal_that_cannot_start_gives_its_status_and_no_verdict(stack):
    stack.variables["GREENROOM_SCENARIOS"] = "--no such $(scenario)"
    stack.start("rehearsal")
    assert stack.processes["rehearsal"].wait() == 2
    assert "no scenario's name holds '--no such $(scenario)'" in stack.log("rehearsal")
    assert "Verdict" not in stack.log("rehearsal")


def test_sigterm_stops_a_rehearsal_and_its_apps(stack):
    stack.variables["GREENROOM_SCENARIOS"] = ""
    stack.start("rehearsal")
    process = psutil.Process(stack.processes["rehearsal"].pid)
    stack.until(lambda: any(run.children() for run in process.children()), "rehearsal")
    started = process.children(recursive=True)
    assert stack.stop("rehearsal") == 128 + signal.SIGTERM
    assert not [each for each in started if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
    assert "Stopped by SIGTERM" in stack.log("rehearsal") and "Verdict" not in stack.log("rehearsal")


def test_an_open_world_outlasts_a_clean_stop_and_takes_new_settings(stack, app):
    before = wiring(stack)
    relay, token = before["GREENROOM_RELAY_URL"], before["GREENROOM_RELAY_TOKEN"]
    assert ask(f"{relay}/checkpoints", token, {"key": "kept", "name": "before"})[0] == 201
    assert stack.stop("greenroom") == 0
    assert "Traceback" not in stack.log("greenroom")
    assert not stack.healthy("greenroom")
    stack.stop_postgres()
    assert not stack.healthy("postgres")

    stack.variables |= {"GREENROOM_TOKEN": "chosen-by-the-operator", "GREENROOM_ADVERTISE": "greenroom"}
    hooks = f"http://{LOOPBACK}:{app.getsockname()[1]}/hooks"
    stack.variables["GREENROOM_WEBHOOKS"] = f"slack={hooks}/slack stripe={hooks}/stripe"
    stack.up()
    assert ask(f"{relay}/checkpoints", token, {"key": "kept", "name": "after"})[0] == 201
    assert wiring(stack) == {name: value.replace(LOOPBACK, "greenroom") for name, value in before.items()}

    stack.paste(f"curl -f -u {before['STRIPE_API_KEY']}: -d name=Zoe {relay}/v1/customers")
    with app.accept()[0] as delivery, delivery.makefile("rb") as request:
        assert request.readline().startswith(b"POST /hooks/stripe ")

    assert stack.processes["rehearsal"].wait() == 0
    assert "chosen-by-the-operator" not in stack.log("rehearsal") + stack.log("greenroom")
    curl = re.search(r"curl .*/api/", stack.log("rehearsal"))[0]
    kept = json.loads(stack.paste(f"{curl}trace?key=kept"))["data"]
    assert [entry["data"]["name"] for entry in kept] == ["before", "after"]


def test_the_service_is_unhealthy_while_the_database_is_away(stack):
    assert stack.healthy("greenroom")
    stack.stop_postgres()
    assert not stack.healthy("greenroom")
    stack.start("postgres")
    stack.until(lambda: stack.healthy("greenroom"), "greenroom")
