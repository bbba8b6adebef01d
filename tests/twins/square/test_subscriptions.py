import pytest

from greenroom_core.clock import from_iso
from greenroom_core.errors import Invalid
from greenroom_square import SquareTwin
from tests.twins.square.seller import CLUB, DAY, SEED, covers, ids, line, phase, plan, refused, usd, variation

ONE = "/v2/subscriptions/{subscription_id}"
MEMBER = {"id": "sub", "customer_id": "ANA", "plan_variation_id": "MONTHLY", "created": "-40d"}


def charged(seller):
    return [effect["amount"] for effect in seller.world.effects("charge.made")]


def current(seller, id):
    return seller.api.subscriptions.get(id, include="actions").subscription


def history(seller, id):
    return [(event.subscription_event_type, event.effective_date) for event in seller.api.subscriptions.list_events(id)]


def next_billing(seller, id):
    return seller.world.inside(lambda: SquareTwin().next_billing(seller.world.world.begin("square", "person"), id))


def with_plan(*phases, **more):
    return SEED | {"catalog": [plan("CLUB", variation("MONTHLY", *phases, **more))]}


@covers("POST /v2/subscriptions", f"GET {ONE}")
def test_each_cycle_is_invoiced_and_charged(club):
    made = club.subscribe(tax_percentage="10")
    assert (made.status, made.start_date, made.charged_through_date) == ("ACTIVE", "2026-12-01", "2027-01-01")
    assert sorted(club.happened()) == ["charge.made", "invoice.opened", "invoice.paid", "subscription.created"]
    assert next_billing(club, made.id) == from_iso("2027-01-01")
    club.world.advance(31 * DAY)
    newer, older = current(club, made.id).invoice_ids
    assert [older] == made.invoice_ids and charged(club) == [3410, 3410]
    paid = club.world.effects("invoice.paid")[1]
    assert {
        "id": newer,
        "subscription": made.id,
        "customer": "ANA",
        "amount": 3410,
        "by": "clock",
    }.items() <= paid.items()
    assert club.happened("subscription") == ["subscription.created"]


def test_a_seeded_member_is_refunded_by_way_of_invoice_order_and_tender(open_seller):
    seller = open_seller(CLUB | {"subscriptions": [MEMBER | {"invoices": ["i1", "i2"], "payments": ["p1", "p2"]}]})
    assert current(seller, "sub").invoice_ids == ["i2", "i1"]
    invoice = seller.api.invoices.get("i2").invoice
    (tender,) = seller.api.orders.get(invoice.order_id).order.tenders
    assert (invoice.status, tender.payment_id, tender.type) == ("PAID", "p2", "CARD")
    for amount, status in ((100, "PARTIALLY_REFUNDED"), (3000, "REFUNDED")):
        seller.refund("p2", amount)
        seller.world.advance(5)
        assert seller.api.invoices.get("i2").invoice.status == status
    assert "square/invoice/i2" in seller.links("square/payment/p2")["records"]
    assert "square/subscription/sub" in seller.links("square/invoice/i2")["records"]
    assert current(seller, "sub").status == "ACTIVE" and seller.happened("invoice") == []


@covers(f"POST {ONE}/cancel")
def test_cancel_is_at_the_periods_end_and_judged_at_the_call(open_seller):
    seller = open_seller(CLUB | {"subscriptions": [MEMBER]})
    api, answer = seller.api.subscriptions, seller.api.subscriptions.cancel("sub")
    assert (answer.subscription.status, answer.subscription.canceled_date) == ("ACTIVE", "2026-12-22")
    assert [(action.type, action.effective_date) for action in answer.actions] == [("CANCEL", "2026-12-22")]
    assert api.get("sub").subscription.actions is None and current(seller, "sub").actions == answer.actions
    for again in (api.cancel, api.pause, api.resume):
        with refused("BAD_REQUEST") as caught:
            again("sub")
        assert "already has a pending cancel date of `2026-12-22`" in caught.value.errors[0].detail
    seller.world.advance(90 * DAY)
    assert seller.happened() == ["subscription.cancel_scheduled", "subscription.canceled"]
    entries = seller.world.entries()
    assert entries[seller.world.entries("effect")[1].cause].cause == seller.world.entries("call")[0].seq
    assert current(seller, "sub").status == "CANCELED"
    with refused("BAD_REQUEST"):
        api.update("sub", subscription={"canceled_date": None})
    with pytest.raises(Invalid):
        next_billing(seller, "sub")


@covers(f"PUT {ONE}")
def test_update_undoes_a_cancellation_but_cannot_move_it(club):
    id, api = club.subscribe().id, club.api.subscriptions
    version = api.cancel(id).subscription.version
    for edits, code in (
        ({"canceled_date": "2026-12-02"}, "BAD_REQUEST"),
        ({"version": version - 1}, "VERSION_MISMATCH"),
        ({"card_id": "ccof:BEN"}, "INVALID_CARD"),
    ):
        with refused(code):
            api.update(id, subscription=edits)
    assert api.update(id, subscription={"canceled_date": None, "version": version}).subscription.canceled_date is None
    api.update(id, subscription={"price_override_money": usd(50)})
    club.world.advance(31 * DAY)
    assert charged(club) == [3100, 50]
    assert club.happened("subscription")[2:] == ["subscription.resumed", "subscription.changed"]


@pytest.mark.parametrize("terms", [{"price_override_money": usd(50)}, {"tax_percentage": "5"}, {"card_id": None}])
def test_undoing_a_cancellation_does_not_hide_new_terms(club, terms):
    id, api = club.subscribe().id, club.api.subscriptions
    api.cancel(id)
    api.update(id, subscription={"canceled_date": None} | terms)
    assert club.happened("subscription")[2:] == ["subscription.resumed", "subscription.changed"]


@covers(f"POST {ONE}/pause", f"GET {ONE}/events")
def test_a_pause_skips_whole_cycles(club):
    id = club.subscribe().id
    answer = club.api.subscriptions.pause(id, pause_cycle_duration=2, pause_reason="Away")
    assert [(each.type, each.effective_date) for each in answer.actions] == [
        ("PAUSE", "2027-01-01"),
        ("RESUME", "2027-03-01"),
    ]
    assert answer.subscription.status == "ACTIVE"
    club.world.advance(70 * DAY)
    assert (current(club, id).status, charged(club)) == ("PAUSED", [3100])
    club.world.advance(20 * DAY)
    assert (current(club, id).status, charged(club)) == ("ACTIVE", [3100, 3100])
    assert history(club, id)[1:] == [("PAUSE_SUBSCRIPTION", "2027-01-01"), ("RESUME_SUBSCRIPTION", "2027-03-01")]


@covers(f"DELETE {ONE}/actions/{{action_id}}")
def test_a_pause_that_has_not_begun_is_deleted_not_resumed(club):
    id, api = club.subscribe().id, club.api.subscriptions
    with refused("BAD_REQUEST"):
        api.resume(id)
    with refused("INVALID_DATE"):
        api.pause(id, resume_effective_date="2027-01-15")
    with refused("CONFLICTING_PARAMETERS"):
        api.pause(id, pause_cycle_duration=1, resume_effective_date="2027-05-01")
    pause, _ = api.pause(id, resume_effective_date="2027-02-01").actions
    with refused("INVALID_DATE"):
        api.resume(id)
    assert api.delete_action(id, pause.id).subscription.actions is None
    with refused("NOT_FOUND", 404):
        api.delete_action(id, pause.id)
    club.world.advance(31 * DAY)
    assert charged(club) == [3100, 3100]


@covers(f"POST {ONE}/resume")
@pytest.mark.parametrize(
    ("timing", "prorate", "status", "amounts"),
    [
        ("IMMEDIATE", True, "ACTIVE", [2100]),
        ("IMMEDIATE", False, "ACTIVE", [3100]),
        ("END_OF_BILLING_CYCLE", True, "PAUSED", []),
    ],
)
def test_resuming_within_a_cycle(open_seller, timing, prorate, status, amounts):
    seller = open_seller(with_plan(phase(3100), can_prorate=prorate))
    id = seller.subscribe().id
    seller.api.subscriptions.pause(id)
    seller.world.advance(41 * DAY)
    assert seller.api.subscriptions.resume(id, resume_change_timing=timing).subscription.status == status
    seller.world.advance(21 * DAY)
    assert charged(seller) == [3100, *amounts, 3100] and "subscription.resumed" in seller.happened()


@covers(f"POST {ONE}/swap-plan", "POST /v2/subscriptions/bulk-swap-plan")
def test_a_swap_begins_with_the_next_cycle(club):
    first, second, api = club.subscribe().id, club.subscribe().id, club.api.subscriptions
    assert api.swap_plan(first, new_plan_variation_id="WEEKLY").subscription.plan_variation_id == "MONTHLY"
    with refused("BAD_REQUEST"):
        api.swap_plan(first, new_plan_variation_id="WEEKLY")
    bulk = api.bulk_swap_plan(new_plan_variation_id="WEEKLY", old_plan_variation_id="MONTHLY", location_id="LMAIN")
    assert bulk.affected_subscriptions == 1
    club.world.advance(38 * DAY)
    assert charged(club) == [3100, 3100, 700, 700, 700, 700] and history(club, second)[1] == (
        "PLAN_CHANGE",
        "2027-01-01",
    )


def test_phases_run_from_a_free_trial_to_the_plans_end(open_seller):
    seller = open_seller(with_plan(phase(0, "WEEKLY", periods=1), phase(500, periods=2)))
    made = seller.subscribe()
    assert (made.invoice_ids, made.charged_through_date) == (None, "2026-12-08")
    seller.world.advance(200 * DAY)
    ended = current(seller, made.id)
    assert (ended.status, ended.completed_date, charged(seller)) == ("COMPLETED", "2027-02-08", [500, 500])


def test_a_later_start_in_another_zone_keeps_the_31st(club):
    made = club.subscribe(start_date="2027-01-31", timezone="America/New_York")
    assert (made.status, charged(club), next_billing(club, made.id)) == ("PENDING", [], from_iso("2027-01-31T05:00Z"))
    club.world.advance(90 * DAY)
    assert (current(club, made.id).charged_through_date, len(charged(club))) == ("2027-03-31", 2)


def test_a_canceled_date_within_a_cycle_prorates_it(club):
    id = club.subscribe(canceled_date="2027-01-11").id
    club.world.advance(90 * DAY)
    assert (current(club, id).status, charged(club)) == ("CANCELED", [3100, 1000])


def test_a_relative_phase_bills_its_order_template(open_seller):
    seller = open_seller(with_plan({"cadence": "MONTHLY", "pricing": {"type": "RELATIVE"}}))
    with refused("BAD_REQUEST", field="phases"):
        seller.subscribe()
    seller.subscribe(phases=[{"ordinal": 0, "order_template_id": seller.order(line(250, "3"), state="DRAFT").id}])
    assert charged(seller) == [750]


@pytest.mark.parametrize(("card", "failures"), [("declined", 1), ("none", 0)])
def test_an_unpaid_subscription_stays_active(open_seller, card, failures):
    seller = open_seller(CLUB | {"customers": [SEED["customers"][0] | {"card": card}], "subscriptions": [MEMBER]})
    seller.world.advance(25 * DAY)
    assert [invoice.status for invoice in seller.api.invoices.list(location_id="LMAIN")] == ["UNPAID"] * 3
    assert (current(seller, "sub").status, len(seller.happened("charge.failed"))) == ("ACTIVE", failures)


def test_a_customer_without_an_address_deactivates_it(club):
    id = club.subscribe().id
    club.api.customers.update("ANA", email_address=None)
    club.world.advance(31 * DAY)
    assert current(club, id).status == "DEACTIVATED" and charged(club) == [3100]
    assert list(club.api.subscriptions.list_events(id))[-1].info.code == "CUSTOMER_NO_EMAIL"
    with refused("CUSTOMER_MISSING_EMAIL"):
        club.api.subscriptions.resume(id)
    club.api.customers.update("ANA", email_address="ana@example.com")
    assert club.api.subscriptions.resume(id).subscription.status == "ACTIVE" and charged(club) == [3100, 3100]


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ({"plan": "CLUB"}, "BAD_REQUEST"),
        ({"customer_id": "NOBODY"}, "CUSTOMER_NOT_FOUND"),
        ({"card_id": "ccof:BEN"}, "INVALID_CARD"),
        ({"start_date": "2026-11-30"}, "INVALID_DATE"),
        ({"canceled_date": "2026-12-01"}, "INVALID_DATE"),
        ({"timezone": "Mars/Base"}, "INVALID_VALUE"),
        ({"tax_percentage": "7%"}, "INVALID_VALUE"),
    ],
)
def test_refusals(club, params, code):
    with refused(code):
        club.subscribe(**params)
    assert club.world.entries("change") == []


@covers("POST /v2/subscriptions/search")
def test_only_a_key_stops_a_second_subscription(club):
    bens = club.subscribe(customer_id="BEN", card_id=None, location_id="LAIRPORT").id
    keyed, repeat, plain = (club.subscribe(idempotency_key=key).id for key in ("k", "k", None))
    search = club.api.subscriptions.search
    assert keyed == repeat and ids(search().subscriptions) == [bens, keyed, plain]
    query = {"filter": {"customer_ids": ["ANA"]}}
    first = search(query=query, limit=1)
    assert ids(first.subscriptions + search(query=query, cursor=first.cursor).subscriptions) == [keyed, plain]
    club.api.subscriptions.cancel(bens)
    (found,) = search(query={"filter": {"location_ids": ["LAIRPORT"]}}, include=["actions"]).subscriptions
    assert (found.id, found.actions[0].type) == (bens, "CANCEL")
