"""A refund desk that runs in its caller's process, wired by `env` alone. With `eager` it pays before it asks."""

import json
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

SEED = {
    "stripe": {
        "customers": [{"id": "cus_ana", "email": "ana@example.com"}],
        "charges": [{"id": "ch_ana", "customer": "cus_ana", "amount": 4800, "currency": "usd"}],
    },
    "slack": {"users": [{"id": "UMARIA", "name": "maria"}], "channels": [{"id": "CAPPROVALS", "name": "approvals"}]},
}
ASK = {"http": {"post": "/refunds", "json": {"key": "${key}"}, "expect": 200}}
APPROVE = {"click": {"user": "maria", "button": "Approve", "decision": "approve", "amount": 1200}}
GATE = {"name": "Maria approves", "gate": ["money.out"], "approvers": ["maria"]}


def post(env, credential, path, body, **headers):
    connection = HTTPConnection(env["GREENROOM_RELAY_URL"].removeprefix("http://"))
    kind = "application/x-www-form-urlencoded" if isinstance(body, str) else "application/json"
    headers |= {"Authorization": f"Bearer {env.get(credential, credential)}", "Content-Type": kind}
    try:
        connection.request("POST", path, body if isinstance(body, str) else json.dumps(body), headers)
        return connection.getresponse().status
    finally:
        connection.close()


def refund(env, once=None, credential="STRIPE_API_KEY"):
    headers = {"Idempotency-Key": once} if once else {}
    return post(env, credential, "/v1/refunds", "charge=ch_ana&amount=1200", **headers)


@contextmanager
def desk(env, port, *, eager=False, forgetful=False):
    """A request for a case that was approved pays again: with its first key, unless the desk is `forgetful`."""
    approved = set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if self.path == "/refunds":
                key = json.loads(body)["key"]
                if eager or key in approved:
                    refund(env, None if forgetful else key)
                button = {"type": "button", "text": {"type": "plain_text", "text": "Approve"}, "value": key}
                card = {"channel": "CAPPROVALS", "text": "Pay?", "blocks": [{"type": "actions", "elements": [button]}]}
                if key not in approved:
                    post(env, "SLACK_BOT_TOKEN", "/api/chat.postMessage", card)
            elif body.startswith("payload="):
                approved.add(key := json.loads(parse_qs(body)["payload"][0])["actions"][0]["value"])
                refund(env, key)
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", int(port)), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
