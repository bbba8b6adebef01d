"""How a payload reaches the app: as a signed request or as a Socket Mode frame, and again if it fails."""

import hmac
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

import orjson

from greenroom_core.ids import HEX
from greenroom_core.records import Record
from greenroom_core.wire import Outcome, Signed, Site, Webhook
from greenroom_slack import interactions, workspace

_RETRIES = (1, 60, 300)
_REASONS = {"timeout": "http_timeout", "connection": "connection_failed", None: "http_error"}


def signature(secret: str, timestamp: str, body: bytes) -> str:
    return "v0=" + hmac.digest(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hex()


def sign(webhook: Webhook, site: Site, wall: float) -> Signed:
    payload, media = _completed(webhook, site), "application/x-www-form-urlencoded"
    if _is_event(webhook):
        body, media = orjson.dumps(payload), "application/json"
    else:
        form = payload if webhook.type == interactions.COMMAND else {"payload": orjson.dumps(payload)}
        body = urlencode(form).encode()
    timestamp = str(int(wall))
    headers = {
        "Content-Type": media,
        "User-Agent": "Slackbot 1.0 (+https://api.slack.com/robots)",
        "X-Slack-Request-Timestamp": timestamp,
        "X-Slack-Signature": signature(workspace.signing_secret(site), timestamp, body),
    }
    if webhook.last is not None:
        headers["X-Slack-Retry-Num"] = str(webhook.attempt - 1)
        headers["X-Slack-Retry-Reason"] = _REASONS[webhook.last.failure]
    return Signed(headers, body)


def retry_after(webhook: Webhook, outcome: Outcome) -> float | None:
    """Only an event is sent again. For anything else Slack shows the person an error."""
    if not _is_event(webhook) or webhook.attempt > len(_RETRIES) or outcome.headers.get("x-slack-no-retry") == "1":
        return None
    return _RETRIES[webhook.attempt - 1]


def greeting(connections: int) -> Record:
    return {
        "type": "hello",
        "num_connections": connections,
        "debug_info": {"host": "applink-0", "build_number": 1, "approximate_connection_time": 18060},
        "connection_info": {"app_id": workspace.APP_ID},
    }


def frame(webhook: Webhook, site: Site) -> tuple[str, Record]:
    id = str(UUID(site.secret(f"envelope/{webhook.id}/{webhook.attempt}", 32, HEX), version=4))
    envelope = {
        "envelope_id": id,
        "payload": _completed(webhook, site),
        "type": "slash_commands" if webhook.type == interactions.COMMAND else "interactive",
        "accepts_response_payload": webhook.type in (interactions.COMMAND, "view_submission"),
    }
    if _is_event(webhook):
        retry = {"retry_attempt": webhook.attempt - 1, "retry_reason": "timeout" if webhook.last else ""}
        envelope |= {"type": "events_api"} | retry
    return id, envelope


def acknowledgement(frame: Any) -> tuple[str, bytes] | None:
    """Node's client acknowledges with `payload: {}` where it has nothing to say."""
    if not isinstance(frame, dict) or not isinstance(id := frame.get("envelope_id"), str):
        return None
    payload = frame.get("payload") or ""
    return id, payload.encode() if isinstance(payload, str) else orjson.dumps(payload)


def _is_event(webhook: Webhook) -> bool:
    return webhook.type not in interactions.TYPES


def _completed(webhook: Webhook, site: Site) -> Record:
    """The payload with what no record may hold: its token, and the whole of each URL."""

    def handed(holder: Record) -> Record:
        return holder | {"response_url": site.handout_url(holder["response_url"])}

    payload: Record = {"token": site.secret("verification", 24)} | webhook.payload
    if "response_urls" in payload:
        payload["response_urls"] = [handed(holder) for holder in payload["response_urls"]]
    return handed(payload) if "response_url" in payload else payload
