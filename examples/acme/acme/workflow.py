"""The cancellation workflow.

    request ─► received ─► parked ─► approved ─┬─► canceled ─► offered ─► paid ─► done
                   │          └─► rejected     │       └──── nothing is due ──────┘
                   └──── needs no approval ────┘

A step that fails for good hands the case over to a person. All I/O goes through `Actions`, so this code may run any
number of times for one event.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from acme import policy, wording
from acme.actions import Actions
from acme.case import Case, Method, Terms
from acme.choice import read_choice
from acme.journal import GaveUp
from acme.store import Event
from acme.vendors.helpdesk import Reply

_OFFER = "offer"
_PAYOUT_EFFECTS: dict[Method, tuple[str, dict[str, str]]] = {
    "refund": ("refund.issued", {}),
    "credit": ("credit.issued", {"form": "balance"}),
    "gift_card": ("credit.issued", {"form": "gift_card"}),
}


class Workflow:
    def __init__(self, case: Case, actions: Actions, approvers: frozenset[str]) -> None:
        self._case = case
        self._do = actions
        self._approvers = approvers

    def handle(self, event: Event) -> None:
        case = self._case
        try:
            if event.kind == "request":
                self._start(event.data)
            elif event.kind == "click" and case.terms and case.stage == "parked" and event.data["card"] == case.card:
                self._decide(case.terms, **event.data)
            elif event.kind == "comment" and case.terms and case.stage in ("offered", "done"):
                self._read_replies(case.terms, event)
        except GaveUp as failure:
            self._hand_over(failure.step, str(failure))

    def _start(self, request: dict[str, Any]) -> None:
        case, do = self._case, self._do
        case.opened_at = do.time_of("the request")
        do.checkpoint("received")
        case.ticket = case.ticket or do.open_ticket(request["email"])
        ticket = do.read_ticket(case.ticket)
        account = do.find_account(ticket["email"])
        offer = policy.offer_for(account["plan"], account["payment"], case.opened_at)
        case.terms = Terms(ticket=ticket, account=account, offer=offer)
        if policy.needs_approval(account["plan"], offer):
            self._park(case.terms)
        else:
            self._cancel(case.terms)

    def _park(self, terms: Terms) -> None:
        case, do = self._case, self._do
        do.reply("review", wording.UNDER_REVIEW, "open")
        case.card = do.post("ask for approval", "approvals", wording.approval_request(case.key, terms), buttons=True)
        case.stage = "parked"
        do.checkpoint("parked", _unchanged(terms), _effect("message.posted"), **(terms["offer"] | _path(terms)))

    def _decide(self, terms: Terms, user: str, name: str, button: str, card: str, at: str) -> None:
        case, do = self._case, self._do
        if user not in self._approvers:
            with self._aside():
                do.post(f"refuse {user}", "approvals", wording.not_an_approver(case.key, name))
            do.checkpoint("click_refused", about=user, user=user)
            return
        lapsed = policy.has_lapsed(asked_at=float(card), decided_at=float(at))
        verdict = wording.LAPSED if lapsed else wording.decided(button, name)
        with self._aside():
            do.close_card(card, f"{wording.approval_request(case.key, terms)} {verdict}")
        if lapsed:
            self._hand_over("lapsed", verdict)
        elif button == "approve":
            do.checkpoint("approved", by=user, decision=button)
            self._cancel(terms)
        else:
            do.reply("declined", wording.DECLINED, "open")
            case.stage = "rejected"
            do.checkpoint("rejected", _effect("ticket.replied"), by=user, decision=button)

    def _cancel(self, terms: Terms) -> None:
        case, do, subscription = self._case, self._do, terms["account"]["subscription"]
        do.cancel(subscription)
        case.canceled = True
        do.checkpoint("canceled", _effect("subscription.canceled", subscription=subscription), **_path(terms))
        if terms["offer"]["tier"] == "none":
            self._close(terms)
            return
        do.reply(_OFFER, wording.offer(terms), "pending")
        case.stage = "offered"
        do.checkpoint("offered", _effect("ticket.replied"), **terms["offer"])

    def _read_replies(self, terms: Terms, event: Event) -> None:
        replies: list[Reply] = []
        with self._aside():
            replies = self._do.read_replies(terms["ticket"], after=_OFFER, prompted_by=event.id)
        for reply in replies:
            if reply["id"] not in self._case.answered:
                self._case.answered.append(reply["id"])
                self._answer(terms, reply["id"], read_choice(reply["text"]))

    def _answer(self, terms: Terms, reply: int, method: Method | None) -> None:
        case, do, step = self._case, self._do, f"answer {len(self._case.answered)}"
        if case.payout:
            if method:  # Any other reply reopens the ticket, and is for an agent to read.
                with self._aside():
                    do.reply(step, wording.already_paid(terms, case.payout), "open")
                do.checkpoint("payout_refused", about=reply, asked_for=method)
        elif method in terms["offer"]["methods"]:
            self._pay(terms, method)
        else:
            with self._aside():
                do.reply(step, wording.not_offered(terms, method) if method else wording.unclear(terms), "pending")
            do.checkpoint("asked_again", about=reply, asked_for=method)

    def _pay(self, terms: Terms, method: Method) -> None:
        amount, (effect, form) = terms["offer"]["amount"], _PAYOUT_EFFECTS[method]
        self._case.payout = self._do.pay(method, terms)
        self._do.checkpoint("paid", _effect(effect, amount=amount, **form), method=method, amount=amount)
        self._close(terms)

    def _close(self, terms: Terms) -> None:
        case, do = self._case, self._do
        subject, text = wording.mail(case.key, terms, case.payout)
        do.mail(terms["ticket"]["email"], subject, text)
        do.reply("solved", wording.outcome(terms, case.payout), "solved")
        do.post("tell the team", "updates", wording.summary(case.key, terms, case.payout))
        case.stage = "done"
        do.checkpoint("done", _effect("mail.sent", subject=subject), _effect("ticket.solved"))

    def _hand_over(self, about: str, problem: str) -> None:
        self._do.alert(about, problem)
        self._case.stage = "handed_over"
        self._do.checkpoint("handed_over", problem=problem)

    @contextmanager
    def _aside(self) -> Iterator[None]:
        """For a step that the case can do without. If it fails, a person is told and the case goes on."""
        try:
            yield
        except GaveUp as failure:
            self._do.alert(failure.step, f"{failure} {wording.GOES_ON}")


def _effect(name: str, **where: object) -> dict[str, Any]:
    """A claim, which a rehearsal holds against the vendor's record."""
    return {"effect": name, "where": where}


def _path(terms: Terms) -> dict[str, Any]:
    """What tells which of the rehearsed scenarios stands for this case."""
    plan, offer = terms["account"]["plan"], terms["offer"]
    approval = policy.needs_approval(plan, offer)
    return {"billing_interval": plan["interval"], "tier": offer["tier"], "needs_approval": approval}


def _unchanged(terms: Terms) -> dict[str, Any]:
    account = terms["account"]
    return {"record": f"stripe/subscription/{account['subscription']}", "has": {"status": account["status"]}}
