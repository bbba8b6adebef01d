"""What Compose itself makes of the files, and what the builder would be sent."""

import re
import shutil

import pytest

from tests.deploy.image import send_context
from tests.deploy.project import compose_config, read_services
from tests.support import ROOT

MANUAL = ROOT / "docs/deploy.md"


@pytest.fixture
def checkout(tmp_path):
    """The compose files, away from any .env file of the developer's."""
    folder = tmp_path / "greenroom"
    shutil.copytree(ROOT / "deploy", folder / "deploy", ignore=shutil.ignore_patterns(".env"))
    shutil.copy(ROOT / "compose.yaml", folder)
    return folder


def published(service):
    return [(port["host_ip"], int(port["published"]), port["target"]) for port in service.get("ports", [])]


def test_compose_accepts_the_root_file_with_nothing_set(checkout):
    config = compose_config(checkout)
    services = config["services"]
    assert {name: published(service) for name, service in services.items()} == {
        "postgres": [],
        "greenroom": [("127.0.0.1", port, port) for port in (8701, 8700, 8725)],
        "rehearsal": [],
    }
    assert services["greenroom"]["environment"]["GREENROOM_TOKEN"] == ""
    assert services["greenroom"]["environment"]["GREENROOM_WEBHOOK_HOSTS"] == ""
    assert services["rehearsal"]["restart"] == "no"
    assert {service["volumes"][0]["source"] for service in services.values()} == set(config["volumes"])
    for name in ("greenroom", "rehearsal"):
        assert services[name]["init"] and "image" not in services[name]
        assert services[name]["build"] == {"context": str(checkout), "dockerfile": "deploy/Dockerfile"}


@pytest.mark.parametrize("given", [False, True])
def test_the_tests_read_the_services_as_compose_does(checkout, given):
    names = sorted(set(re.findall(r"\$\{(\w+)", (ROOT / "deploy/compose.yaml").read_text())))
    assert names == sorted(re.findall(r"(?m)^\| `(GREENROOM_\w+)` \|", MANUAL.read_text()))
    variables = {name: str(9000 + number) for number, name in enumerate(names) if given}
    (checkout / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    theirs, ours = compose_config(checkout)["services"], read_services(**variables)
    assert theirs.keys() == ours.keys()
    for name, service in ours.items():
        assert theirs[name]["environment"] == service["environment"]
        assert theirs[name].get("command") == service.get("command")
        assert theirs[name].get("healthcheck", {}).get("test") == service.get("healthcheck", {}).get("test")
        assert [":".join(map(str, port)) for port in published(theirs[name])] == service.get("ports", [])
    inside = [int(value) for name, value in ours["greenroom"]["environment"].items() if name.endswith("_PORT")]
    assert published(theirs["greenroom"]) == [("127.0.0.1", port, port) for port in inside]


def test_compose_accepts_the_manuals_app_beside_greenroom(checkout):
    project = checkout.parent
    (example,) = re.findall(r"(?s)```yaml\n(.*?)```", MANUAL.read_text())
    (project / "compose.yaml").write_text(example)
    (project / ".env").write_text("GREENROOM_ADVERTISE=greenroom\n")
    (project / "greenroom.env").write_text("export STRIPE_BASE_URL=http://greenroom:8700\nexport QUOTED='a b'\n")
    services = compose_config(project)["services"]
    assert services["app"]["environment"] == {"STRIPE_BASE_URL": "http://greenroom:8700", "QUOTED": "a b"}
    assert services["greenroom"]["environment"]["GREENROOM_ADVERTISE"] == "greenroom"
    assert services["greenroom"]["build"]["context"] == str(checkout)


def test_the_builder_is_sent_no_secret_and_no_cache(tmp_path):
    wanted = {"pyproject.toml", "deploy/rehearse.py", "examples/acme/acme/app.py"}
    unwanted = {".env", ".git/config", ".venv/bin/python", ".greenroom/secret", "deploy/.env", "greenroom.env"}
    unwanted |= {"examples/acme/.greenroom/secret", "examples/acme/.env", "core/greenroom_core/__pycache__/world.pyc"}
    for name in wanted | unwanted:
        (tmp_path / "from" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "from" / name).touch()
    shutil.copy(ROOT / ".dockerignore", tmp_path / "from")
    send_context(tmp_path / "from", sent := tmp_path / "to")
    assert {str(path.relative_to(sent)) for path in sent.rglob("*") if path.is_file()} == wanted
