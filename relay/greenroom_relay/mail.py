"""A mail from the app: through the faults, into the mailbox, and on to a service that it is addressed to."""

from typing import Any

from greenroom_core.outbox import MAIL
from greenroom_core.trace import Entry
from greenroom_core.wire import Mail
from greenroom_core.world import effect_data
from greenroom_relay.naming import named_key
from greenroom_relay.tenant import Tenant
from greenroom_relay.traffic import ask_of

_ACCEPTED = "250 OK"
_REFUSALS = {"defer": "451 4.3.0 Try again later", "reject": "550 5.7.1 The message was rejected"}


async def accept_mail(tenant: Tenant, mail: Mail) -> str | None:
    """The SMTP reply to a message. None is a closed connection."""
    world, mailbox = tenant.world, tenant.mailbox
    with tenant.working():
        tx = world.begin(mailbox.service, "app")
        call = mailbox.receive(tx, mail)
        ask = ask_of((mailbox.service, "SMTP", call.path), call.params)
        tenant.traffic.tried(ask)
        data: dict[str, Any] = {
            "method": "SMTP",
            "path": call.path,
            "params": call.params,
            "write": True,
            "idempotency_key": None,
        }
        reply: str | None = _ACCEPTED
        if (fired := tenant.faults.on_mail(mailbox.service, call)) is not None:
            tenant.traffic.hit(ask, fired.spec.do, fired.seq)
            data["fault"], reply = fired.spec.do, _REFUSALS.get(fired.spec.do)
        if reply in _REFUSALS.values():
            data["prevented"] = [effect_data(effect, tx) for effect in world.effects(tx)]
            tx.rollback()
        data |= {"by": "app", "status": int(reply[:3]) if reply else None, "response": None}
        about = [change.ref for change in tx.changes() if not change.kind.internal]
        head = world.commit(tx, "call", data | named_key(mailbox.headers(mail)), cause=fired.seq if fired else None)
        if about:
            _pass_on(tenant, mail, head, about)
    if fired is not None and fired.spec.do == "kill_after":
        await tenant.crash(fired.seq)
    return reply


def _pass_on(tenant: Tenant, mail: Mail, call: Entry, about: list[str]) -> None:
    for service, twin in tenant.apis.items():
        tx = tenant.world.begin(service, "app")
        if twin.take_mail(tx, mail) is not None:
            sent = {"id": about[0], "type": MAIL, "payload": call.data["params"], "about": about, "attempt": 1}
            ended = {"status": 250, "failure": None, "ok": True, "retry_in": None}
            tenant.world.commit(tx, "delivery", sent | ended, cause=call.seq)
