"""Mail. A resend has the same Message-ID, so that the reader's mailbox shows it once."""

import os
import smtplib
from collections.abc import Sequence
from email.message import Message

from desk import wire

SENDER = "desk@example.com"


def compose(id: str, to: str, subject: str, text: str, blind: Sequence[str]) -> Message:
    """The `blind` recipients go on the envelope alone."""
    message = Message()
    message["From"], message["To"], message["Subject"] = SENDER, to, subject
    message["Message-ID"] = f"<{id}@desk.example.com>"
    message.set_payload(text, "utf-8")
    return message


def send(id: str, to: str, subject: str, text: str, blind: Sequence[str] = ()) -> None:
    content = compose(id, to, subject, text, blind).as_string()

    def attempt() -> None:
        try:
            with smtplib.SMTP(os.environ["SMTP_HOST"], int(os.environ["SMTP_PORT"]), "localhost", 60) as server:
                server.sendmail(SENDER, [to, *blind], content)
        except OSError as error:
            is_final = isinstance(error, smtplib.SMTPResponseException) and error.smtp_code >= 500
            raise (wire.Refused if is_final else wire.Unsure)(f"The mail to {to} failed: {error}") from error

    wire.retrying(attempt)
