"""The service's endpoints. Each checks who is calling, stores an event and answers. The worker does the rest."""

import base64
import hmac
import json
import re
from typing import Any
from urllib.parse import parse_qs

from slack_sdk.signature import SignatureVerifier

from acme.config import Config
from acme.server import Answer, HttpError, Request
from acme.store import Conflict, Event, Store

_KEY = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")
_EMAIL = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){1,5}")


class Routes:
    def __init__(self, config: Config, store: Store) -> None:
        self._config = config
        self._store = store

    def __call__(self, request: Request) -> Answer:
        match request.method, request.path:
            case "GET", "/health":
                return 200, {}
            case "POST", "/cancellations":
                return self._start(request)
            case "POST", "/hooks/slack":
                return self._slack(request)
            case "POST", "/hooks/zendesk":
                return self._zendesk(request)
        raise HttpError(404, "no such route")

    def _start(self, request: Request) -> Answer:
        """Support's tools call this, for a customer's ticket or for a customer on the phone."""
        if not _same(request.headers.get("Authorization", ""), f"Bearer {self._config.api_token}"):
            raise HttpError(401, "send Acme's API token")
        key, wanted = _read_start(request.body)
        try:
            new = self._store.open_case(key, wanted)
        except Conflict as conflict:
            raise HttpError(409, str(conflict)) from conflict
        return 202, {"key": key, "duplicate": not new}

    def _slack(self, request: Request) -> Answer:
        try:
            signed = SignatureVerifier(self._config.slack_signing_secret).is_valid_request(
                request.body, dict(request.headers)
            )
        except (ValueError, TypeError):
            signed = False
        if not signed:
            raise HttpError(401, "bad signature")
        payload = json.loads(parse_qs(request.body.decode()).get("payload", ["{}"])[0])
        if payload.get("type") == "block_actions":
            action = payload["actions"][0]
            key = action.get("value", "")
            if action["action_id"] in ("approve", "reject") and self._store.case(key):
                click = {
                    "user": payload["user"]["id"],
                    "name": payload["user"].get("username") or payload["user"]["id"],
                    "button": action["action_id"],
                    "card": payload["container"]["message_ts"],
                    "at": action["action_ts"],
                }
                self._store.add_event(Event(" ".join(["click", key, *click.values()]), key, "click", click))
        return 200, {}

    def _zendesk(self, request: Request) -> Answer:
        """The event is only a hint to read the ticket, so one that is late, repeated or out of order does no harm."""
        signed = request.headers.get("X-Zendesk-Webhook-Signature-Timestamp", "").encode() + request.body
        signature = base64.b64encode(hmac.digest(self._config.zendesk_webhook_secret.encode(), signed, "sha256"))
        if not _same(request.headers.get("X-Zendesk-Webhook-Signature", ""), signature.decode()):
            raise HttpError(401, "bad signature")
        event = json.loads(request.body)
        if event.get("type") == "zen:event-type:ticket.comment_added":
            comment = event["event"]["comment"]
            key = self._store.key_of_ticket(int(event["detail"]["id"]))
            if key and not comment["author"]["is_staff"]:
                self._store.add_event(Event(f"comment {comment['id']}", key, "comment", {}))
        return 200, {}


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def _read_start(body: bytes) -> tuple[str, dict[str, Any]]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise HttpError(400, "send a JSON object")
    key = fields.pop("key", None)
    if not isinstance(key, str) or not _KEY.fullmatch(key):
        raise HttpError(400, "key must be 1 to 40 lower-case letters, digits and hyphens")
    match list(fields.items()):
        case [("ticket", ticket)] if type(ticket) is int and 0 < ticket < 2**63:
            return key, fields
        case [("email", str(email))] if _EMAIL.fullmatch(email):
            return key, fields
    raise HttpError(400, "beside the key, send either ticket (a number) or email (the caller's address)")
