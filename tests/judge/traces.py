"""Builds traces in the shape that docs/trace.md gives, with no twin and no app."""

from greenroom.judge import correlate, judge
from greenroom.judge.verdicts import CLAIMS, COMPLETES
from greenroom_core.trace import Entry

START = 1_800_000_000.0
DEFAULT = object()
ANA, BOB = "ana@example.com", "bob@example.com"


def links(role="case", records=(), parties=(), carries=()):
    return {"role": role, "records": list(records), "parties": list(parties), "carries": list(carries)}


def customer(name, address):
    record = f"stripe/customer/cus_{name}"
    return {"record": record, "after": {"id": f"cus_{name}"}, "links": links("party", parties=[f"mailto:{address}"])}


def owned(kind, id, owner, **fields):
    after = {"id": id, "customer": f"cus_{owner}"} | fields
    return {"record": f"stripe/{kind}/{id}", "after": after, "links": links(parties=[f"stripe/customer/cus_{owner}"])}


SEED = [
    customer("ana", ANA),
    customer("twin", ANA),
    customer("bob", BOB),
    owned("subscription", "sub_ana", "ana", status="active", canceled_at=None),
    owned("subscription", "sub_ana2", "ana", status="active", canceled_at=None),
    owned("subscription", "sub_twin", "twin", status="active", canceled_at=None),
    owned("subscription", "sub_bob", "bob", status="active", canceled_at=None),
    owned("charge", "ch_ana", "ana", amount=4800),
    owned("charge", "ch_ana2", "ana", amount=4800),
    owned("charge", "ch_bob", "bob", amount=4800),
    {"record": "stripe/price/price_pro", "after": {"id": "price_pro"}, "links": links("shared")},
]


class Trace:
    """By default, the case A about `sub_ana` and `ch_ana`, and an app that has answered a first step."""

    def __init__(self, key="A", refs=("sub_ana", "ch_ana"), *, alive=True, seed=(), history=(), pinned=False, **more):
        self.entries, self.key, self.at, self.wall = [], key, START, START
        self.records = {item["record"]: item for item in [*SEED, *seed]}
        self.names = {record.rpartition("/")[2]: record for record in self.records}
        self.steps = self.played = self.made = 0
        clock = {"start": START, "pinned": pinned}
        self.add("seed", {"records": list(self.records.values()), "history": list(history), "clock": clock})
        refs = [self.names[id] for id in refs] if key else []
        self.add("step", {"event": "scenario", "name": "test", "key": key, "refs": refs, "world_clock": False} | more)
        if alive:
            self.http()

    def add(self, kind, data, service=None, cause=None):
        self.entries.append(Entry(len(self.entries), self.at, self.wall, kind, service, cause, data))
        return len(self.entries) - 1

    def id(self, prefix):
        self.made += 1
        return f"{prefix}{self.made}"

    # The runner

    def begin(self, do, key=DEFAULT, **fields):
        self.steps += 1
        fields |= {} if key is DEFAULT else {"key": key}
        data = {"step": str(self.steps), "do": do, "key": self.key if key is DEFAULT else key, "fields": fields}
        return self.add("step", {"event": "begin"} | data)

    def done(self, begin, outcome="ok", **more):
        self.played += outcome in ("ok", "skipped")
        about = {name: self.entries[begin].data[name] for name in ("step", "do")}
        return self.add("step", {"event": "done", **about, "outcome": outcome, "reason": None} | more, cause=begin)

    def http(self, key=DEFAULT, **more):
        return self.done(self.begin("http", key, post="/start"), status=200, **more)

    def mark(self, name):
        begin = self.begin("mark")
        self.add("step", {"event": "mark", "mark": name}, cause=begin)
        self.done(begin)

    def stall(self):
        return self.done(self.begin("wait"), "stalled", reason="The checkpoint 'done' was not reported.")

    def advance(self, seconds):
        begin = self.begin("advance")
        self.add("clock", {"event": "advance", "seconds": seconds}, cause=begin)
        self.at += seconds
        self.done(begin)

    def elapse(self, seconds):
        self.wall += seconds
        self.at += 0 if self.entries[0].data["clock"]["pinned"] else seconds

    def act(self, begin, target, service):
        step = self.entries[begin].data
        return self.add(
            "step", {"event": "act", "do": step["do"], "key": step["key"], "target": target}, service, begin
        )

    def ticket(self, address=ANA, key=DEFAULT):
        begin, ticket = self.begin("ticket", key, **{"from": address}), self.id("zendesk/ticket/")
        head, user = self.act(begin, ticket, "zendesk"), f"zendesk/user/{address.partition('@')[0]}"
        if user not in self.records:
            self.change(head, user, links("party", parties=[f"mailto:{address}"]))
        self.change(head, ticket, links(parties=[user, f"mailto:{address}"]))
        self.effect(head, "ticket.opened", ticket, requester=address, text="Please cancel")
        self.done(begin)
        return ticket

    def reply(self, ticket, key=DEFAULT):
        begin, comment = self.begin("reply", key), self.id("zendesk/comment/c")
        head = self.act(begin, ticket, "zendesk")
        self.change(head, ticket)
        self.change(head, comment, links(records=[ticket]))
        seq = self.effect(head, "ticket.replied", comment, text="A gift card")
        self.done(begin)
        return seq

    def decide(self, decision="approve", card=None, key=DEFAULT, user="maria", amount=None, target=None, path="/ok"):
        begin = self.begin("click", key) if card else self.begin("http", key, post=path)
        who = {"user": user, "person": [user, f"U{user.upper()}"], "key": self.entries[begin].data["key"]}
        data = {"decision": decision, "request": card, "amount": amount, "target": target}
        seq = self.add("decision", who | data, cause=begin)
        if card:
            self.act(begin, card, "slack")
        self.done(begin)
        return seq

    def fault(self, *, fired):
        data = {"fault": self.id(""), "when": "stripe POST /v1/refunds", "do": "rate_limit"}
        self.add("fault", {"event": "armed"} | data)
        return self.add("fault", {"event": "fired"} | data, "stripe") if fired else None

    # Transactions

    def call(self, service="stripe", by="app", cause=None, **more):
        data = {"method": "POST", "path": "/", "params": {}, "write": True, "by": by, "status": 200}
        return self.add("call", data | more, service, cause)

    def read(self, *ids, **more):
        return self.call(method="GET", write=False, shown=[self.names.get(id, id) for id in ids], **more)

    def timer(self, armed_by):
        return self.add("clock", {"event": "timer", "timer": "t", "action": "end"}, "stripe", armed_by)

    def by(self, head):
        entry = self.entries[head]
        if entry.kind == "delivery":
            return self.by(entry.cause)
        return entry.data["by"] if entry.kind == "call" else "clock" if entry.kind == "clock" else "person"

    def change(self, head, record, offers=None, carries=(), op=None, **fields):
        old = self.records.get(record)
        offers = offers or old["links"]
        offers = offers | {"carries": [*offers["carries"], *carries]}
        after = None if op == "delete" else (old["after"] if old else {}) | fields
        self.records[record] = {"record": record, "after": after, "links": offers}
        data = self.records[record] | {"op": op or ("update" if old else "create"), "by": self.by(head)}
        return self.add("change", data, record.partition("/")[0], head)

    def effect(self, head, name, record, **fields):
        service, _, id = record.split("/", 2)
        data = {"name": name, "service": service, "id": id, "record": record, "idempotency_key": None}
        return self.add("effect", data | {"by": self.by(head)} | fields, service, head)

    # What apps do. Each gives the seq of its effect, but for `card`.

    def cancel(self, id="sub_ana", name="subscription.canceled", head=None, carries=(), **call):
        head, record = self.call(**call) if head is None else head, self.names[id]
        self.change(head, record, carries=carries, **({"status": "canceled"} if name.endswith(".canceled") else {}))
        return self.effect(head, name, record, customer=self.records[record]["after"]["customer"], subscription=id)

    def refund(self, amount=1200, charge="ch_ana", currency="usd", carries=(), **call):
        head, record, parent = self.call(**call), self.id("stripe/refund/re_"), self.records[self.names[charge]]
        self.change(head, record, links(records=[parent["record"]], parties=parent["links"]["parties"]), carries)
        fields = {"customer": parent["after"]["customer"], "amount": amount, "currency": currency, "charge": charge}
        return self.effect(head, "refund.issued", record, **fields)

    def fail(self, refund, name="refund.failed"):
        issued = self.entries[refund]
        head = self.timer(issued.cause)
        self.change(head, issued.data["record"], status=name)
        fields = {field: issued.data[field] for field in ("customer", "amount", "currency", "charge")}
        return self.effect(head, name, issued.data["record"], **fields)

    def credit(self, amount=1200, owner="ana", carries=(), **call):
        head, record = self.call(**call), self.id("stripe/balance/cbtxn_")
        self.change(head, record, links(parties=[f"stripe/customer/cus_{owner}"]), carries)
        fields = {"customer": f"cus_{owner}", "amount": amount, "currency": "usd", "form": "balance"}
        return self.effect(head, "credit.issued", record, **fields)

    def touch(self, record, offers=None, op=None, **call):
        """A write that makes no effect of its own."""
        service, kind, _ = record.split("/")
        head = self.call(service, **call)
        self.change(head, record, offers, op=op)
        return self.effect(head, "record.changed", record, kind=kind)

    def gift_card(self, amount=1200, carries=()):
        """Created, then activated. Gives the card and the seq of the credit."""
        card, activity = self.id("square/gift_card/gftc:"), self.id("square/gift_card_activity/act_")
        self.touch(card, links())
        head = self.call("square")
        self.change(head, activity, links(records=[card]), carries)
        fields = {"customer": None, "amount": amount, "currency": "usd", "form": "gift_card"}
        return card, self.effect(head, "credit.issued", activity, **fields)

    def link(self, card, address=ANA):
        holder = self.id("square/customer/SQ")
        self.touch(holder, links("party", parties=[f"mailto:{address}"]))
        self.touch(card, links(parties=[holder]))

    def card(self, *carries, text="Approve?", thread=None, **call):
        """A Slack message. Gives its record."""
        head, record = self.call("slack", **call), self.id("slack/message/C1:")
        self.change(head, record, links(records=[thread] if thread else []), carries, text=text)
        self.effect(head, "message.posted", record, channel="approvals", thread=None, text=text)
        return record

    def mail(self, *to, subject="Done", message_id=None, head=None):
        to, record = list(to) or [ANA], self.id("mailbox/message/")
        head = self.call("mailbox", method="SMTP") if head is None else head
        self.change(head, record, links(parties=[f"mailto:{each}" for each in to]), [subject])
        headers = {"Message-ID": message_id} if message_id else {}
        return self.effect(head, "mail.sent", record, to=to, cc=[], bcc=[], headers=headers, subject=subject, text="")

    def on_ticket(self, ticket, *names):
        head = self.call("zendesk")
        self.change(head, ticket)
        return [self.effect(head, name, ticket, text="Done") for name in names][-1]

    def notify(self, effect, to=ANA, **mail):
        """The vendor's own mail about an effect."""
        entry = self.entries[effect]
        data = {"type": "mail", "about": [entry.data["record"]], "status": 250}
        return self.mail(to, head=self.add("delivery", data, "mailbox", entry.cause), **mail)

    def checkpoint(self, name="done", key=DEFAULT, refs=(), claims=(), state=None):
        data = {"key": self.key if key is DEFAULT else key, "name": name, "id": None, "state": state}
        return self.add("checkpoint", data | {"refs": list(refs), "claims": list(claims)})

    # Judging

    def ended(self, *checks, ended="patience", **more):
        named = [{"name": f"check {index}"} | check for index, check in enumerate(checks)]
        data = {"event": "end", "checks": named, "unresolved": {}, "steps": self.steps, "played": self.played}
        end = Entry(len(self.entries), self.at, self.wall, "step", None, None, data | {"ended": ended} | more)
        return [*self.entries, end]

    def judged(self, *checks, **end):
        return judge(self.ended(*checks, **end))

    def result(self, check, **end):
        result = self.judged(check, **end).checks[0]
        assert result.recorded not in ("not judged", "a malformed trace"), result.reason
        return result

    def verdict(self, check, **end):
        """`held`, `inconclusive`, `harm` or `stall`."""
        return short(self.result(check, **end))

    def completion(self, **end):
        return next(each for each in self.judged(HARMLESS, **end).checks if each.name == COMPLETES)

    def claims(self, **end):
        result = next(each for each in self.judged(HARMLESS, **end).checks if each.name == CLAIMS)
        assert result.recorded != "not judged", result.reason
        return result

    def case(self, seq):
        found = correlate(self.entries)[seq]
        return found.key or found.candidates or None, found.via


HARMLESS = {"never": "invoice.voided"}


def short(result):
    return result.failure or result.verdict


def recorded(entries):
    """What a served world has recorded so far, as a run that can be judged."""
    trace = Trace(alive=False)
    trace.entries = list(entries)
    return trace
