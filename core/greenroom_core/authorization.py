"""Reading a request's `Authorization` header."""

import base64

from greenroom_core.wire import Request


def bearer_token(request: Request) -> str | None:
    return _credentials(request, "bearer") or None


def basic_login(request: Request) -> tuple[str, str]:
    """The user name and the password. Both are empty where the request has none that can be read."""
    try:
        name, _, password = base64.b64decode(_credentials(request, "basic")).decode().partition(":")
    except ValueError:
        return "", ""
    return name, password


def _credentials(request: Request, scheme: str) -> str:
    named, _, credentials = request.headers.get("authorization", "").strip().partition(" ")
    return credentials.strip() if named.lower() == scheme else ""
