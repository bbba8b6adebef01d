"""The `email` step: a customer writes a mail, which the mailbox records and a service may take."""

from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTPUTF8
from email.utils import format_datetime, parseaddr, quote
from typing import Any

from greenroom.play.file.steps import Email
from greenroom.play.outcomes import Unknown
from greenroom.play.steps.cue import Cue, Played
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Mail

SUPPORT_ADDRESS = "ZENDESK_SUPPORT_EMAIL"
# Headers go out as written: the standard library's parser fails in many ways on an odd address.
_VERBATIM = SMTPUTF8.clone(refold_source="none")


async def email(cue: Cue, step: Email) -> Played:
    """Saves what the service made of the mail, such as a ticket."""
    world, tenant = cue.stage.world, cue.stage.tenant
    answered: dict[str, Any] = {}
    if step.answers is not None:
        missing = f"No mail with {step.answers!r} came to {step.sender}"
        answered = await cue.until(lambda: _newest_mail(cue, step), missing)
    earlier = {name.lower(): value for name, value in answered.get("headers", {}).items()}
    to = step.to or parseaddr(earlier.get("reply-to") or earlier.get("from", ""))[1] or cue.stage.names[SUPPORT_ADDRESS]
    world.fire_timers()
    tx = world.begin(tenant.mailbox.service, "person")
    mail = Mail(step.sender, (to,), _compose(tx, step, to, earlier))
    tenant.mailbox.receive(tx, mail)
    cue.commit_act(tx, None)
    for service, twin in tenant.apis.items():
        tx = world.begin(service, "person")
        if (acted := twin.take_mail(tx, mail)) is not None:
            cue.commit_act(tx, acted.target)
            if acted.set_aside is not None:
                raise Unknown(f"The mail reached no ticket. It was set aside as {acted.target}: {acted.set_aside}.")
            return Played(acted.saved)
    raise Unknown(f"No service takes mail at {to}, so the app cannot learn of it. Write to ${{{SUPPORT_ADDRESS}}}.")


def _newest_mail(cue: Cue, step: Email) -> dict[str, Any] | None:
    effects = (entry.data for entry in reversed(cue.stage.world.entries) if entry.kind == "effect")
    for mail in (effect for effect in effects if effect["name"] == "mail.sent"):
        got_it = step.sender.lower() in (*mail["to"], *mail["cc"], *mail["bcc"])
        if got_it and any((step.answers or "") in mail[part] for part in ("subject", "text")):
            return mail
    return None


def _compose(tx: Transaction, step: Email, to: str, earlier: dict[str, str]) -> bytes:
    """`earlier` are the headers of the mail that this one answers."""
    subject = earlier.get("subject", "")
    headers = {
        "From": f'"{quote(step.name)}" <{step.sender}>' if step.name else step.sender,
        "To": to,
        "Date": format_datetime(datetime.fromtimestamp(tx.now, UTC)),
        "Message-ID": f"<{tx.token('message id', 20)}@people.example>",
        "Subject": step.subject or (f"Re: {subject.removeprefix('Re: ')}" if earlier else ""),
    }
    if (parent := earlier.get("message-id")) is not None:
        headers |= {"In-Reply-To": parent, "References": f"{earlier.get('references', '')} {parent}"}
    message = EmailMessage(_VERBATIM)
    for name, value in headers.items():
        message.set_raw(name, _one_line(value))
    message.set_content(step.body)
    return message.as_bytes()


def _one_line(text: str) -> str:
    return " ".join(text.split())
