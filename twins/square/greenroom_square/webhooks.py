"""How Square signs a delivery, and when it tries again."""

import base64
import hmac

import orjson

from greenroom_core.clock import to_iso
from greenroom_core.wire import Signed, Webhook
from greenroom_square.wire.dispatch import API_VERSION

RETRY_MINUTES = (1, 2, 4, 8, 16, 32, 60, 120, 240, 480, 480)


def signature(key: str, url: str, body: bytes) -> str:
    return base64.b64encode(hmac.digest(key.encode(), url.encode() + body, "sha256")).decode()


def sign(webhook: Webhook, key: str, url: str) -> Signed:
    body = orjson.dumps(webhook.payload)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Square Connect v2",
        "Square-Version": API_VERSION,
        "square-environment": "Sandbox",
        "square-initial-delivery-timestamp": to_iso(webhook.created, "milliseconds"),
        "x-square-hmacsha256-signature": signature(key, url, body),
    }
    if webhook.attempt > 1:
        failure = webhook.last.failure if webhook.last else None
        headers["square-retry-number"] = str(webhook.attempt - 1)
        headers["square-retry-reason"] = {None: "http_error", "timeout": "http_timeout"}.get(failure, "other_error")
    return Signed(headers, body)


def retry_after(attempt: int) -> float | None:
    return RETRY_MINUTES[attempt - 1] * 60 if attempt <= len(RETRY_MINUTES) else None
