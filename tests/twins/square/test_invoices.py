import pytest

from tests.twins.square.seller import DAY, SEED, covers, ids, line, refused, usd

ONE = "/v2/invoices/{invoice_id}"
ON_FILE = {"automatic_payment_source": "CARD_ON_FILE", "card_id": "ccof:ANA"}


def request(type, due="2026-12-01", **more):
    return {"request_type": type, "due_date": due} | more


def publish(seller, invoice):
    return seller.api.invoices.publish(invoice.id, version=invoice.version).invoice


@covers("POST /v2/invoices", f"POST {ONE}/publish", f"POST {ONE}/cancel")
def test_nothing_happens_until_it_is_published(seller):
    draft, invoices = seller.invoice(), seller.api.invoices
    assert (draft.status, draft.public_url, draft.invoice_number, seller.money_moved()) == ("DRAFT", None, "000001", [])
    with refused("BAD_REQUEST"):
        invoices.cancel(draft.id, version=0)
    sent = publish(seller, draft)
    assert (sent.status, sent.next_payment_amount_money.amount) == ("UNPAID", 1000) and sent.public_url
    with refused("FORBIDDEN", 403):
        seller.pay(order_id=sent.order_id)
    with refused("VERSION_MISMATCH"):
        invoices.cancel(draft.id, version=0)
    assert invoices.cancel(draft.id, version=sent.version).invoice.status == "CANCELED"
    assert seller.api.orders.get(sent.order_id).order.state == "CANCELED"
    assert seller.money_moved() == [("invoice.opened", 1000), ("invoice.voided", 1000)]


@covers(f"GET {ONE}")
def test_a_card_on_file_is_charged_on_each_due_date(seller):
    deposit = request("DEPOSIT", percentage_requested="25", **ON_FILE)
    draft = seller.invoice(deposit, request("BALANCE", "2026-12-10", **ON_FILE), scheduled_at="2026-12-02T10:00:00Z")
    assert publish(seller, draft).status == "SCHEDULED"
    for days, status in ((1, "PARTIALLY_PAID"), (8, "PAID")):
        seller.world.advance(days * DAY)
        assert seller.api.invoices.get(draft.id).invoice.status == status
    assert sorted(seller.money_moved()) == [
        ("charge.made", 250),
        ("charge.made", 750),
        ("invoice.opened", 1000),
        ("invoice.paid", 1000),
    ]
    assert seller.api.orders.get(draft.order_id).order.state == "COMPLETED"


@pytest.mark.parametrize("mishap", [lambda api: api.cards.disable("ccof:ANA"), lambda api: api.customers.delete("ANA")])
def test_a_charge_that_fails_leaves_it_unpaid(seller, mishap):
    id = publish(seller, seller.invoice(request("BALANCE", "2026-12-05", **ON_FILE))).id
    mishap(seller.api)
    seller.world.advance(30 * DAY)
    assert seller.api.invoices.get(id).invoice.status == "UNPAID" and seller.happened("charge.made") == []


@pytest.mark.parametrize(
    ("requests", "code"),
    [
        ([request("DEPOSIT", percentage_requested="10")], "BAD_REQUEST"),
        ([request("INSTALLMENT", fixed_amount_requested_money=usd(400))] * 2, "BAD_REQUEST"),
        ([request("BALANCE", percentage_requested="100")], "BAD_REQUEST"),
        ([request("BALANCE", **ON_FILE | {"card_id": "ccof:BEN"})], "INVALID_CARD"),
        ([request("BALANCE", "tomorrow")], "INVALID_DATE"),
    ],
)
def test_requests_that_are_refused(seller, requests, code):
    with refused(code):
        seller.invoice(*requests)


def test_an_order_has_one_invoice_and_then_keeps_its_total(seller):
    halves = [request("INSTALLMENT", percentage_requested="50")] * 2
    draft = seller.invoice(*halves, order_id=seller.order(line(101)).id)
    assert [each.computed_amount_money.amount for each in draft.payment_requests] == [50, 51]
    for order in (draft.order_id, seller.pay().order_id):
        with refused("BAD_REQUEST", field="invoice.order_id"):
            seller.invoice(order_id=order)
    with refused("BAD_REQUEST"):
        seller.api.orders.update(draft.order_id, order={"location_id": "LMAIN", "version": 1, "line_items": [line(1)]})


@covers(f"PUT {ONE}", f"DELETE {ONE}")
def test_update_and_delete(seller):
    draft, spare, invoices = seller.invoice(title="Tea"), seller.invoice(), seller.api.invoices
    edits = {
        "version": 0,
        "description": "Green",
        "payment_requests": [{"uid": draft.payment_requests[0].uid, "due_date": "2027-01-01"}],
    }
    edited = invoices.update(draft.id, invoice=edits, fields_to_clear=["title"]).invoice
    assert (edited.title, edited.description, edited.payment_requests[0].due_date) == (None, "Green", "2027-01-01")
    sent = publish(seller, edited)
    with refused("BAD_REQUEST"):
        invoices.update(sent.id, invoice={"version": sent.version, "primary_recipient": {"customer_id": "BEN"}})
    with refused("BAD_REQUEST"):
        invoices.delete(sent.id)
    invoices.delete(spare.id)
    assert seller.api.orders.get(spare.order_id).order.state == "CANCELED"
    with refused("NOT_FOUND", 404):
        invoices.get(spare.id)


@covers("GET /v2/invoices", "POST /v2/invoices/search")
def test_seeded_invoices_are_listed_and_found(open_seller):
    statuses = ["DRAFT", "UNPAID", "PAID", "CANCELED"]
    orders = [{"id": id, "customer_id": "BEN" if id == "PAID" else "ANA", "line_items": [line(9)]} for id in statuses]
    invoices = [{"id": f"inv:{id}", "order_id": id, "status": id, "payments": ["pay"]} for id in statuses]
    api = open_seller(SEED | {"orders": orders, "invoices": invoices}).api
    assert [invoice.status for invoice in api.invoices.list(location_id="LMAIN", limit=3)] == statuses[::-1]
    assert ids(api.invoices.list(location_id="LAIRPORT")) == []
    assert ids(
        api.invoices.search(query={"filter": {"location_ids": ["LMAIN"], "customer_ids": ["BEN"]}}).invoices
    ) == ["inv:PAID"]
    assert api.payments.get("pay").payment.order_id == "PAID"
