"""The world's own records: counters, and the timers, webhooks and mail that wait to be dispatched."""

import base64
from dataclasses import dataclass
from typing import Any

from greenroom_core.records import Kind, Record
from greenroom_core.wire import Mail

WORLD = "world"
"""The service of the records that belong to no twin."""

COUNTERS = Kind(WORLD, "counter", internal=True)
TIMERS = Kind(WORLD, "timer", internal=True)
TRAILS = Kind(WORLD, "trail", internal=True)
OUTBOX = Kind(WORLD, "outbox", internal=True)

MAIL = "mail"
"""The `type` of an outbox record that goes to the mailbox and not to the app."""


@dataclass(frozen=True, slots=True)
class Timer:
    """What a twin asked to be told at a moment of the world's time."""

    action: str
    payload: Any


def pack_mail(mail: Mail) -> Record:
    content = base64.b64encode(mail.content).decode()
    return {"sender": mail.sender, "recipients": list(mail.recipients), "content": content}


def unpack_mail(payload: Record) -> Mail:
    return Mail(payload["sender"], tuple(payload["recipients"]), base64.b64decode(payload["content"]))
