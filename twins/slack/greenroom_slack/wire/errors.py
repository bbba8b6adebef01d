"""Slack's errors: mostly a 200 that says `ok: false`."""

from collections.abc import Sequence
from typing import Any

from greenroom_core.errors import Invalid
from greenroom_core.records import Kind
from greenroom_core.wire import Response, Trouble

JSON = {"Content-Type": "application/json; charset=utf-8"}
PLAIN = {"Content-Type": "text/plain; charset=utf-8"}


class SlackError(Invalid):
    """`code` and `extra` are what the app gets. `why` is for the person who wrote a seed or a step."""

    def __init__(
        self,
        code: str,
        why: str = "",
        *,
        field: tuple[str | int, ...] = (),
        missing: tuple[Kind, str] | None = None,
        extra: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(f"{why} ({code})." if why else f"Slack refuses this ({code}).", field=field, missing=missing)
        self.code = code
        self.extra = extra or {}


def explained(code: str, problems: Sequence[str], field: tuple[str | int, ...] = ()) -> SlackError:
    """An error with a line for each problem."""
    extra: dict[str, Any] = {"response_metadata": {"messages": [f"[ERROR] {line}" for line in problems]}}
    if code != "invalid_arguments":
        extra["errors"] = list(problems)
    return SlackError(code, "; ".join(problems), field=field, extra=extra)


def refusal(code: str, extra: dict[str, Any] | None = None) -> Response:
    return Response(200, {"ok": False, "error": code} | (extra or {}), JSON, refused=code)


_TROUBLES = {
    "rate_limit": (429, "ratelimited"),
    "server_error": (500, "internal_error"),
    "unsupported": (501, "greenroom_unsupported"),
    "too_large": (413, "request_too_large"),
}


def api_trouble(trouble: Trouble, *, had_token: bool) -> Response:
    if trouble.kind == "auth_error":
        return refusal("invalid_auth" if had_token else "not_authed")
    if trouble.kind == "refuse":
        return refusal(trouble.detail or "restricted_action")
    status, code = _TROUBLES[trouble.kind]
    body: dict[str, Any] = {"ok": False, "error": code}
    if trouble.kind in ("unsupported", "too_large"):
        body["response_metadata"] = {"messages": [f"[ERROR] {trouble.detail}"]}
    return Response(status, body, JSON | {"Retry-After": "1"} if status == 429 else JSON, refused=code)


_HOOK_STATUSES = {
    "invalid_token": 403,
    "action_prohibited": 403,
    "no_service": 404,
    "used_url": 404,
    "expired_url": 404,
    "channel_not_found": 404,
    "message_not_found": 404,
    "file_not_found": 404,
    "channel_is_archived": 410,
}


def hook_refusal(code: str) -> Response:
    """A URL that Slack hands out fails with a real status and the bare code."""
    return Response(_HOOK_STATUSES.get(code, 400), code.encode(), PLAIN, refused=code)


def hook_trouble(trouble: Trouble) -> Response:
    if trouble.kind == "auth_error":
        return hook_refusal("invalid_token")
    if trouble.kind == "refuse":
        return hook_refusal(trouble.detail or "action_prohibited")
    if trouble.kind == "rate_limit":
        return Response(429, b"rate_limited", PLAIN | {"Retry-After": "1"}, refused="rate_limited")
    status, code = _TROUBLES[trouble.kind]
    return Response(status, (trouble.detail or code).encode(), PLAIN, refused=code)
