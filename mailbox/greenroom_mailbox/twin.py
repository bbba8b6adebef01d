"""The mailbox as the relay sees it."""

from collections.abc import Iterable, Mapping, Sequence

from greenroom_core.clock import to_iso
from greenroom_core.effects import EFFECTS, Effect
from greenroom_core.mail.body import read_body
from greenroom_core.mail.decoding import unfold
from greenroom_core.mail.headers import Headers
from greenroom_core.records import Change, Kind, Links, Record, View, by, mailto
from greenroom_core.transaction import Transaction
from greenroom_core.twin import MailTwin
from greenroom_core.wire import Call, Mail

LINKED_REFERENCES = 100


def _thread(message: Record) -> list[str]:
    """The ids that place a message in its thread: the root, the nearest ancestors and its own."""
    references = message["references"]
    return [id for id in (*references[:1], *references[-LINKED_REFERENCES:], message["message_id"]) if id is not None]


def _links(message: Record, view: View) -> Links:
    # For each id, the first message that has it and the first that mentions it: the rest hang on those. The second
    # joins replies to a mail that the mailbox never saw.
    found = (view.find(MESSAGES, index, id)[:1] for id in _thread(message) for index in ("message_id", "thread"))
    earlier = sorted({int(other["id"]) for first in found for other in first} - {int(message["id"])})
    return Links(
        "case",
        records=tuple(map(MESSAGES.ref, earlier)),
        parties=tuple(map(mailto, message["recipients"])),
        carries=(message["subject"],) if message["subject"] else (),
    )


MESSAGES: Kind = Kind("mailbox", "message", indexes={"message_id": by("message_id"), "thread": _thread}, links=_links)


class Mailbox(MailTwin):
    service = "mailbox"
    kinds = (MESSAGES,)

    def receive(self, tx: Transaction, mail: Mail) -> Call:
        headers, body = Headers(mail.content), read_body(mail.content)
        recipients = list(dict.fromkeys(unfold(address).lower() for address in mail.recipients))
        to, cc = set(headers.addresses("to")), set(headers.addresses("cc"))
        message = {
            "id": str(tx.count("message")),
            "received_at": to_iso(tx.now),
            "sender": unfold(mail.sender).lower(),
            "recipients": recipients,
            "from": next(iter(headers.addresses("from")), None),
            "to": [address for address in recipients if address in to],
            "cc": [address for address in recipients if address in cc and address not in to],
            "bcc": [address for address in recipients if address not in cc and address not in to],
            "message_id": next(iter(headers.message_ids("message-id")), None),
            "references": headers.message_ids("references", "in-reply-to"),
            "headers": headers.as_written(),
            "subject": headers.text("subject"),
            "text": "\n".join(body.texts),
            "html": "\n".join(body.html) or None,
            "attachments": [
                {"name": file.name, "type": file.type, "size": len(file.content)} for file in body.attachments
            ],
        }
        tx.create(MESSAGES, message)
        return Call("/", {"from": message["sender"], "to": recipients, "subject": message["subject"]}, write=True)

    def headers(self, mail: Mail) -> Mapping[str, str]:
        return {name.lower(): value for name, value in Headers(mail.content).as_written().items()}

    def effects(self, changes: Sequence[Change], view: View) -> Iterable[Effect]:
        for change in changes:
            if change.before is None:
                yield Effect("mail.sent", change, {name: change.record[name] for name in EFFECTS["mail.sent"]})
