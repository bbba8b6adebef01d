import pytest

from tests.twins.stripe.account import DAY, HOUR, PLAN, START, ids, refused


@pytest.mark.parametrize(
    ("terms", "charged"),
    [
        ({"percent_off": 25}, [3600, 4800, 4800]),
        ({"amount_off": 800, "currency": "usd", "duration": "repeating", "duration_in_months": 2}, [4000, 4000, 4800]),
        ({"percent_off": 12.5, "duration": "forever"}, [4200] * 3),
    ],
)
def test_a_discount_lasts_as_its_coupon_said_even_once_that_is_deleted(open_account, terms, charged):
    api = open_account(subscriptions=[])
    coupon = api.coupons.create(terms)
    id = api.subscriptions.create(PLAN | {"discounts": [{"coupon": coupon.id}]}).id
    assert api.coupons.retrieve(coupon.id).times_redeemed == 1
    assert api.coupons.delete(coupon.id).deleted
    api.world.advance(62 * DAY + HOUR)
    assert api.amounts("charge.made") == charged
    assert len(api.subscriptions.retrieve(id).discounts) == (terms.get("duration") == "forever")


def test_a_retention_offer_is_a_change_and_can_be_taken_back(api):
    api.coupons.create({"id": "STAY", "percent_off": 50, "duration": "forever"})
    api.news()
    offered = api.subscriptions.update("sub_ana", {"discounts": [{"coupon": "STAY"}], "expand": ["discounts"]})
    assert (offered.discounts[0].source.coupon, api.news()) == ("STAY", ["subscription.changed"])
    assert api.invoices.create_preview({"subscription": "sub_ana"}).total == 2400
    assert api.subscriptions.delete_discount("sub_ana").deleted
    assert api.invoices.create_preview({"subscription": "sub_ana"}).total == 4800
    assert refused(api.subscriptions.delete_discount, "sub_ana").status == 404


def test_unused_time_is_credited_at_the_discounted_price(api):
    coupon = api.coupons.create({"percent_off": 50})
    id = api.subscriptions.create(PLAN | {"discounts": [{"coupon": coupon.id}]}).id
    api.subscriptions.cancel(id, {"prorate": True})
    assert [item.amount for item in api.invoice_items.list()] == [-2400]


def test_coupons_run_out(api):
    assert refused(api.coupons.create, {"amount_off": 100}).param == "currency"
    once = api.coupons.create({"percent_off": 10, "max_redemptions": 1})
    dated = api.coupons.create({"percent_off": 10, "redeem_by": START + DAY})
    assert api.coupons.update(once.id, {"name": "Ten"}).name == "Ten"
    assert ids(api.coupons.list()) == [dated.id, once.id]
    api.subscriptions.create(PLAN | {"discounts": [{"coupon": once.id}]})
    api.world.advance(DAY)
    for coupon in (once, dated):
        assert refused(api.subscriptions.create, PLAN | {"discounts": [{"coupon": coupon.id}]}).code == "coupon_expired"


def test_promotion_codes(api):
    wanted = {"promotion": {"type": "coupon", "coupon": api.coupons.create({"percent_off": 10}).id}, "code": "Fall"}
    code = api.promotion_codes.create(wanted | {"max_redemptions": 1})
    assert "already exists" in refused(api.promotion_codes.create, wanted | {"code": "FALL"}).message
    assert ids(api.promotion_codes.list({"code": "fall", "active": True})) == [code.id]
    api.subscriptions.create(PLAN | {"discounts": [{"promotion_code": code.id}]})
    assert (api.amounts("charge.made"), api.promotion_codes.retrieve(code.id).active) == ([4320], False)
    assert "used up" in refused(api.promotion_codes.update, code.id, {"active": True}).message
    theirs = api.promotion_codes.create(wanted | {"customer": api.customers.create().id})
    assert (
        "this customer"
        in refused(api.subscriptions.create, PLAN | {"discounts": [{"promotion_code": theirs.id}]}).message
    )
    assert not api.promotion_codes.update(theirs.id, {"active": False}).active
