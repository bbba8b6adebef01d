from tests.twins.stripe.account import DAY, HOUR, START, ids, refused

ANA = {"customer": "cus_ana"}
SENT = {"collection_method": "send_invoice", "days_until_due": 7}


def drafted(api, *amounts, **params):
    invoice = api.invoices.create(ANA | params)
    return api.invoices.add_lines(invoice.id, {"lines": [{"amount": amount} for amount in amounts]})


def test_pending_items_are_left_out_unless_asked_for(api):
    item = api.invoice_items.create(ANA | {"amount": 1000, "currency": "usd", "description": "Setup"})
    empty = api.invoices.finalize_invoice(api.invoices.create(ANA).id)
    assert (empty.status, empty.total, empty.parent) == ("paid", 0, None)
    invoice = api.invoices.create(ANA | {"pending_invoice_items_behavior": "include"})
    assert (invoice.status, invoice.billing_reason, invoice.number, invoice.total) == ("draft", "manual", None, 1000)
    assert invoice.lines.data[0].parent.invoice_item_details.invoice_item == item.id
    assert api.invoice_items.retrieve(item.id).invoice == invoice.id
    assert ids(api.invoice_items.list({"pending": True})) == []
    assert api.invoices.pay(invoice.id).status == "paid"
    assert api.amounts("charge.made") == [1000]
    assert refused(api.invoice_items.delete, item.id).code == "invoice_not_editable"
    assert refused(api.invoices.delete, invoice.id).message == "You can only delete draft invoices."
    assert ids(api.prices.list()) == ["price_pro"]


def test_a_pending_item_joins_the_next_renewal_and_a_negative_one_is_credit_once(api):
    api.invoice_items.create(ANA | {"amount": -5000})
    assert api.amounts("credit.issued") == [5000]
    api.world.advance(11 * DAY)
    assert (api.latest_invoice().total, api.customers.retrieve("cus_ana").balance) == (-200, -200)
    assert (api.amounts("credit.issued"), api.amounts("charge.made")) == ([5000], [])


def test_a_draft_follows_its_items(api):
    id = api.invoices.create(ANA).id
    item = api.invoice_items.create(ANA | {"invoice": id, "unit_amount_decimal": "250.0", "quantity": 2})
    assert api.invoice_items.update(item.id, {"quantity": 3}).amount == api.invoices.retrieve(id).total == 750
    first, second, third = ids(api.invoices.add_lines(id, {"lines": [{"amount": 100}, {"amount": 10}]}).lines)
    assert api.invoices.line_items.update(id, second, {"amount": 200}).amount == 200
    assert api.invoices.update_lines(id, {"lines": [{"id": third, "amount": 20}]}).total == 970
    gone = [{"id": second, "behavior": "unassign"}, {"id": third, "behavior": "delete"}]
    assert ids(api.invoices.remove_lines(id, {"lines": gone}).lines) == ids(api.invoices.line_items.list(id)) == [first]
    assert [each.amount for each in api.invoice_items.list({"pending": True})] == [200]
    assert api.invoice_items.delete(item.id).deleted
    assert api.invoices.retrieve(id).total == 0
    assert api.invoices.delete(id).deleted
    assert refused(api.invoices.retrieve, id).status == 404


def test_a_sent_invoice_falls_due(api):
    assert "must specify" in refused(api.invoices.create, ANA | {"collection_method": "send_invoice"}).message
    assert "send_invoice" in refused(api.invoices.send_invoice, drafted(api, 100).id).message
    invoice = api.invoices.send_invoice(drafted(api, 900, **SENT).id)
    assert (invoice.status, invoice.due_date, api.event_types()[-1]) == ("open", START + 7 * DAY, "invoice.sent")
    assert api.invoices.update(invoice.id, {"description": "Thanks"}).description == "Thanks"
    assert "Finalized" in refused(api.invoices.update, invoice.id, {"number": "7"}).message
    api.world.advance(7 * DAY)
    assert api.customers.retrieve("cus_ana").delinquent
    assert api.subscriptions.retrieve("sub_ana").status == "active"
    assert api.invoices.mark_uncollectible(invoice.id).status == "uncollectible"
    assert api.invoices.void_invoice(invoice.id).status == "void"


def test_only_auto_advance_collects_by_itself(api):
    idle, eager, stopped = drafted(api, 100), drafted(api, 200, auto_advance=True), drafted(api, 300, auto_advance=True)
    api.invoices.update(stopped.id, {"auto_advance": False})
    api.world.advance(HOUR)
    assert [api.invoices.retrieve(each.id).status for each in (idle, eager, stopped)] == ["draft", "paid", "draft"]


def test_a_credit_note_can_be_previewed_and_voided(api):
    invoice = api.invoices.finalize_invoice(drafted(api, 1000).id)
    wanted = {"invoice": invoice.id, "amount": 400}
    assert api.credit_notes.preview(wanted).pre_payment_amount == 400
    assert [line.amount for line in api.credit_notes.preview_lines.list(wanted)] == [400]
    assert api.amounts("credit.issued") == []
    note = api.credit_notes.create(wanted)
    assert api.credit_notes.void_credit_note(note.id).status == "void"
    assert "already" in refused(api.credit_notes.void_credit_note, note.id).message
    assert api.invoices.pay(invoice.id).amount_paid == 1000
    assert api.amounts("charge.made") == [1000]


def test_discounts_add_up_and_a_credit_note_gives_back_only_what_was_paid(api):
    half, flat = (api.coupons.create(off).id for off in ({"percent_off": 50}, {"amount_off": 100, "currency": "usd"}))
    id = api.invoices.create(ANA | {"discounts": [{"coupon": flat}]}).id
    lines = [{"amount": 1000, "discounts": [{"coupon": half}]}, {"amount": 250}, {"amount": 70, "discountable": False}]
    api.invoices.add_lines(id, {"lines": lines})
    invoice = api.invoices.pay(id)
    assert (invoice.subtotal, invoice.total) == (820, 720)
    assert [[part.amount for part in line.discount_amounts] for line in invoice.lines] == [[500, 66], [34], []]
    line = {"type": "invoice_line_item", "invoice_line_item": invoice.lines.data[0].id, "quantity": 1}
    assert api.credit_notes.create({"invoice": id, "lines": [line], "refund_amount": 434}).total == 434


def test_nothing_is_collected_from_a_deleted_customer(api):
    before, after = drafted(api, 100, auto_advance=True), drafted(api, 200)
    api.customers.delete("cus_ana")
    api.invoices.update(after.id, {"auto_advance": True})
    api.world.advance(HOUR)
    assert [api.invoices.retrieve(each.id).status for each in (before, after)] == ["draft", "draft"]
