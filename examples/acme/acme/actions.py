"""What a case can do in the outside world. Each action is a step of its journal, and so happens once."""

from contextlib import suppress
from typing import Any, Literal

from acme import VERSION, wording
from acme.case import Account, Case, Method, Payment, Payout, Terms, Ticket
from acme.config import Config
from acme.errors import Refused
from acme.journal import GaveUp, Journal, Later
from acme.store import Store
from acme.vendors import Vendors
from acme.vendors.helpdesk import Reply, Status

Channel = Literal["approvals", "updates", "alerts"]

ALERT_AGAIN_SECONDS = 60


class Actions:
    def __init__(self, case: Case, config: Config, store: Store, vendors: Vendors) -> None:
        self._case = case
        self._key = case.key
        self._store = store
        self._vendors = vendors
        self._journal = Journal(store, case.key)
        self._once = self._journal.once
        self._channels = {
            "approvals": config.approvals_channel,
            "updates": config.updates_channel,
            "alerts": config.alerts_channel,
        }

    def time_of(self, moment: str) -> float:
        return self._once(f"time of {moment}", self._vendors.relay.now)

    def checkpoint(self, name: str, *claims: dict[str, Any], about: object = "", **state: object) -> None:
        """`about` tells apart the times that a case reaches one point."""
        case, id = self._case, f"{name} {about}".strip()
        refs = [f"zendesk/ticket/{case.ticket}"] if case.ticket else []
        refs += [case.terms["account"]["subscription"]] if case.terms else []
        refs += [case.payout["id"]] if case.payout else []
        report: dict[str, Any] = {"key": self._key, "name": name, "id": id, "workflow_version": VERSION}
        report |= {"state": state, "refs": refs, "claims": claims}
        self._once(f"checkpoint {id}", lambda: self._vendors.relay.report(report))

    def open_ticket(self, email: str) -> int:
        helpdesk = self._vendors.helpdesk
        ticket = self._once(
            "open a ticket",
            lambda: helpdesk.open_ticket(self._key, email, wording.PHONE_SUBJECT, wording.PHONE_REQUEST),
            find=lambda: helpdesk.find_ticket(self._key),
        )
        self._store.link_ticket(self._key, ticket)
        return ticket

    def read_ticket(self, ticket: int) -> Ticket:
        return self._once("read the ticket", lambda: self._vendors.helpdesk.read_ticket(ticket))

    def read_replies(self, ticket: Ticket, *, after: str, prompted_by: str) -> list[Reply]:
        return self._once(
            f"read replies, {prompted_by}", lambda: self._vendors.helpdesk.replies_after(ticket, self._key, after)
        )

    def reply(self, step: str, text: str, status: Status) -> None:
        """Write to the customer."""
        self._comment(step, text, public=True, status=status)

    def note(self, step: str, text: str) -> None:
        """Write to the agents, and put the ticket in their queue."""
        self._comment(step, text, public=False, status="open")

    def _comment(self, step: str, text: str, *, public: bool, status: Status) -> None:
        helpdesk, ticket = self._vendors.helpdesk, self._case.ticket
        if ticket is None:
            raise GaveUp(step, "the case has no ticket")
        self._once(
            step,
            lambda: helpdesk.comment(ticket, self._key, step, text, public=public, status=status),
            find=lambda: helpdesk.find_comment(ticket, self._key, step),
        )

    def post(self, step: str, channel: Channel, text: str, *, buttons: bool = False) -> str:
        chat, where = self._vendors.chat, self._channels[channel]
        return self._once(
            step,
            lambda: chat.post(where, self._key, step, text, buttons=buttons),
            find=lambda: chat.find(where, self._key, step, self._case.opened_at),
        )

    def close_card(self, card: str, text: str) -> None:
        self._once("close the card", lambda: self._vendors.chat.rewrite(self._channels["approvals"], card, text))

    def alert(self, about: str, problem: str) -> None:
        """Tell a person, in Slack and on the ticket. The case goes no further until one of the two has worked."""
        text, in_slack, on_ticket = wording.alert(self._case, problem), f"alert, {about}", f"note, {about}"
        told = False
        with suppress(GaveUp):
            self.post(in_slack, "alerts", text)
            told = True
        with suppress(GaveUp):
            self.note(on_ticket, text)
            told = True
        if not told:
            self._journal.reopen(in_slack)
            self._journal.reopen(on_ticket)
            raise Later(ALERT_AGAIN_SECONDS)

    def find_account(self, email: str) -> Account:
        def find_and_reserve() -> Account:
            account = self._vendors.billing.find_account(email)
            if other := self._store.reserve(self._key, account["subscription"]):
                raise Refused(f"another case, on ticket {other.ticket}, is already canceling this subscription")
            return account

        return self._once("find the subscription", find_and_reserve)

    def cancel(self, subscription: str) -> None:
        self._once("cancel the subscription", lambda: self._vendors.billing.cancel(self._key, subscription))

    def pay(self, method: Method, terms: Terms) -> Payout:
        """All three methods move money in the step "pay", so no case can pay twice, even by two methods."""
        key, billing, amount = self._key, self._vendors.billing, terms["offer"]["amount"]
        customer, payment = terms["account"]["customer"], terms["account"]["payment"]
        assert payment is not None
        self._once("check the payment", lambda: self._require_untouched(payment))
        if method == "refund":
            charge = payment["charge"]
            return self._once(
                "pay", lambda: billing.refund(key, charge, amount), find=lambda: billing.find_refund(key, charge)
            )
        if method == "credit":
            return self._once(
                "pay", lambda: billing.credit(key, customer, amount), find=lambda: billing.find_credit(key, customer)
            )
        return self._issue_gift_card(terms)

    def _require_untouched(self, payment: Payment) -> None:
        if not self._vendors.billing.is_untouched(payment):
            raise Refused(f"{payment['charge']} was refunded or disputed after the offer was worked out")

    def _issue_gift_card(self, terms: Terms) -> Payout:
        key, square = self._key, self._vendors.gift_cards
        location = self._once("find the Square location", square.location)
        owner = self._once(
            "find the Square customer", lambda: square.customer(key, terms["ticket"]["email"], terms["account"]["name"])
        )
        card = self._once("create the gift card", lambda: square.create(key, location))
        self._once("link the gift card", lambda: square.link(card["id"], owner))
        self._once("pay", lambda: square.activate(key, location, card["id"], terms["offer"]["amount"]))
        return card

    def mail(self, to: str, subject: str, text: str) -> None:
        date = self.time_of("the mail")
        self._once("mail the customer", lambda: self._vendors.mail.send(self._key, to, subject, text, date))
