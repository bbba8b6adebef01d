"""The SMTP listener, which hands each message to a world's mailbox."""

import asyncio
import logging
import ssl
from typing import Any

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

from greenroom_core.wire import Mail, is_minted
from greenroom_relay.directory import Directory
from greenroom_relay.mail import accept_mail
from greenroom_relay.tenant import Closed, Tenant, Unavailable

MAX_MESSAGE = 16 * 1024 * 1024
MAX_RECIPIENTS = 1000
_TRY_AGAIN = "451 4.3.0 The message cannot be stored just now. Try again later"

# aiosmtpd logs whole sessions, logins included, and warns of its own deprecations at each one.
logging.getLogger("mail.log").disabled = True


class _Session(SMTP):
    # Common servers take long lines, and smtplib sends bytes with bare line feeds as one line.
    line_length_limit = MAX_MESSAGE


class SmtpListener:
    def __init__(self, directory: Directory, tls: ssl.SSLContext | None = None) -> None:
        self._tls = tls
        self._directory = directory
        self._sessions: set[SMTP] = set()

    def __call__(self) -> SMTP:
        session = _Session(
            self,
            hostname="greenroom.localhost",
            ident="Greenroom",
            data_size_limit=MAX_MESSAGE,
            enable_SMTPUTF8=True,
            tls_context=self._tls,
            auth_require_tls=False,
            authenticator=self._authenticate,
        )
        self._sessions = {known for known in self._sessions if known.transport is not None or known.session is None}
        self._sessions.add(session)
        return session

    def close(self) -> None:
        for session in self._sessions:
            if session.transport is not None:
                session.transport.close()

    async def handle_RCPT(self, _: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]) -> str:
        if len(envelope.rcpt_tos) >= MAX_RECIPIENTS:
            return f"452 4.5.3 A message has at most {MAX_RECIPIENTS} recipients"
        if (tenant := self._tenant(session)) is not None:
            tenant.traffic.pulses += 1
        envelope.rcpt_tos.append(address)
        envelope.rcpt_options.extend(options)
        return "250 OK"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        tenant, directory = self._tenant(session), self._directory
        recipients = tuple(_text(address) for address in envelope.rcpt_tos)
        mail = Mail(_text(envelope.mail_from or ""), recipients, envelope.original_content or b"")
        try:
            if not directory.serving or (tenant is None and directory.shared and session.auth_data is None):
                raise Unavailable
            if tenant is None:
                raise Closed
            with tenant.traffic.call():
                reply = await accept_mail(tenant, mail)
                await tenant.stored()
        except Unavailable:
            return _TRY_AGAIN
        except Closed:
            return "421 4.3.2 This run has ended"
        if reply is None and server.transport is not None:
            server.transport.close()
            raise asyncio.CancelledError  # aiosmtpd's way to end a session with no reply
        return reply or ""

    def _authenticate(self, _: SMTP, session: Session, envelope: Envelope, mechanism: str, given: Any) -> AuthResult:
        if not isinstance(given, LoginPassword):
            return AuthResult(success=False, handled=False)
        login = (given.login.decode(errors="replace"), given.password.decode(errors="replace"))
        if not self._directory.serving:
            return AuthResult(success=False, handled=False, message="454 4.7.0 Try again later")
        if login in self._directory.smtp_logins:
            return AuthResult(success=True, handled=False, auth_data=login)
        return AuthResult(success=self._directory.shared and not is_minted(login[1]), handled=False)

    def _tenant(self, session: Session) -> Tenant | None:
        """Looked up for each message, since a session may outlast its world."""
        login = session.auth_data
        return self._directory.default if login is None else self._directory.smtp_logins.get(login)


def _text(address: str) -> str:
    return address.encode(errors="replace").decode()
