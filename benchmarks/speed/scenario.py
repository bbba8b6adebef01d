"""What Greenroom adds to a scenario's wall time."""

import shlex
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.speed.load import ask
from benchmarks.speed.servers import HERE, bare, on_a_port, rehearse
from benchmarks.speed.target import alternating, report

SETTLE = 0.2
MORE = 6
_COMMAND = "exec " + shlex.join([sys.executable, str(HERE / "app.py")])


def scenario(rounds: int) -> Iterator[bool]:
    took = alternating({"alone": _alone, "rehearsed": _rehearsed}, rounds * 2 + 1)
    print(f"       a scenario: {took['rehearsed']:.3f} s; the app's start, work and settle: {took['alone']:.3f} s")
    yield report("a scenario, over the app alone", took["rehearsed"] / took["alone"], most=1.25)


def _alone() -> float:
    with bare() as vendor:
        wiring = f"export STRIPE_BASE_URL={vendor.base} STRIPE_API_KEY={vendor.key} PORT=$0"
        with on_a_port("sh", "-c", f"{wiring}; {_COMMAND}") as app:
            began = time.monotonic()
            ask(app.base, app.key, "{}")
            return app.started_in + time.monotonic() - began + SETTLE


def _rehearsed() -> float:
    """What one more scenario adds to `greenroom run`: its world, the app, storing, judging and its trace file."""
    check = {"name": "Ten customers", "effect": "record.changed", "exactly": 10}
    scenarios = [
        {"name": f"number {n}", "steps": [{"http": {"post": "/"}}], "checks": [check]} for n in range(1 + MORE)
    ]
    app = {"command": _COMMAND, "ready": "/", "settle": f"{SETTLE}s"}
    with tempfile.TemporaryDirectory(prefix="greenroom-bench-") as folder:
        return (rehearse(folder, app, scenarios) - rehearse(folder, app, scenarios[:1])) / MORE
