"""Things that happen in production, and how a capture is held against them."""

from collections import Counter
from dataclasses import replace

from greenroom.judge.correlation.cases import correlate
from greenroom.observe.client import Reader
from greenroom.twins import installed_observers
from tests.observe.support import usd

FIELDS = ("name", "record", "amount", "currency", "customer", "charge", "subscription", "form", "channel", "thread")


async def whole_case(world):
    ticket = world.ticket()
    await world.checkpoint("received", refs=[f"zendesk/ticket/{ticket}"], workflow_version="1.0")
    world.zendesk("PUT", f"tickets/{ticket}", comment={"body": "We are on it.", "public": True}, status="open")
    world.wait()
    card = world.post()
    await world.checkpoint("parked", refs=["sub_ana"], state={"mail": "ana@example.com"}, workflow_version="1.0")
    world.post(None, thread_ts=card)
    await world.checkpoint("approved", decision={"decision": "approve", "user": "maria"}, workflow_version="1.0")
    world.stripe("DELETE", "subscriptions/sub_ana")
    await world.checkpoint("canceled", workflow_version="1.0")
    world.stripe("POST", "refunds", charge="ch_ana", amount=1200)
    world.wait()
    world.stripe("POST", "customers/cus_ana/balance_transactions", amount=-300, currency="usd")
    world.wait()
    gift = world.gift_card()
    world.wait()
    note = {"body": "Paid her.", "public": False}
    world.zendesk("PUT", f"tickets/{ticket}", comment=note, status="solved", assignee_email=world.env["ZENDESK_EMAIL"])
    await world.checkpoint("done", workflow_version="1.0")
    return gift


def facts(entries):
    covered = {(service, name) for service, observer in installed_observers().items() for name in observer.effects}
    found = (each for each in entries if each.kind == "effect" and (each.service, each.data["name"]) in covered)
    return [(tuple(each.data.get(field) for field in FIELDS), each) for each in found]


def assert_true_to(world, capture):
    """Each covered effect of the world is in the capture once, with a span that holds its real time."""
    real, seen = facts(world.served.entries()), facts(capture.entries)
    assert real and Counter(fact for fact, _ in seen) == Counter(fact for fact, _ in real)
    for (_, happened), (_, entry) in zip(
        *(sorted(each, key=lambda f: repr(f[0])) for each in (real, seen)), strict=True
    ):
        assert capture.spans[entry.seq].earliest <= happened.at <= capture.spans[entry.seq].latest, entry
    assert capture.gaps == () and capture.cases == tuple(correlate(capture.entries))


def small_pages(monkeypatch, then=lambda read: None):
    """Two items to a page, so that a small world has many. `then` is called after each answer."""
    real = Reader.read

    async def read(self, read):
        smaller = {name: "2" for name in ("limit", "page[size]") if name in read.query}
        body = read.body and read.body | {"limit": 2}
        answer = await real(self, replace(read, query={**read.query, **smaller}, body=body))
        then(read)
        return answer

    monkeypatch.setattr(Reader, "read", read)


def be_busy(world, service, times=5):
    """Returns the effect that there now are so many of."""
    for number in range(times):
        if service == "stripe":
            world.stripe("POST", "refunds", charge="ch_ana", amount=number + 1)
        elif service == "square":
            world.square("payments", source_id="cnon:card-nonce-ok", amount_money=usd(100), customer_id="SQANA")
        elif service == "slack":
            world.post()
        else:
            world.ticket(external_id="cancel-1")
        world.wait(number % 2)
    names = {"stripe": "refund.issued", "square": "charge.made", "slack": "message.posted", "zendesk": "ticket.opened"}
    return names[service]
