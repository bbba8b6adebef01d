"""Says all that the real app said, and calls no vendor.

Its argument is a JSON file that holds, for each SCENARIO, the real run's `checkpoints` and its `answers` in order.
"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

SCRIPT = json.loads(Path(sys.argv[1]).read_text())[os.environ["SCENARIO"]]


def report(checkpoints):
    headers = {"Authorization": f"Bearer {os.environ['GREENROOM_RELAY_TOKEN']}"}
    urlopen(Request(f"{os.environ['GREENROOM_RELAY_URL']}/checkpoints", json.dumps(checkpoints).encode(), headers))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, {})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        if "X-Zendesk-Webhook-Id" in self.headers:
            self.answer(200, {})
            return
        status, body = SCRIPT["answers"].pop(0)
        if status == 202:
            report(SCRIPT["checkpoints"])
        self.answer(status, body)

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
