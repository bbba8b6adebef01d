"""`greenroom serve` as a real process, and clients for its listeners."""

import json
import os
import queue
import signal
import smtplib
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode, urlsplit

from tests.cli.support import GREENROOM, environment

TIMEOUT = 90
FREE_PORTS = ("--port", "0", "--relay-port", "0", "--smtp-port", "0")
NO_BODY = object()
SEED = {
    "stripe": {
        "customers": [{"id": "cus_ana", "email": "ana@example.com"}],
        "charges": [{"id": "ch_ana", "customer": "cus_ana", "amount": 4800, "currency": "usd"}],
    },
    "slack": {"users": [{"id": "UMARIA", "name": "maria"}], "channels": [{"id": "CAPPROVALS", "name": "approvals"}]},
}


@dataclass
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def message(self):
        return self.json["error"]["message"]


def send(origin, method, path, body=None, headers=None):
    connection = HTTPConnection(urlsplit(origin).netloc, timeout=TIMEOUT)
    try:
        connection.request(method, path, body, headers or {})
        answer = connection.getresponse()
        return Answer(answer.status, answer.headers, answer.read())
    finally:
        connection.close()


def eventually(find):
    """For what another process brings about by itself, and announces to nobody."""
    deadline = time.monotonic() + TIMEOUT
    while not (found := find()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
    return found


class Service:
    """Started with free ports, unless `flags` give others."""

    def __init__(self, home, *flags, database_url=None, command=GREENROOM, **env):
        self.home = home
        self.environment = environment(GREENROOM_HOME=str(home), GREENROOM_DATABASE_URL=database_url or "", **env)
        # The tests start the service often, and much of a start would go to compiling it.
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        arguments = [*command, "serve", "--json", *FREE_PORTS, *map(str, flags)]
        self.process = subprocess.Popen(arguments, env=self.environment, stdout=subprocess.PIPE, stderr=self._log)
        with self.process.stdout as out:
            line = out.readline()
        assert line, self.log
        ready = json.loads(line)
        self.url, self.token = ready["url"], ready["token"]
        self.default = World(self, ready["run"], ready["env"])

    @property
    def log(self):
        return os.pread(self._log.fileno(), os.fstat(self._log.fileno()).st_size, 0).decode(errors="replace")

    def api(self, method, path, body=NO_BODY, headers=None):
        sent = None if body is NO_BODY else body if isinstance(body, bytes) else json.dumps(body)
        return send(self.url, method, path, sent, {"Authorization": f"Bearer {self.token}"} | (headers or {}))

    def open(self, **fields):
        answer = self.api("POST", "/api/runs", {"seed": SEED} | fields)
        assert answer.status == 201, answer.body
        return World(self, answer.json["id"], answer.json["env"])

    def rows(self, path, **query):
        """Every page of a list."""
        rows, query = [], {"limit": 1000} | query
        while True:
            answer = self.api("GET", f"{path}?{urlencode(query)}")
            assert answer.status == 200, answer.body
            rows += answer.json["data"]
            if answer.json["next"] is None:
                return rows
            query["after"] = answer.json["next"]

    def command(self, *arguments, **env):
        """Another `greenroom` command, in the service's home."""
        env = self.environment | env
        return subprocess.run([*GREENROOM, *map(str, arguments)], env=env, capture_output=True, text=True)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(TIMEOUT)

    def kill(self):
        return self.stop(signal.SIGKILL)


@dataclass
class World:
    service: Service
    id: str
    env: dict

    @property
    def relay(self):
        return self.env["GREENROOM_RELAY_URL"]

    def on(self, service):
        """This world, as a later service holds it."""
        return World(service, self.id, self.env)

    def api(self, method, path="", body=NO_BODY):
        return self.service.api(method, f"/api/runs/{self.id}{path}", body)

    def play(self, *steps):
        answer = self.api("POST", "/steps", steps)
        assert answer.status == 200 and answer.json["ok"], answer.body
        return answer.json["steps"]

    def finish(self, *checks):
        answer = self.api("POST", "/finish", {"checks": checks})
        assert answer.status == 200, answer.body
        return answer.json

    def trace(self, **query):
        return self.service.rows(f"/api/runs/{self.id}/trace", **query)

    def call(self, credential, method, path, body=NO_BODY, headers=None):
        """`credential` is the name of a variable, or else the token itself."""
        own = {"Authorization": f"Bearer {self.env.get(credential, credential)}", "Content-Type": "application/json"}
        sent = None if body is NO_BODY else body if isinstance(body, str) else json.dumps(body)
        return send(self.relay, method, path, sent, own | (headers or {}))

    def stripe(self, method, path, once=None, credential="STRIPE_API_KEY", **form):
        headers = {"Content-Type": "application/x-www-form-urlencoded"} | ({"Idempotency-Key": once} if once else {})
        return self.call(credential, method, path, urlencode(form), headers)

    def checkpoint(self, name, key="k1", **more):
        return self.call("GREENROOM_RELAY_TOKEN", "POST", "/checkpoints", {"key": key, "name": name} | more)

    @contextmanager
    def smtp(self):
        with smtplib.SMTP(self.env["SMTP_HOST"], int(self.env["SMTP_PORT"]), "localhost", timeout=TIMEOUT) as client:
            yield client

    def mail(self, subject, login=None):
        """`login` is False for none."""
        with self.smtp() as client:
            if login is not False:
                client.login(*(login or (self.env["SMTP_USER"], self.env["SMTP_PASSWORD"])))
            client.sendmail("app@example.com", ["ana@example.com"], f"Subject: {subject}\r\n\r\nHello")


class App:
    """A loopback server that stands for the app. A route takes the body, and returns a status or (status, headers)."""

    def __init__(self, port=0):
        self.routes = {}
        self.received = queue.Queue()
        app = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                app.received.put((self.path, body))
                result = app.routes.get(self.path, lambda body: 200)(body) or 200
                status, headers = result if isinstance(result, tuple) else (result, {})
                self.send_response(status)
                for name, value in (headers | {"Content-Length": "0"}).items():
                    self.send_header(name, value)
                self.end_headers()

            do_GET = do_POST = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self._server.handle_error = lambda *_: None  # a killed service breaks off its deliveries
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def take(self):
        return self.received.get(timeout=TIMEOUT)

    def close(self):
        self._server.shutdown()
        self._server.server_close()
