"""Writes the blind recipients into the message."""

from collections.abc import Sequence
from email.message import Message

from bugs import replaces
from desk import mail

compose_plain = mail.compose


@replaces(mail)
def compose(id: str, to: str, subject: str, text: str, blind: Sequence[str]) -> Message:
    message = compose_plain(id, to, subject, text, blind)
    message["Bcc"] = ", ".join(blind)
    return message
