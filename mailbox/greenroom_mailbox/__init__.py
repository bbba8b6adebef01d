"""The mailbox: a twin that keeps every message that it is sent."""

from greenroom_mailbox.twin import Mailbox

__all__ = ["Mailbox"]
