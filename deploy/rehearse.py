"""The `rehearsal` service: `greenroom run`, and then how to reach the result from outside the container."""

import json
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

from greenroom.judge.receipt import Receipt
from greenroom.receipts.reading import PAGE
from greenroom.service.instance import control_token, running_services
from greenroom.settings import load_settings
from greenroom.store import Home

INSIDE = "docker compose exec greenroom greenroom"


def main(path: str) -> int:
    """The status is that of `greenroom run`."""
    text = os.environ.get("GREENROOM_SCENARIOS")
    command = ["greenroom", "run", path, "--json", *(["-k", text] if text else [])]
    # The report goes where the directions go, since Docker keeps no order between two streams.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=sys.stdout) as run:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda received, _: run.send_signal(received))
        written, _ = run.communicate()
    if run.returncode < 0:
        return 128 - run.returncode
    if written and run.returncode < 128:
        print(*directions(json.loads(written), Home(load_settings().home)), sep="\n")
    return run.returncode


def directions(receipt: Receipt, home: Home) -> Iterator[str]:
    folder = home.receipts / receipt["id"]
    yield f"\nVerdict: {receipt['verdict']}"
    services = running_services(home)
    if not services:
        yield "\nThe service is not running. Start it, for the commands below:"
        yield "  docker compose up --detach --wait greenroom"
    yield f"\nCopy the receipt out, and open {folder.name}/{PAGE} in a browser:"
    yield f"  docker compose cp greenroom:{shlex.quote(str(folder))} ."
    key = _a_key(receipt, folder)
    for service in services[:1]:
        # A token that Greenroom made is in the service's log already. One that the operator chose stays out of logs.
        made = service.token == control_token(home.prepare())
        curl = f'curl -H "Authorization: Bearer {service.token if made else "$GREENROOM_TOKEN"}"'
        token = "the service's token" if made else "the token that you gave, in your shell's GREENROOM_TOKEN"
        yield f"\nThe API is at {service.url}. So are the pages. Both need {token}:"
        yield f"  {curl} {service.url}/api/runs"
        if key is not None:
            yield f"  {curl} '{service.url}/api/trace?{urlencode({'key': key, 'kind': 'effect'})}'"
    if key is not None:
        yield "\nSum up one case:"
        yield f"  {INSIDE} case {shlex.quote(key)}"
    yield "\nPoint an app at the twins (docs/deploy.md has more):"
    yield '  eval "$(docker compose exec -T greenroom greenroom env)"'


def _a_key(receipt: Receipt, folder: Path) -> str | None:
    """The key of a case in which something happened."""
    for run in receipt["runs"]:
        with (folder / run["trace"]["file"]).open("rb") as trace:
            for entry in map(json.loads, trace):
                if entry["kind"] == "effect" and entry["key"]:
                    return str(entry["key"])
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
