"""HTTP, and nothing about cancellations."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

log = logging.getLogger(__name__)

LARGEST_BODY = 1_000_000


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Message
    body: bytes


Answer = tuple[int, dict[str, Any]]


class HttpError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], answer: Callable[[Request], Answer]) -> None:
        super().__init__(address, _Handler)
        self.answer = answer


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 10

    def do_GET(self) -> None:
        try:
            status, body = self.server.answer(Request(self.command, self.path, self.headers, self._body()))
        except HttpError as error:
            status, body = error.status, {"error": str(error)}
        except Exception:
            log.exception("%s %r failed", self.command, self.path)
            status, body = 503, {"error": "nothing was stored; try again"}
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        if status == 503:
            self.send_header("Retry-After", "1")  # Zendesk resends a webhook only when asked to in this way.
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > LARGEST_BODY:
            raise HttpError(413, f"send a Content-Length of at most {LARGEST_BODY}")
        return self.rfile.read(int(length))

    def log_message(self, format: str, *args: Any) -> None:
        log.debug(format, *args)
