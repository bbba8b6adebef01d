"""Loading a server with wrk. As a script it is the app under `greenroom run`, and writes the rate to a file."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

CONNECTIONS, SECONDS = 16, 2
CUSTOMER = "email=ana%40example.com&description=Ana+Ruiz"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(url: str, key: str, body: str | None = None) -> dict:
    request = urllib.request.Request(url, body and body.encode(), {"Authorization": f"Bearer {key}"})
    if body and body.startswith("{"):
        request.add_header("Content-Type", "application/json")
    with _DIRECT.open(request, timeout=120) as answer:
        return json.load(answer)


def rate(base: str, key: str, measure: str) -> float:
    """Correct answers a second, to `create` or to `retrieve`."""
    url = f"{base}/v1/customers"
    first = ask(url, key, CUSTOMER)["id"]
    sent = [url, "--", key, CUSTOMER] if measure == "create" else [f"{url}/{first}", "--", key]
    script = Path(__file__).with_name("load.lua")
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout=10s", "-s", script, *sent]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    _, correct, _, answers, _, microseconds = printed.splitlines()[-1].split()
    if correct != answers:
        print(f"{base}: only {correct} of {answers} answers were correct", file=sys.stderr)
    return int(correct) / int(microseconds) * 1e6


if __name__ == "__main__":
    Path("rate").write_text(str(rate(os.environ["STRIPE_BASE_URL"], os.environ["STRIPE_API_KEY"], sys.argv[1])))
