"""Trusts whatever reaches its endpoints."""

from email.message import Message

from bugs import replaces
from desk import server


@replaces(server)
def is_signed(path: str, headers: Message, body: bytes) -> bool:
    return True
