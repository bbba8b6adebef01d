"""Zendesk."""

import base64
import json
import os

from desk import wire
from desk.wire import Json


def call(method: str, path: str, body: Json | None = None) -> Json:
    login = base64.b64encode(f"{os.environ['ZENDESK_EMAIL']}/token:{os.environ['ZENDESK_API_KEY']}".encode())
    headers = {"Authorization": f"Basic {login.decode()}", "Content-Type": "application/json"}
    url = f"{os.environ['ZENDESK_BASE_URL']}/api/v2/{path}"
    return wire.call(method, url, headers, json.dumps(body) if body else None)


def requester(ticket: str) -> Json:
    found = wire.retrying(lambda: call("GET", f"tickets/{ticket}?include=users"))
    users: dict[int, Json] = {user["id"]: user for user in found["users"]}
    return users[found["ticket"]["requester_id"]]


def update(ticket: str, **fields: object) -> None:
    call("PUT", f"tickets/{ticket}", {"ticket": fields})


def add_note(ticket: str, text: str) -> None:
    update(ticket, comment={"body": text, "public": False})


def has_note(ticket: str, text: str) -> bool:
    """Among the newest hundred."""
    found = wire.retrying(lambda: call("GET", f"tickets/{ticket}/comments?sort_order=desc"))
    return any(comment["body"] == text for comment in found["comments"])


def solve(ticket: str) -> None:
    wire.retrying(lambda: update(ticket, status="solved"))
