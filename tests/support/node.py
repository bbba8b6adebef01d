"""Running JavaScript on the vendors' Node SDKs, which `make test` installs in tests/node."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support import ROOT

FOLDER = ROOT / "tests" / "node"
MODULES = FOLDER / "node_modules"

needs_node = pytest.mark.skipif(
    shutil.which("node") is None or not MODULES.exists(), reason="needs Node.js, and the SDKs that `make node` installs"
)


def start_node(source, env):
    """Start an ES module that may import the SDKs. Its standard input and output are text pipes."""
    command = ["node", "--input-type=module", "--eval", source]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=FOLDER, env=os.environ | env, **pipes)


def run_node(source, env):
    """Run an ES module to its end, and return the JSON that it printed."""
    with start_node(source, env) as process:
        printed, _ = process.communicate()
    assert process.returncode == 0, printed
    return json.loads(printed)
