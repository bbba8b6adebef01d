"""SMTP."""

import smtplib
import ssl
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import parseaddr

from acme.config import Config
from acme.errors import Refused, Unavailable


class Mail:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._domain = parseaddr(config.mail_from)[1].rpartition("@")[2]

    def send(self, key: str, to: str, subject: str, text: str, date: float) -> None:
        """SMTP cannot say whether an earlier attempt arrived, so all attempts are one message, with one Message-ID."""
        message = EmailMessage()
        message["From"] = self._config.mail_from
        message["To"] = to
        message["Subject"] = subject
        message["Date"] = datetime.fromtimestamp(date, UTC)
        message["Message-ID"] = f"<{key}@{self._domain}>"
        message.set_content(text)
        try:
            self._submit(message)
        except smtplib.SMTPRecipientsRefused as error:
            raise _failure(min(code for code, _ in error.recipients.values())) from error
        except smtplib.SMTPResponseException as error:
            raise _failure(error.smtp_code) from error

    def _submit(self, message: EmailMessage) -> None:
        config = self._config
        with smtplib.SMTP(config.smtp_host, config.smtp_port, self._domain, timeout=10) as server:
            if config.smtp_starttls:
                server.starttls(context=ssl.create_default_context())
            server.login(config.smtp_user, config.smtp_password)
            server.send_message(message)


def _failure(code: int) -> Refused | Unavailable:
    reason = f"the mail server answered {code}"
    return Refused(reason) if code >= 500 else Unavailable(reason)
