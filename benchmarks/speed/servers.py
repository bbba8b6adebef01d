"""Starting the bare handler and Greenroom, each afresh."""

import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.load import ask

HERE = Path(__file__).parent
GREENROOM = [sys.executable, "-m", "greenroom"]
ANY_KEY = "sk_test_benchmark"


@dataclass(frozen=True)
class Server:
    """`started_in` is the seconds from its launch to its first answer. `url` and `token` are the control API's."""

    base: str
    key: str
    pid: int
    started_in: float
    url: str = ""
    token: str = ""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def environment(folder: str, **more: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GREENROOM_", "OTEL_"))}
    return kept | {"GREENROOM_HOME": f"{folder}/home"} | more


@contextmanager
def launched(command: Sequence[object], *, output: int = subprocess.DEVNULL, **env: str) -> Iterator[subprocess.Popen]:
    with tempfile.TemporaryDirectory(prefix="greenroom-bench-") as folder:
        pipes = {"stdout": output, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            [str(part) for part in command], cwd=folder, env=environment(folder, **env), **pipes
        ) as it:
            try:
                yield it
            finally:
                it.kill()


@contextmanager
def on_a_port(*command: object, prefix: str = "", key: str = ANY_KEY) -> Iterator[Server]:
    """A server whose last argument is its port."""
    port, began = free_port(), time.monotonic()
    with launched([*command, port]) as process:
        base = f"http://127.0.0.1:{port}{prefix}"
        while not _answers(base, key):
            if process.poll() is not None or time.monotonic() > began + 60:
                raise RuntimeError(f"{shlex.join(map(str, command))} did not start.")
            time.sleep(0.002)
        yield Server(base, key, process.pid, time.monotonic() - began)


def bare():
    return on_a_port(sys.executable, HERE / "bare.py")


@contextmanager
def served(**env: str) -> Iterator[Server]:
    began = time.monotonic()
    command = [*GREENROOM, "serve", "--json", "--seed=empty", "--port=0", "--relay-port=0", "--smtp-port=0"]
    with launched(command, output=subprocess.PIPE, **env) as process:
        ready = json.loads(process.stdout.readline())
        base, key = ready["env"]["STRIPE_BASE_URL"], ready["env"]["STRIPE_API_KEY"]
        assert _answers(base, key)
        yield Server(base, key, process.pid, time.monotonic() - began, ready["url"], ready["token"])


def rehearse(folder: str, app: dict, scenarios: list[dict]) -> float:
    """The seconds that `greenroom run` takes. Each scenario must hold."""
    Path(folder, "greenroom.yaml").write_text(json.dumps({"seed": "empty", "app": app, "scenarios": scenarios}))
    began = time.monotonic()
    done = subprocess.run([*GREENROOM, "run", "--workers=1"], cwd=folder, env=environment(folder), capture_output=True)
    if done.returncode != 0:
        raise RuntimeError((done.stdout + done.stderr).decode())
    return time.monotonic() - began


def rate_under_run(measure: str) -> float:
    with tempfile.TemporaryDirectory(prefix="greenroom-bench-") as folder:
        app = {"command": shlex.join([sys.executable, str(HERE / "load.py"), measure])}
        rehearse(folder, app, [{"name": measure, "checks": [{"name": "No money", "never": "money.out"}]}])
        return float(Path(folder, "rate").read_text())


def _answers(base: str, key: str) -> bool:
    try:
        ask(f"{base}/v1/customers", key)
    except OSError:
        return False
    return True
