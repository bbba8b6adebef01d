import pytest

from tests.twins.square.seller import covers, ids, line, refused, usd

ONE = "/v2/orders/{order_id}"


def current(seller, id):
    return seller.api.orders.get(id).order


@covers("POST /v2/orders", "POST /v2/orders/calculate", f"GET {ONE}")
def test_discounts_come_before_taxes(seller):
    lines = [line(1000, "2", applied_discounts=[{"discount_uid": "tenth"}]), line(600)]
    discounts = [{"amount_money": usd(400)}, {"uid": "tenth", "percentage": "10", "scope": "LINE_ITEM"}]
    rules = {"discounts": discounts, "taxes": [{"percentage": "8.5"}]}
    preview = seller.api.orders.calculate(order={"location_id": "LMAIN", "line_items": lines} | rules).order
    assert preview.id is None and seller.world.entries("change") == []
    order = current(seller, seller.order(*lines, **rules).id)
    assert [(each.total_discount_money.amount, each.total_tax_money.amount) for each in order.line_items] == [
        (500, 128),
        (100, 42),
    ]
    assert order.total_money.amount == order.net_amount_due_money.amount == preview.total_money.amount == 2170


@pytest.mark.parametrize(
    ("lines", "fields", "code"),
    [
        ([line(1, "1.5")], {}, "INVALID_VALUE"),
        ([line(10**12, "2")], {}, "VALUE_TOO_HIGH"),
        ([{"name": "Tea", "quantity": "1"}], {}, "MISSING_REQUIRED_PARAMETER"),
        ([line(1, uid="a"), line(1, uid="a")], {}, "INVALID_VALUE"),
        ([line(1, applied_taxes=[{"tax_uid": "none"}])], {}, "INVALID_VALUE"),
        ([], {"discounts": [{"name": "Empty"}]}, "BAD_REQUEST"),
        ([], {"state": "COMPLETED"}, "BAD_REQUEST"),
    ],
)
def test_refusals(seller, lines, fields, code):
    with refused(code):
        seller.order(*lines, **fields)


@covers(f"PUT {ONE}", "POST /v2/orders/clone")
def test_an_update_is_sparse_and_needs_the_version(seller):
    orders = seller.api.orders
    id = seller.order(line(100, uid="a"), line(50, uid="b"), discounts=[{"uid": "d", "percentage": "50"}]).id
    edits = {"location_id": "LMAIN", "version": 1, "line_items": [{"uid": "a", "quantity": "3"}, line(7)]}
    order = orders.update(id, order=edits, fields_to_clear=["line_items[b]", "discounts"]).order
    assert ([each.total_money.amount for each in order.line_items], order.version) == ([300, 7], 2)
    with refused("VERSION_MISMATCH"):
        orders.update(id, order=edits)
    with refused("BAD_REQUEST"):
        orders.update(id, order={"location_id": "LMAIN", "version": 2, "state": "COMPLETED"})
    assert orders.update(id, order={"location_id": "LMAIN", "version": 2, "state": "CANCELED"}).order.closed_at
    with refused("BAD_REQUEST"):
        orders.update(id, order=edits | {"version": 3})
    copy = orders.clone(order_id=id).order
    assert (copy.state, copy.total_money.amount, copy.version) == ("DRAFT", 307, 1)
    with refused("BAD_REQUEST"):
        seller.pay(307, order_id=copy.id)


def test_a_payment_completes_its_order_and_is_that_customers(seller):
    id = seller.order(customer_id="ANA", location_id="LAIRPORT").id
    with refused("BAD_REQUEST"):
        seller.pay(999, order_id=id)
    payment = seller.pay(order_id=id, tip_money=usd(50))
    order = current(seller, id)
    assert (order.state, order.total_money.amount, order.net_amount_due_money.amount) == ("COMPLETED", 1050, 0)
    assert (order.tenders[0].payment_id, payment.location_id) == (payment.id, "LAIRPORT")
    with refused("BAD_REQUEST"):
        seller.pay(order_id=id)
    returned = current(seller, seller.refund(payment.id, 5).order_id)
    assert (returned.returns[0].source_order_id, returned.refunds[0].status) == (id, "PENDING")
    assert [effect["customer"] for effect in seller.world.effects() if "amount" in effect] == ["ANA", "ANA"]


@covers(f"POST {ONE}/pay")
def test_approved_payments_share_an_order(seller):
    id, orders = seller.order().id, seller.api.orders
    first, second, spare = (seller.pay(amount, order_id=id, autocomplete=False).id for amount in (600, 400, 5))
    with refused("BAD_REQUEST"):
        seller.api.payments.complete(first)
    with refused("BAD_REQUEST"):
        orders.pay(id, idempotency_key="k", payment_ids=[first, first])
    with refused("BAD_REQUEST"):
        orders.update(id, order={"location_id": "LMAIN", "version": 4, "state": "CANCELED"})
    assert orders.pay(id, idempotency_key="k", payment_ids=[first, second]).order.state == "COMPLETED"
    assert seller.api.payments.get(spare).payment.status == "CANCELED"
    assert seller.money_moved() == [("charge.made", 600), ("charge.made", 400)]
    assert orders.pay(seller.order(line(0)).id, idempotency_key="free").order.state == "COMPLETED"


@covers("POST /v2/orders/search", "POST /v2/orders/batch-retrieve")
def test_search(seller):
    def search(**params):
        return seller.api.orders.search(**{"location_ids": ["LMAIN"]} | params)

    anas, paid = seller.order(customer_id="ANA", source={"name": "shop"}).id, seller.pay().order_id
    away = seller.order(location_id="LAIRPORT").id
    first = search(limit=1)
    assert ids(first.orders + search(limit=1, cursor=first.cursor).orders) == [paid, anas]
    for filter in ({"customer_filter": {"customer_ids": ["ANA"]}}, {"source_filter": {"source_names": ["shop"]}}):
        assert [each.order_id for each in search(query={"filter": filter}, return_entries=True).order_entries] == [anas]
    closed = {"sort": {"sort_field": "CLOSED_AT"}, "filter": {"state_filter": {"states": ["COMPLETED"]}}}
    assert ids(search(query=closed).orders) == [paid]
    with refused("INVALID_VALUE"):
        search(query={"sort": closed["sort"]})
    assert (
        search(query={"filter": {"date_time_filter": {"created_at": {"end_at": "2026-01-01T00:00:00Z"}}}}).orders
        is None
    )
    assert ids(seller.api.orders.batch_get(order_ids=[away, "none", anas]).orders) == [away, anas]


@covers("POST /v2/locations/{location_id}/checkouts")
def test_a_checkout_makes_its_order(seller):
    order = {"order": {"location_id": "LMAIN", "line_items": [line(5)]}}
    checkout = seller.api.locations.checkouts("LMAIN", idempotency_key="k", order=order).checkout
    assert current(seller, checkout.order.id).total_money.amount == 5 and checkout.id in checkout.checkout_page_url


def test_a_paid_line_funds_one_gift_card(seller):
    order = seller.order(line(2500, uid="gift", item_type="GIFT_CARD"), line(1, uid="tea")).id
    card, sold = seller.card(), {"order_id": order, "line_item_uid": "gift"}
    with refused("BAD_REQUEST"):
        seller.activity(card, "ACTIVATE", **sold)
    seller.pay(2501, order_id=order)
    with refused("BAD_REQUEST"):
        seller.activity(card, "ACTIVATE", **sold | {"line_item_uid": "tea"})
    seller.activity(card, "ACTIVATE", **sold)
    with refused("BAD_REQUEST"):
        seller.activity(card, "LOAD", **sold)
    assert seller.standing(card) == ("ACTIVE", 2500) and seller.money_moved()[1:] == [("credit.issued", 2500)]
