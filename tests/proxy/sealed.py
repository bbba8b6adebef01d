"""Running Greenroom in a network namespace that has only loopback, where a client that goes direct reaches nothing."""

import json
import subprocess
import sys

import pytest

from tests.cli.support import GREENROOM, SEED, environment

# Brings `lo` up (SIOCSIFFLAGS), and refuses to go on if there is any other interface.
_ENTER = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x41))
up = [name for _, name in socket.if_nameindex()
      if struct.unpack("16sH22x", fcntl.ioctl(socket.socket(), 0x8913, struct.pack("16s24x", name.encode())))[1] & 1]
assert up == ["lo"], up
os.execvp(sys.argv[1], sys.argv[1:])
"""
SEALED = ["unshare", "--net", "--map-root-user", sys.executable, "-S", "-c", _ENTER]


def _can_seal():
    try:
        return subprocess.run([*SEALED, "true"], capture_output=True, check=False).returncode == 0
    except OSError:
        return False


needs_namespace = pytest.mark.skipif(not _can_seal(), reason="needs `unshare --net`, for a network of its own")


def rehearse_sealed(folder, app, scenarios, **env):
    """The receipt's runs by scenario, each with its `entries`."""
    seed = SEED | {"slack": SEED["slack"] | {"channels": [{"id": "CALERTS", "name": "alerts"}]}}
    file = {"workflow": "proxied", "seed": seed, "app": {"proxy": True, "settle": "50ms"} | app, "scenarios": scenarios}
    (folder / "greenroom.yaml").write_text(json.dumps(file))
    command = [*SEALED, *GREENROOM, "run", "--out", "out"]
    done = subprocess.run(command, cwd=folder, env=environment(**env), capture_output=True, text=True, check=False)
    assert done.returncode != 2, done.stderr
    receipt = json.loads((folder / "out" / "receipt.json").read_text())
    for run in receipt["runs"]:
        lines = (folder / "out" / run["trace"]["file"]).read_text().splitlines()
        run |= {"entries": [json.loads(line) for line in lines], "report": done.stdout, "limits": receipt["limits"]}
    return {run["scenario"]: run for run in receipt["runs"]}
