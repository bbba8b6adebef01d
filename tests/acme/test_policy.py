import pytest

from acme import policy
from acme.choice import read_choice

DAY = 86_400
ALL = ["refund", "credit", "gift_card"]
CREDITS = ["credit", "gift_card"]
NOTHING = {"tier": "none", "amount": 0, "methods": []}


def plan(**changes):
    return {"name": "Annual", "contract": False, "term_days": 365, "methods": ALL} | changes


def offer(age, amount=36500, refunded=0, **changes):
    payment = {"charge": "ch_1", "paid_at": 1000, "amount": amount, "refunded": refunded}
    return policy.offer_for(plan(**changes), payment, 1000 + age)


@pytest.mark.parametrize(
    ("age", "tier", "amount", "methods"),
    [
        (0, "full", 36500, ALL),
        (31 * DAY - 1, "full", 36500, ALL),
        (31 * DAY, "prorated", 33400, CREDITS),
        (91 * DAY - 1, "prorated", 27500, CREDITS),
        (91 * DAY, "none", 0, []),
    ],
)
def test_the_tiers_end_with_day_30_and_day_90(age, tier, amount, methods):
    assert offer(age) == {"tier": tier, "amount": amount, "methods": methods}


def test_a_share_is_rounded_down():
    assert offer(31 * DAY, amount=50000)["amount"] == 45753


def test_an_earlier_refund_is_deducted():
    assert offer(DAY, refunded=500)["amount"] == 36000
    assert offer(60 * DAY, refunded=500)["amount"] == 30000
    assert offer(DAY, refunded=36500) == NOTHING


def test_nothing_is_due_without_a_payment_unused_time_or_an_allowed_method():
    assert policy.offer_for(plan(), None, 0) == NOTHING
    assert offer(45 * DAY, term_days=30) == NOTHING
    assert offer(45 * DAY, methods=["refund"]) == NOTHING


@pytest.mark.parametrize(
    ("amount", "contract", "needed"), [(50000, False, False), (50001, False, True), (0, True, True)]
)
def test_approval_is_needed_above_500_dollars_or_on_a_contract(amount, contract, needed):
    assert policy.needs_approval(plan(contract=contract), offer(0, amount)) is needed


def test_a_request_for_approval_lapses_after_seven_days():
    assert not policy.has_lapsed(5, 5 + 7 * DAY)
    assert policy.has_lapsed(5, 6 + 7 * DAY)


@pytest.mark.parametrize(
    ("reply", "method"),
    [
        ("REFUND", "refund"),
        ("Back on my credit card, please.", "refund"),
        ("A refund to the original payment method", "refund"),
        ("Store credit works.", "credit"),
        ("I will take the refund as a gift\ncard", "gift_card"),
        ("Giftcard\r\n\r\nOn 3 May, Acme wrote:\r\nrefund or credit?", "gift_card"),
        ("> refund\n> credit\nCredit\n-- \nAna, Gift Card Sales", "credit"),
        ("Refund or credit", None),
        ("I don\u2019t want a gift card", None),
        ("Anything but credit", None),
        ("How long does a refund take?", None),
        ("Thanks!", None),
        ("> refund", None),
    ],
)
def test_a_choice_is_read_only_where_it_is_plain(reply, method):
    assert read_choice(reply) == method
