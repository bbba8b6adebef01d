"""The `app.py` of the manual's examples. Once Maria approves, it cancels and refunds, or only refunds $12.

With FORGETFUL, its refund has no idempotency key.
"""

import json
import os
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlencode

env = os.environ
FILE = Path(env.get("GREENROOM_APP_DIR", "."), "cases.json")
cases = json.loads(FILE.read_text()) if FILE.exists() else {}


def call(url, token, line, body=None, **headers):
    connection = HTTPConnection(env[url].removeprefix("http://"))
    connection.request(*line.split(), body, {"Authorization": f"Bearer {env[token]}"} | headers)
    return json.load(connection.getresponse())


def stripe(line, key=None, **form):
    headers = {"Content-Type": "application/x-www-form-urlencoded"} | ({"Idempotency-Key": key} if key else {})
    return call("STRIPE_BASE_URL", "STRIPE_API_KEY", line, urlencode(form), **headers)


def report(key, name):
    call("GREENROOM_RELAY_URL", "GREENROOM_RELAY_TOKEN", "POST /checkpoints", json.dumps({"key": key, "name": name}))


def remember(key, **state):
    cases[key] = cases.get(key, {}) | state
    FILE.with_suffix(".new").write_text(json.dumps(cases))
    FILE.with_suffix(".new").replace(FILE)


def ask(key, path):
    remember(key, cancel=path == "/cancellations", state="parked")
    button = {"type": "button", "text": {"type": "plain_text", "text": "Approve"}, "action_id": "yes", "value": key}
    card = {"channel": "CAPPROVALS", "text": key, "blocks": [{"type": "actions", "elements": [button]}]}
    json_type = {"Content-Type": "application/json"}
    call("SLACK_BASE_URL", "SLACK_BOT_TOKEN", "POST /api/chat.postMessage", json.dumps(card), **json_type)
    report(key, "parked")


def settle():
    for key in [key for key, case in cases.items() if case["state"] == "approved"]:
        if cases[key]["cancel"]:
            stripe("DELETE /v1/subscriptions/sub_ana")
        charge = stripe("GET /v1/charges?customer=cus_ana")["data"][0]["id"]
        amount = 4800 if cases[key]["cancel"] else 1200
        stripe("POST /v1/refunds", None if "FORGETFUL" in env else key, charge=charge, amount=amount)
        report(key, "done")
        remember(key, state="done")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path != "/slack/events":
            if (key := json.loads(body)["key"]) not in cases:
                ask(key, self.path)
            return self.answer(202)
        for payload in parse_qs(body).get("payload", ()):
            remember(json.loads(payload)["actions"][0]["value"], state="approved")
        self.answer(200)
        return settle()

    def answer(self, status):
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


settle()
with HTTPServer(("127.0.0.1", int(env["PORT"])), Handler) as server:
    print("The shop listens on", server.server_port, flush=True)
    server.serve_forever()
