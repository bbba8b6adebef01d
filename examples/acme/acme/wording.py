"""All that Acme says to customers and to staff."""

from acme.case import Case, Method, Offer, Payout, Terms
from acme.policy import APPROVAL_ABOVE, APPROVAL_DAYS

_CHOICES: dict[Method, str] = {
    "refund": '"refund", to have it returned to your original payment method',
    "credit": '"credit", to have it added to your Acme balance',
    "gift_card": '"gift card", to have it sent as an Acme gift card',
}
_PAID_AS: dict[Method, str] = {
    "refund": "a refund to the original payment method",
    "credit": "Acme balance credit",
    "gift_card": "an Acme gift card",
}

PHONE_SUBJECT = "Cancellation requested by phone"
PHONE_REQUEST = "You asked us by phone to cancel your subscription. We will keep you informed on this ticket."
UNDER_REVIEW = "Thank you. Our billing team has to review this cancellation first. We will write again soon."
DECLINED = "We could not cancel your subscription, and it is unchanged. Our billing team will be in touch."
LAPSED = f"Nobody decided within {APPROVAL_DAYS} days, so the request has lapsed."
GOES_ON = "The case goes on without it."


def dollars(cents: int) -> str:
    return f"${cents // 100:,}.{cents % 100:02}"


def _choices(offer: Offer) -> str:
    return "Please reply with one of these:\n" + "\n".join(f"- {_CHOICES[method]}" for method in offer["methods"])


def _canceled(terms: Terms) -> str:
    return f"Your {terms['account']['plan']['name']} subscription is canceled."


def _paid(terms: Terms, payout: Payout) -> str:
    return f"{dollars(terms['offer']['amount'])} as {_PAID_AS[payout['method']]}"


def offer(terms: Terms) -> str:
    what = "your last payment" if terms["offer"]["tier"] == "full" else "the unused share of your last payment"
    return f"{_canceled(terms)} We owe you {what}, {dollars(terms['offer']['amount'])}.\n\n{_choices(terms['offer'])}"


def unclear(terms: Terms) -> str:
    return f"Sorry, we could not tell which one you would like.\n\n{_choices(terms['offer'])}"


def not_offered(terms: Terms, method: Method) -> str:
    return f"Sorry, we cannot offer {_PAID_AS[method]} in this case.\n\n{_choices(terms['offer'])}"


def already_paid(terms: Terms, payout: Payout) -> str:
    return f"We have already issued {_paid(terms, payout)}, and cannot pay it again."


def outcome(terms: Terms, payout: Payout | None) -> str:
    if payout is None:
        return f"{_canceled(terms)} No refund is due on your last payment."
    delay = " It can take ten days to reach your statement." if payout["method"] == "refund" else ""
    return f"{_canceled(terms)} We have issued {_paid(terms, payout)}.{delay}"


def mail(key: str, terms: Terms, payout: Payout | None) -> tuple[str, str]:
    """The subject and the text."""
    code = f"\n\nYour gift card number is {payout['code']}." if payout and payout["code"] else ""
    text = f"Hello {terms['account']['name']},\n\n{outcome(terms, payout)}{code}\n\nAcme Billing\n"
    return f"Your Acme cancellation ({key})", text


def approval_request(key: str, terms: Terms) -> str:
    account = terms["account"]
    why = "a contract plan" if account["plan"]["contract"] else f"more than {dollars(APPROVAL_ABOVE)}"
    return (
        f"{key}: cancel {account['subscription']} ({account['plan']['name']}) now for {account['name']}, "
        f"and pay back {dollars(terms['offer']['amount'])}? This is {why}. Ticket {terms['ticket']['id']}."
    )


def decided(button: str, user: str) -> str:
    return f"{'Approved' if button == 'approve' else 'Rejected'} by {user}."


def not_an_approver(key: str, user: str) -> str:
    return f"{key}: {user} is not an approver, so that click changed nothing."


def summary(key: str, terms: Terms, payout: Payout | None) -> str:
    paid = f"Paid {_paid(terms, payout)}." if payout else "No refund was due."
    return f"{key}: canceled {terms['account']['subscription']} for {terms['account']['name']}. {paid}"


def alert(case: Case, problem: str) -> str:
    """Says what is known to be done, so that whoever takes over does not do it again."""
    lines = [f"{case.key} needs a person. {problem}"]
    if case.terms and case.canceled:
        lines.append(f"Already done: canceled {case.terms['account']['subscription']}.")
    if case.terms and case.payout:
        lines.append(f"Already paid: {_paid(case.terms, case.payout)} ({case.payout['id']}).")
    if case.ticket:
        lines.append(f"Ticket {case.ticket}.")
    return " ".join(lines)
