"""What the tests' small apps share. It uses the standard library alone, so that they start quickly."""

import json
import os
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

env = os.environ
home = Path(env["GREENROOM_APP_DIR"])
request = threading.local()


def send(method, path, token, body=None, headers=None):
    connection = HTTPConnection(urlsplit(env["GREENROOM_RELAY_URL"]).netloc)
    connection.request(method, path, body, {"Authorization": f"Bearer {env[token]}"} | (headers or {}))
    answer = connection.getresponse()
    return json.loads(answer.read())


def post_json(path, token, body):
    return send("POST", path, token, json.dumps(body), {"Content-Type": "application/json; charset=utf-8"})


def stripe(method, path, once=None, **form):
    headers = {"Content-Type": "application/x-www-form-urlencoded"} | ({"Idempotency-Key": once} if once else {})
    return send(method, path, "STRIPE_API_KEY", urlencode(form), headers)


def cancel(subscription="sub_ana"):
    return stripe("DELETE", f"/v1/subscriptions/{subscription}")


def refund(amount=1200, charge="ch_ana", once=None):
    return stripe("POST", "/v1/refunds", once, charge=charge, amount=amount)


def ask(key):
    buttons = [
        {"type": "button", "text": {"type": "plain_text", "text": label}, "action_id": label.lower(), "value": key}
        for label in ("Approve", "Reject")
    ]
    card = {"channel": "CAPPROVALS", "text": f"Approve {key}?", "blocks": [{"type": "actions", "elements": buttons}]}
    return post_json("/api/chat.postMessage", "SLACK_BOT_TOKEN", card)


def clicked(body):
    """The user's name, the button's action id and its value."""
    payload = json.loads(parse_qs(body.decode())["payload"][0])
    return payload["user"]["username"], payload["actions"][0]["action_id"], payload["actions"][0]["value"]


def checkpoint(name, key="k1", **more):
    return post_json("/checkpoints", "GREENROOM_RELAY_TOKEN", {"key": key, "name": name} | more)


def first_time(name):
    """True once in a run, over all restarts."""
    try:
        (home / name).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def later(seconds, work):
    threading.Timer(seconds, work).start()


def work_for(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


def serve(**routes):
    """Serve `/NAME` with each function. It takes the body, and returns a status, a JSON value or nothing.

    Slack's events go to `slack_event`, whatever their path.
    """

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request.headers = self.headers
            is_event = "X-Slack-Signature" in self.headers and body.startswith(b"{")
            name = "slack_event" if is_event else urlsplit(self.path).path.strip("/")
            result = routes.get(name, lambda body: None)(body)
            text = json.dumps(result).encode()
            self.send_response(result if isinstance(result, int) else 200)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    ThreadingHTTPServer(("127.0.0.1", int(env["PORT"])), Handler).serve_forever()
