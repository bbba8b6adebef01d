"""Reads the compose files: by itself, so that the services can be run without Compose, and through Compose."""

import json
import os
import re
import shutil
import subprocess
from functools import cache

import pytest
from ruamel.yaml import YAML

from tests.support import ROOT

_VARIABLE = re.compile(r"\$\{(\w+):-([^}$]*)\}")


def read_services(**variables):
    yaml = YAML(typ="safe", pure=True)
    (included,) = yaml.load(ROOT / "compose.yaml")["include"]
    file = ROOT / included
    services = _interpolate(yaml.load(file)["services"], variables)
    for service in services.values():
        if "build" in service:
            service["build"]["context"] = (file.parent / service["build"]["context"]).resolve()
    return services


def _interpolate(value, variables):
    if isinstance(value, dict):
        return {key: _interpolate(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_interpolate(item, variables) for item in value]
    if isinstance(value, str):
        assert "$" not in _VARIABLE.sub("", value), f"only ${{NAME:-default}} is understood: {value}"
        return _VARIABLE.sub(lambda found: variables.get(found[1]) or found[2], value)
    return value


def compose_config(folder, **variables):
    """What Compose makes of the compose.yaml in a folder. A warning is a failure."""
    if _compose() is None:
        pytest.skip("Docker Compose is not installed. docs/deploy.md says how to get it without Docker.")
    command = [*_compose(), "config", "--format", "json"]
    done = subprocess.run(command, cwd=folder, env=_without_engine() | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@cache
def _compose():
    for command in ([str(ROOT / ".tools/compose/bin/docker-compose")], ["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version", "--short"], env=_without_engine(), capture_output=True)
            if version.returncode == 0 and not version.stdout.startswith(b"1."):  # which has no `include`
                return command
    return None


def _without_engine():
    kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    return kept | {"DOCKER_HOST": "unix:///nonexistent/docker.sock"}
