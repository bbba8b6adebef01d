"""The agent's HTTP side: requests from customers, and clicks from Slack."""

import importlib
import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote

from slack_sdk.signature import SignatureVerifier

from refund_agent.cases import Cases
from refund_agent.model import ScriptedModel

APPROVERS = os.environ["APPROVERS"].split(",")

graph = importlib.import_module(f"refund_agent.{os.environ.get('GRAPH', 'graph')}")
cases = Cases(graph.build(ScriptedModel()), os.environ["CHECKPOINTS"])
slack = SignatureVerifier(os.environ["SLACK_SIGNING_SECRET"])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        found = {} if self.path == "/health" else cases.view(unquote(self.path.removeprefix("/cases/")))
        self._answer(404 if found is None else 200, found)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/cases":
            request = json.loads(body)
            cases.open(request["key"], request["message"])
            self._answer(200, cases.view(request["key"]))
        elif self.path == "/slack" and slack.is_valid_request(body, dict(self.headers)):
            for payload in map(json.loads, parse_qs(body.decode()).get("payload", ())):
                if payload["type"] == "block_actions" and payload["user"]["id"] in APPROVERS:
                    click = payload["actions"][0]
                    cases.decide(click["value"], click["block_id"], click["action_id"])
            self._answer(200, {})
        else:
            self._answer(401 if self.path == "/slack" else 404, None)

    def _answer(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


cases.recover()
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
