"""Slack."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from acme.config import Config
from acme.errors import Unavailable, http_failure

_PASSING_ERRORS = ("fatal_error", "internal_error", "request_timeout", "service_unavailable")
_CLOCK_ERROR = 300


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        answer = error.response
        code = answer.data.get("error") if isinstance(answer.data, dict) else None
        if code in _PASSING_ERRORS:
            raise Unavailable(f"Slack answered {code}") from error
        wait = next((value for name, value in answer.headers.items() if name.lower() == "retry-after"), None)
        raise http_failure("Slack", answer.status_code, code, wait) from error


class Chat:
    """Posting takes no idempotency key, so each message carries its case and step, by which `find` knows it."""

    def __init__(self, config: Config) -> None:
        # The SDK's own retry would post a second message when a reply is lost.
        self._client = WebClient(config.slack_token, f"{config.slack_url}/api/", timeout=10, retry_handlers=[])

    @_translated()
    def post(self, channel: str, key: str, step: str, text: str, *, buttons: bool = False) -> str:
        blocks = [_section(text), _buttons(key)] if buttons else None
        answer = self._client.chat_postMessage(
            channel=channel, text=_escaped(text), blocks=blocks, metadata=_label(key, step)
        )
        return str(answer["ts"])

    @_translated()
    def find(self, channel: str, key: str, step: str, since: float) -> str | None:
        pages = self._client.conversations_history(
            channel=channel, oldest=str(int(since) - _CLOCK_ERROR), include_all_metadata=True
        )
        label = _label(key, step)
        return next((sent["ts"] for page in pages for sent in page["messages"] if sent.get("metadata") == label), None)

    @_translated()
    def rewrite(self, channel: str, ts: str, text: str) -> None:
        """Also takes a card's buttons away."""
        self._client.chat_update(channel=channel, ts=ts, text=_escaped(text), blocks=[_section(text)])


def _escaped(text: str) -> str:
    """A customer's name must not become a mention or a link."""
    return html.escape(text, quote=False)


def _label(key: str, step: str) -> dict[str, Any]:
    return {"event_type": "acme_cancellation", "event_payload": {"case": key, "step": step}}


def _plain(text: str) -> dict[str, str]:
    return {"type": "plain_text", "text": text}


def _section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": _plain(text)}


def _buttons(key: str) -> dict[str, Any]:
    approve = {"type": "button", "action_id": "approve", "text": _plain("Approve"), "style": "primary", "value": key}
    reject = {"type": "button", "action_id": "reject", "text": _plain("Reject"), "style": "danger", "value": key}
    return {"type": "actions", "elements": [approve, reject]}
