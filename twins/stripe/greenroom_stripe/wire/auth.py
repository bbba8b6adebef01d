"""API keys."""

import base64
import re

from greenroom_core.wire import Request

# `sk_live_` or `rk_live_`. Within a word (`task_live_demo`, or after JSON's `\n`) it must have a real key's length.
LIVE_KEY = r"[sr]k_live_(?:(?<![A-Za-z].k_live_)[A-Za-z0-9]+|[A-Za-z0-9]{24,})"


def presented(request: Request) -> str | None:
    """A Bearer token, or the user name of Basic."""
    scheme, _, token = request.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(token).decode().partition(":")[0] or None
        except ValueError:
            return None
    return (token.strip() or None) if scheme.lower() == "bearer" else None


def masked(key: str) -> str:
    """A key as an error may print it. Only a test key keeps its last characters: anything else may be real."""
    if re.fullmatch(r"[srp]k_test_\w{1,11}", key, re.ASCII):  # Too short to be anyone's key.
        return key
    if match := re.fullmatch(r"([srp]k_test_)(\w{8,})(\w{4})", key, re.ASCII):
        return f"{match[1]}{'*' * len(match[2])}{match[3]}"
    prefix = re.match(r"[srp]k_(test|live)_", key)
    return f"{prefix[0] if prefix else ''}{'*' * 12}"
