"""What a service imports as it starts, and what only once it is asked."""

import json
import signal
import sys

from tests.service.harness import eventually

TELLING = """
import json, signal, sys
from greenroom.cli import main
signal.signal(signal.SIGUSR1, lambda *_: print("imported", json.dumps([*sys.modules]), file=sys.stderr))
main()
"""
HEAVY = {
    *("asyncpg", "cel_expr_python", "cryptography", "jinja2", "mcp", "opentelemetry", "psutil", "rich", "ruamel.yaml"),
    *(f"greenroom.{part}" for part in ("draft", "fidelity", "observe", "pages", "rehearse", "sweep")),
    *("greenroom.compare.comparing", "greenroom.receipts.folder", "greenroom.service.web"),
    *("greenroom.play.file.load", "greenroom.play.file.steps", "greenroom.play.runner"),
}


def imported(service):
    seen = len(service.log)
    service.process.send_signal(signal.SIGUSR1)
    lines = eventually(
        lambda: [line for line in service.log[seen:].splitlines(True) if line.startswith("imported") and "\n" in line]
    )
    return set(json.loads(lines[0].removeprefix("imported")))


def test_a_service_answers_before_it_has_imported_what_steps_receipts_and_pages_need(start):
    service = start(command=[sys.executable, "-c", TELLING])
    world = service.open()
    assert service.default.stripe("POST", "/v1/customers").status == 200
    assert service.api("GET", "/ready").status == 200
    assert world.trace()
    assert HEAVY & imported(service) == set()

    world.play({"mark": "here"})
    assert world.finish()["runs"][0]["id"] == world.id
    assert service.api("GET", "/runs").status == 200
    assert {"jinja2", "greenroom.receipts.folder", "greenroom.service.web"} <= imported(service)
