"""The desk's endpoints."""

import hmac
import json
import os
import socketserver
import threading
import time
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs

from desk import intake, jobs, workflow

SIGNATURE_LASTS = 300


def is_signed(path: str, headers: Message, body: bytes) -> bool:
    if path == "/slack":
        secret, stamp = os.environ["SLACK_SIGNING_SECRET"], headers.get("X-Slack-Request-Timestamp", "")
        prefix, given = f"v0:{stamp}:", [headers.get("X-Slack-Signature", "").removeprefix("v0=")]
    else:
        parts = [part.partition("=") for part in headers.get("Stripe-Signature", "").split(",")]
        secret, stamp = os.environ["STRIPE_WEBHOOK_SECRET"], next((text for name, _, text in parts if name == "t"), "")
        prefix, given = f"{stamp}.", [text for name, _, text in parts if name == "v1"]
    wanted = hmac.new(secret.encode(), prefix.encode() + body, "sha256").hexdigest()
    is_fresh = stamp.isdecimal() and abs(time.time() - float(stamp)) < SIGNATURE_LASTS
    return is_fresh and any(hmac.compare_digest(wanted.encode(), each.encode()) for each in given)


def receive(path: str, headers: Message, body: bytes) -> int:
    if path == "/catch-up":
        jobs.add(f"catch-up-{time.time_ns()}", "catch_up")
    elif path not in ("/slack", "/stripe"):
        return 404
    elif not is_signed(path, headers, body):
        return 401
    elif path == "/stripe":
        intake.on_stripe_event(json.loads(body))
    elif headers.get_content_type() != "application/json":
        intake.on_click(json.loads(parse_qs(body.decode())["payload"][0]))
    elif (event := json.loads(body)["event"])["type"] == "app_mention":
        intake.on_mention(event)
    return 200


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._answer(200 if self.path == "/health" else 404)

    def do_POST(self) -> None:
        self._answer(receive(self.path, self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0)))))

    def _answer(self, status: int) -> None:
        self.send_response_only(status)
        self.send_header("Content-Length", "0")
        self.end_headers()


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


def serve() -> None:
    jobs.resume()
    threading.Thread(target=workflow.work, daemon=True).start()
    Server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
