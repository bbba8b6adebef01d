"""Acme's cancellation policy. No I/O."""

from acme.case import Offer, Payment, Plan

DAY = 86_400
FULL_REFUND_DAYS = 30
CREDIT_DAYS = 90
APPROVAL_ABOVE = 500_00
APPROVAL_DAYS = 7


def offer_for(plan: Plan, payment: Payment | None, now: float) -> Offer:
    """What the customer is owed. Days are whole days, so the thirtieth counts until it is over."""
    nothing = Offer(tier="none", amount=0, methods=[])
    if payment is None:
        return nothing
    days = int((now - payment["paid_at"]) // DAY)
    if days <= FULL_REFUND_DAYS:
        offer = Offer(tier="full", amount=payment["amount"], methods=plan["methods"])
    elif days <= CREDIT_DAYS:
        unused = payment["amount"] * (plan["term_days"] - days) // plan["term_days"]
        offer = Offer(tier="prorated", amount=unused, methods=[way for way in plan["methods"] if way != "refund"])
    else:
        return nothing
    offer["amount"] -= payment["refunded"]
    return offer if offer["amount"] > 0 and offer["methods"] else nothing


def needs_approval(plan: Plan, offer: Offer) -> bool:
    return plan["contract"] or offer["amount"] > APPROVAL_ABOVE


def has_lapsed(asked_at: float, decided_at: float) -> bool:
    return decided_at - asked_at > APPROVAL_DAYS * DAY
