"""Whatever happens to a customer, and whenever passes fall, the capture has the effects that the twins recorded."""

import random
from contextlib import suppress

import pytest

from tests.observe.stories import assert_true_to, small_pages
from tests.observe.support import SEED, usd

DAY = 86400
ONE_CUSTOMER = SEED | {"stripe": {name: items[:1] for name, items in SEED["stripe"].items()}}


def deeds(world, draw):
    def some(service, kind):
        names = [ref for ref, _ in world.served.inside(lambda: list(world.served.world.tables.items()))]
        return draw.choice([ref.split("/")[2] for ref in names if ref.startswith(f"{service}/{kind}/")] or ["1"])

    def stripe(path, kind=None, method="POST", **form):
        return lambda: world.stripe(method, path.format(kind and some("stripe", kind)), **form)

    def bill():
        invoice = world.stripe("POST", "invoices", customer="cus_ana")["id"]
        world.stripe("POST", "invoiceitems", customer="cus_ana", invoice=invoice, amount=900, currency="usd")
        world.stripe("POST", f"invoices/{invoice}/finalize")

    def card(name):
        method = world.stripe("POST", f"payment_methods/pm_card_{name}/attach", customer="cus_ana")["id"]
        world.stripe("POST", "customers/cus_ana", invoice_settings__default_payment_method=method)

    def update(**fields):
        return lambda: world.zendesk("PUT", f"tickets/{some('zendesk', 'ticket')}", **fields)

    return [
        lambda: world.stripe("POST", "refunds", charge=some("stripe", "charge"), amount=draw.randint(1, 900)),
        lambda: world.stripe("POST", "credit_notes", invoice=some("stripe", "invoice"), amount=50, credit_amount=50),
        lambda: card(draw.choice(["visa", "chargeCustomerFail", "pendingRefund", "refundFail"])),
        bill,
        stripe("invoices/{}/pay", "invoice"),
        stripe("invoices/{}/void", "invoice"),
        stripe("invoices/{}/mark_uncollectible", "invoice"),
        stripe("subscriptions", customer="cus_ana", **{"items[0][price]": "pro"}),
        stripe("subscriptions/{}", "subscription", cancel_at_period_end="true"),
        stripe("subscriptions/{}", "subscription", cancel_at_period_end="false"),
        stripe("subscriptions/{}", "subscription", "DELETE"),
        stripe("subscriptions/{}?prorate=true&invoice_now=true", "subscription", "DELETE"),
        stripe("customers/cus_ana/balance_transactions", amount=-70, currency="usd"),
        stripe("invoiceitems", customer="cus_ana", amount=-30, currency="usd"),
        stripe("invoiceitems/{}", "invoiceitem", "DELETE"),
        world.ticket,
        update(comment={"body": "Hello", "public": True}, status="pending"),
        update(comment={"body": "Note", "public": False}, status="open"),
        update(status="solved", assignee_email=world.env["ZENDESK_EMAIL"]),
        world.post,
        lambda: world.post(None, thread_ts=some("slack", "message").split(":")[1]),
        world.gift_card,
        lambda: world.square("payments", source_id="cnon:card-nonce-ok", amount_money=usd(900), customer_id="SQANA"),
        lambda: world.square("refunds", payment_id=some("square", "payment"), amount_money=usd(100)),
        lambda: world.wait(draw.choice([1, 100, 12 * DAY])),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
async def test_the_capture_has_each_effect_once_and_no_other(production, monkeypatch, seed):
    draw = random.Random(seed)
    world = production("{stripe: {}, zendesk: {}, square: {}, slack: {threads: 900d}, lag: 0s}", ONE_CUSTOMER)
    await world.checkpoint("received", refs=["sub_ana"])
    world.post()
    await world.observe()
    small_pages(monkeypatch)
    possible, passed = deeds(world, draw), world.now()
    for _ in range(50):
        with suppress(AssertionError):  # the vendor refused
            draw.choice(possible)()
        if draw.random() < 0.05 or world.now() - passed > 5 * DAY:
            await world.observe()
            passed = world.now()
    world.wait(3600)
    await world.observe()

    assert_true_to(world, await world.capture())
