"""The stateful Stripe peers: installed once under .tools/peers, and started on loopback."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from benchmarks.speed.servers import Server, on_a_port

FOLDER = Path(__file__).resolve().parents[2] / ".tools" / "peers"
PYTHON_PEERS = ("localstripe", "seahaven-stripe-world")

# Left to themselves, these two listen on every interface. localstripe also pickles its store on each write.
_STATEFUL_MOCK = "require(process.argv[1]).createExpressApp().listen(Number(process.argv[2]), '127.0.0.1')"
_LOCALSTRIPE = """
import sys
from aiohttp import web
from localstripe.server import app
web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), access_log=None)
"""
_SEAHAVEN = """
import sys
from seahaven.http import serve
from seahaven_stripe_world import world
from seahaven_stripe_world.http_api import handle
serve(world, handle, host="127.0.0.1", port=int(sys.argv[1]))
"""


def peers() -> dict[str, Callable[[], AbstractContextManager[Server]]]:
    """Those that can be had. The newer two need runtimes that micromamba fetches."""
    runtimes = _runtimes()
    node = runtimes / "node" if runtimes else shutil.which("node")
    found = {"localstripe": partial(on_a_port, _python("localstripe==1.15.10", sys.executable), "-c", _LOCALSTRIPE)}
    if node:
        mock = _npm("stripe-stateful-mock@0.0.16", Path(node))
        found["stripe-stateful-mock"] = partial(on_a_port, node, "-e", _STATEFUL_MOCK, mock)
    if runtimes:
        emulate = _npm("emulate@0.12.2", runtimes / "node") / "dist" / "index.js"  # version 1 is another project
        found["emulate"] = partial(on_a_port, node, emulate, "start", "-s", "stripe", "--host", "127.0.0.1", "-p")
        python = _python("seahaven-stripe-world[http]==0.3.0", runtimes / "python")
        found["seahaven-stripe-world"] = partial(on_a_port, python, "-c", _SEAHAVEN, prefix="/worlds/bench")
    else:
        print("Without micromamba, emulate and seahaven-stripe-world are left out.", file=sys.stderr)
    return found


def _runtimes() -> Path | None:
    folder = FOLDER / "runtimes"
    if not (folder / "bin" / "node").exists() and shutil.which("micromamba"):
        create = ["micromamba", "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge"]
        subprocess.run([*create, "nodejs=24", "python=3.14"], check=True, stdout=subprocess.DEVNULL)
    return folder / "bin" if (folder / "bin" / "node").exists() else None


def _python(requirement: str, base: str | Path) -> Path:
    folder, uv = FOLDER / requirement.partition("==")[0].partition("[")[0], Path(sys.executable).with_name("uv")
    subprocess.run([uv, "venv", "-q", "--allow-existing", "--python", base, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--compile-bytecode", "--python", folder, requirement], check=True)
    return folder / "bin" / "python"


def _npm(package: str, node: Path) -> Path:
    name = package.partition("@")[0]
    if not (FOLDER / name / "node_modules" / name).exists():
        install = ["npm", "install", "--prefix", FOLDER / name, "--ignore-scripts", "--no-audit", "--no-fund", package]
        path = os.pathsep.join([str(node.parent), os.environ["PATH"]])
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"PATH": path})
    return FOLDER / name / "node_modules" / name
