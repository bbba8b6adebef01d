"""A cancellation as a list of words, played once as a rehearsal's trace and once as a production capture.

`@name` is a checkpoint. In production each word comes `gap` seconds after the last, and a number is a pause.
"""

from greenroom.compare.comparing import compare
from greenroom.compare.reference import Scenarios
from greenroom.compare.terms import Acceptance, Declared, Terms
from greenroom.judge import correlate
from greenroom.judge.business import COUNTED
from greenroom.observe.capture import Capture, Coverage, Span
from tests.judge.traces import ANA, START, Trace, links, owned

PLAIN = "ticket @received cancel @canceled offer @offered answer refund @paid mail solve post @done"
GATED = "ticket @received post @parked @approved cancel @canceled credit @paid solve @done"
SERVICES = ("stripe", "zendesk", "square", "slack")
SERVICE_OF = {"ticket": "zendesk", "offer": "zendesk", "answer": "zendesk", "solve": "zendesk", "note": "zendesk"}
SERVICE_OF |= {"post": "slack", "chat": "slack", "gift": "square", "mail": "mailbox"}
KINDS = frozenset({"stripe/subscription", "stripe/refund", "zendesk/ticket", "square/gift_card"})
TICKET = "zendesk/ticket/7"


def service_of(word):
    return None if word[0] in "@0123456789" else SERVICE_OF.get(word, "stripe")


class Play(Trace):
    def __init__(self, key, *, interval="month", status="active", unknown=(), version="1", state=None, **more):
        plan = {"data": [{"price": {"recurring": {"interval": interval, "interval_count": 1}}}]}
        seed = [owned("subscription", "sub_ana", "ana", status=status, items=plan) | {"unknown": list(unknown)}]
        super().__init__(key, ("sub_ana",), alive=False, seed=seed, **more)
        self.version, self.state, self.refs = version, state or {}, ["sub_ana"]

    def report(self, name, key="A"):
        refs = [*self.refs, *([TICKET] if TICKET in self.records else [])]
        seq = self.checkpoint(name, key, refs, state=self.state.get(name))
        self.entries[seq].data["workflow_version"] = self.version

    def comment(self, effect, author, **status):
        head = self.call("zendesk")
        self.change(head, TICKET, links(parties=[f"mailto:{ANA}"]), ["A"], requester_id=1, **status)
        self.change(head, self.id("zendesk/comment/"), links(records=[TICKET]), author_id=author)
        self.effect(head, effect, TICKET)

    def subscription(self, effect, **fields):
        head = self.call()
        self.change(head, "stripe/subscription/sub_ana", **fields)
        self.effect(head, effect, "stripe/subscription/sub_ana", customer="cus_ana")

    def subscribe(self):
        """The subscription is made now, and so leaves the seed."""
        item = self.records.pop("stripe/subscription/sub_ana")
        self.entries[0].data["records"].remove(item)
        self.change(self.call(), item["record"], item["links"], **item["after"])

    def create(self, record, effect, offers, after=None, **fields):
        head, record = self.call(record.split("/")[0]), self.id(record)
        self.change(head, record, offers, **after or {})
        self.effect(head, effect, record, **fields)

    def do(self, word):
        ana, keyed = links(parties=["stripe/customer/cus_ana"]), links(carries=["A"])
        actions = {
            "ticket": lambda: self.comment("ticket.opened", 1, status="new"),
            "offer": lambda: self.comment("ticket.replied", 2, status="pending"),
            "answer": lambda: self.comment("ticket.replied", 1, status="open"),
            "note": lambda: self.comment("ticket.noted", 2),
            "solve": lambda: self.comment("ticket.replied", 2, status="solved"),
            "cancel": lambda: self.subscription("subscription.canceled", status="canceled"),
            "schedule": lambda: self.subscription("subscription.cancel_scheduled", cancel_at=1),
            "refund": lambda: self.refund(carries=["A"]),
            "unkeyed": self.refund,
            "others": lambda: self.refund(charge="ch_bob"),
            "astray": lambda: self.refund(charge="ch_bob", carries=["A"]),
            "subscribe": self.subscribe,
            "pending": lambda: self.create("stripe/refund/", "refund.issued", keyed, {"status": "pending"}),
            "failed": lambda: self.create("stripe/refund/", "refund.issued", keyed, {"status": "failed"}),
            "credit": lambda: self.credit(carries=["A"]),
            "write_off": lambda: self.create("stripe/invoice/", "invoice.written_off", keyed),
            "void": lambda: self.create("stripe/credit_note/", "credit.voided", keyed),
            "elsewhere": lambda: self.create("stripe/credit_note/", "credit.out_of_band", keyed),
            "charge": lambda: self.create("stripe/charge/", "charge.made", ana),
            "gift": lambda: self.create(
                "square/gift_card/", "credit.issued", keyed, {"state": "ACTIVE"}, form="gift_card"
            ),
            "post": lambda: self.card("A"),
            "chat": lambda: self.create("slack/message/", "message.posted", keyed, {"user": "U1"}),
            "mail": lambda: self.mail(subject="A"),
            "second": lambda: self.report("received", "B"),
        }
        actions[word]()

    def tell(self, words, gap=0, skip=lambda n, word, at: False):
        for n, word in enumerate(words.split()):
            self.elapse(float(word) if word[0].isdigit() else gap)
            if not word[0].isdigit() and not skip(n, word, self.at):
                self.report(word[1:]) if word[0] == "@" else self.do(word)
        return self


def rehearsed(*scenarios, version="1", watched=0.2, trials=()):
    """Each scenario is its words, or a dict with `words` and more."""
    gathered = Scenarios()
    for number, written in enumerate(scenarios or [PLAIN]):
        more = {"words": written} if isinstance(written, str) else dict(written)
        run = {"id": "r", "scenario": f"s{number}", "schedule": [], "watched": watched}
        run["verdict"], words = more.pop("verdict", "held"), more.pop("words")
        run |= more.pop("run", {})
        play = Play("A", **{"version": version} | more).tell(words)
        play.read(service="square")
        gathered.add(run, play.entries, correlate(play.entries))
    return gathered.of({"id": "receipt", "workflow": {"name": "w", "version": version}, "trials": trials})


def captured(words=PLAIN, *, gap=10, error=1.0, quiet=100, skip=lambda *_: False, play=None, **more):
    """With the time at which every service was last read."""
    play = (play or Play(None, **more)).tell(words, gap, skip)
    entries, until = tuple(play.entries), play.at + quiet
    spans = tuple(Span(entry.at - error, entry.at + error) for entry in entries)
    seen = {"effects": frozenset(COUNTED), "kinds": KINDS}
    coverage = {service: Coverage(service, START - 3600, until, clock_error=error, **seen) for service in SERVICES}
    return Capture("w", "A", entries, tuple(correlate(entries)), spans, coverage=coverage), until


def accepting(fact, rehearsal, production, **more):
    change = Acceptance(fact=fact, rehearsal=rehearsal, production=production, reason="Policy of May", **more)
    return Terms(Declared(accept=[change]))


def compared(words=PLAIN, reference=None, terms=None, **more):
    capture, now = captured(words, **more)
    return compare(reference or rehearsed(), capture, terms or Terms(), now)
