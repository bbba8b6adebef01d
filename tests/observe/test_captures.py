"""What a capture says of a case, held against what the observed world's own trace recorded."""

import pytest

from greenroom.errors import InputError
from greenroom.observe import neighbourhood
from greenroom.observe.reading import captured_keys, read_capture
from greenroom_core.effects import ADJUSTMENTS
from tests.observe.stories import assert_true_to, whole_case
from tests.observe.support import ALL, PLAN, SEED, WORKFLOW, effects, everything, only, seeded, story, usd

DAY = 86400


async def test_a_case_is_told_in_order_from_one_pass_after_the_fact(production, open_at, database_url):
    world = production()
    world.store = await open_at(database_url)
    await whole_case(world)

    coverage = await world.observe()

    capture = await world.capture()
    assert story(capture) == [
        *("ticket.opened", "received", "ticket.replied", "message.posted", "parked", "message.posted", "approved"),
        *("subscription.canceled", "canceled", "refund.issued", "refund.completed", "credit.issued", "credit.issued"),
        *("ticket.noted", "ticket.solved", "done"),
    ]
    assert_true_to(world, capture)
    assert capture.versions == {"1.0"} and capture.coverage == coverage
    earliest, latest = capture.spans[-1]
    assert all(each.problem is None and each.since <= earliest and latest <= each.until for each in coverage.values())
    assert capture.records["zendesk/ticket/1"]["status"] == "solved"
    assert (
        capture.records["stripe/subscription/sub_ana"]["items"]["data"][0]["price"]["recurring"]["interval"] == "month"
    )
    assert not any("ben" in record for record in capture.records)
    via = {entry.data["record"]: capture.cases[entry.seq].via for entry in capture.entries if entry.kind == "effect"}
    assert {record.split("/")[1]: how for record, how in via.items() if "message" not in record} == {
        "ticket": "named",
        "subscription": "named",
        "refund": "linked",
        "customer_balance_transaction": "party",
        "gift_card": "party",
    }
    (decision,) = (entry.data for entry in capture.entries if entry.kind == "decision")
    assert (decision["decision"], decision["person"], decision["key"]) == ("approve", ["maria"], "cancel-1")

    await world.observe(since=9 * DAY)
    assert [entry.data for entry in (await world.capture()).entries[1:]] == [each.data for each in capture.entries[1:]]


async def test_adjustments_are_observed_as_the_twins_record_them(production):
    def adjustments(entries):
        found = (each.data for each in entries if each.kind == "effect" and each.data["name"] in ADJUSTMENTS)
        return sorted((each["name"], each["record"], each["amount"]) for each in found)

    world = production()
    await world.checkpoint("received", refs=["sub_ana"])
    paid = world.stripe("GET", "subscriptions/sub_ana")["latest_invoice"]
    world.stripe("POST", "credit_notes", invoice=paid, amount=1000, refund_amount=100, out_of_band_amount=900)
    invoice = world.stripe("POST", "invoices", customer="cus_ana")["id"]
    world.stripe("POST", "invoiceitems", customer="cus_ana", invoice=invoice, amount=900, currency="usd")
    world.stripe("POST", f"invoices/{invoice}/finalize")
    note = world.stripe("POST", "credit_notes", invoice=invoice, amount=400)["id"]
    item = world.stripe("POST", "invoiceitems", customer="cus_ana", amount=-30, currency="usd")["id"]
    world.stripe("POST", "customers/cus_ana", balance=-70)
    card = world.gift_card()
    world.wait()
    world.stripe("POST", f"credit_notes/{note}/void")
    world.stripe("DELETE", f"invoiceitems/{item}")
    world.stripe("POST", "customers/cus_ana", balance=0)
    world.stripe("POST", f"invoices/{invoice}/mark_uncollectible")
    location = world.square("locations", False, "GET")["locations"][0]["id"]
    clearing = {"type": "CLEAR_BALANCE", "clear_balance_activity_details": {"reason": "REUSE_GIFTCARD"}}
    where = {"location_id": location, "gift_card_id": card["id"]}
    world.square("gift-cards/activities", gift_card_activity=clearing | where)

    await world.observe()

    capture = await world.capture()
    assert_true_to(world, capture)
    assert adjustments(capture.entries) == adjustments(world.served.entries())
    assert sorted(amount for *_, amount in adjustments(capture.entries)) == [30, 70, 400, 500, 900, 900]
    assert effects(capture, "record.changed") == []


async def test_no_body_name_address_card_number_or_credential_is_kept(production):
    world = production()
    gift = await whole_case(world)
    leak = {"metadata__note": "Dear Ana,\nwe are moving on.", "metadata__from": "Write to ANA@example.com."}
    leak["metadata__link"] = "/portal?email=ana%2Bbills%40example.com"
    world.stripe("POST", "refunds", charge="ch_ana", amount=1, metadata__key=world.env["STRIPE_API_KEY"], **leak)
    await world.checkpoint("mailed", claims=[{"effect": "mail.sent", "where": {"text": "We are on it"}}])
    await world.observe()

    stored = (await everything(world.store)).lower()

    hidden = ("example.com", "ruiz", "moving", "on it", "paid her", "please cancel", gift["gan"])
    secrets = [value for name, value in world.env.items() if name.endswith(("_KEY", "_TOKEN", "_SECRET"))]
    assert "sub_ana" in stored and [text for text in (*hidden, *secrets) if text.lower() in stored] == []
    assert {entry.data.get("text") or None for entry in (await world.capture()).entries} == {None}


async def test_bodies_and_addresses_are_kept_when_asked_and_that_cannot_change_midway(production):
    world = production(ALL.replace("{stripe", "{keep: [bodies, addresses], stripe"))
    await whole_case(world)
    await world.observe()

    capture = await world.capture()
    opened = effects(capture, "ticket.opened")[0].data
    assert (opened["requester"], opened["text"]) == ("ana@example.com", "We are moving.")
    assert effects(capture, "message.posted")[0].data["text"] == "Ana is moving."
    world.configure(ALL)
    with pytest.raises(InputError, match="--forget"):
        await world.observe()


async def test_the_status_before_a_cancellation_is_unknown_unless_it_was_read_in_time(production):
    world = production(only("stripe"))
    await world.checkpoint("parked", "early", refs=["sub_ben"])
    await world.observe()
    for name in ("ana", "ben"):
        world.stripe("DELETE", f"subscriptions/sub_{name}")
    await world.checkpoint("canceled", refs=["sub_ana"])
    await world.observe()

    late, early = await world.capture(), await world.capture("early")

    assert seeded(late, "stripe/subscription/sub_ana")["unknown"] == ["status"]
    assert "unknown" not in seeded(early, "stripe/subscription/sub_ben")
    assert seeded(early, "stripe/subscription/sub_ben")["after"]["status"] == "active"
    assert (story(late), story(early)) == (["subscription.canceled", "canceled"], ["parked", "subscription.canceled"])


@pytest.mark.parametrize("version", [None, "2025-02-24.acacia"])
async def test_stripes_other_ways_of_ending_and_paying_are_seen(production, version):
    settings = {"account": [{"api_version": version}]} if version else {}
    world = production(only("stripe"), {"stripe": SEED["stripe"] | settings})
    await world.checkpoint("received", refs=["sub_ana"])
    invoice = world.stripe("GET", "subscriptions/sub_ana")["latest_invoice"]
    for path, form in [
        ("subscriptions/sub_ana", {"cancel_at_period_end": "true"}),
        ("subscriptions/sub_ana", {"cancel_at_period_end": "false"}),
        ("credit_notes", {"invoice": invoice, "amount": 500, "refund_amount": 500}),
        ("credit_notes", {"invoice": invoice, "amount": 700, "credit_amount": 700}),
        ("credit_notes", {"invoice": invoice, "amount": 300, "credit_amount": 100, "refund_amount": 200}),
        ("invoiceitems", {"customer": "cus_ana", "amount": -250, "currency": "usd"}),
        ("customers/cus_ana", {"balance": -1000}),
    ]:
        world.stripe("POST", path, **form)
    world.stripe("DELETE", "subscriptions/sub_ben")
    await world.observe()
    world.wait(12 * DAY)
    world.stripe("POST", "subscriptions/sub_ana", cancel_at_period_end="true")
    await world.observe()
    world.served.world.entries[:] = [each for each in world.served.entries() if "sub_ben" not in str(each.data)]

    assert_true_to(world, await world.capture())


async def test_squares_changes_lie_between_the_reads_that_bound_them(production):
    plan = {"type": "SUBSCRIPTION_PLAN", "id": "CLUB", "subscription_plan_data": {"name": "Club"}}
    world = production(only("square"), {"square": SEED["square"] | {"catalog": [plan, PLAN]}})
    location = world.square("locations", False, "GET")["locations"][0]["id"]
    card = world.square("cards", source_id="cnon:card-nonce-ok", card={"customer_id": "SQANA"})["card"]["id"]
    terms = {"location_id": location, "customer_id": "SQANA", "plan_variation_id": "MONTHLY", "card_id": card}
    subscription = world.square("subscriptions", **terms)["subscription"]["id"]
    await world.checkpoint("parked", refs=[f"square/subscription/{subscription}"])
    await world.observe()
    await world.checkpoint("approved")
    world.square(f"subscriptions/{subscription}/cancel", False)
    payment = world.square("payments", False, "GET")["payments"][0]["id"]
    world.square("refunds", payment_id=payment, amount_money=usd(400))
    world.wait(600)
    await world.observe()

    capture = await world.capture()

    assert_true_to(world, capture)
    parked, approved = (capture.spans[entry.seq] for entry in capture.checkpoints)
    scheduled = capture.spans[effects(capture, "subscription.cancel_scheduled")[0].seq]
    assert parked.precedes(scheduled) and not approved.precedes(scheduled)
    assert "MONTHLY" in str(
        seeded(capture, "square/catalog_object/MONTHLY")["after"]["subscription_plan_variation_data"]
    )


async def test_what_is_older_than_the_coverage_is_the_seed(production):
    world = production()
    ticket, card = world.ticket(), world.post()
    world.zendesk("PUT", f"tickets/{ticket}", status="pending")
    world.stripe("POST", "refunds", charge="ch_ana", amount=100)
    world.wait(3 * DAY)
    await world.checkpoint("received", refs=[str(ticket), "sub_ana"])
    world.zendesk("PUT", f"tickets/{ticket}", comment={"body": "Done."}, status="open")
    world.wait()
    world.post(None, thread_ts=card)
    world.wait()
    world.stripe("POST", "refunds", charge="ch_ana", amount=200)

    await world.observe(since=DAY)

    capture = await world.capture()
    assert story(capture) == ["received", "ticket.replied", "message.posted", "refund.issued", "refund.completed"]
    assert seeded(capture, f"zendesk/ticket/{ticket}")["after"]["status"] == "pending"
    assert seeded(capture, "stripe/charge/ch_ana")["after"]["amount_refunded"] == 100


async def test_a_refund_that_may_be_of_either_of_a_customers_cases_is_ambiguous(production):
    world = production(only("stripe"))
    for key in ("cancel-1", "cancel-2"):
        await world.checkpoint("received", key, refs=["sub_ana"])
    await world.checkpoint("received", "cancel-22")
    world.stripe("POST", "refunds", charge="ch_ana", amount=100)
    await world.observe()

    capture = await world.capture()

    case = capture.cases[effects(capture, "refund.issued")[0].seq]
    assert (case.via, case.candidates) == ("ambiguous", ("cancel-1", "cancel-2"))
    assert not effects(await world.capture("cancel-22"), "refund.issued")


@pytest.mark.parametrize("key", ["cancel-7", "Order 7/b", "cancel:ana@example.com", "x" * 255])
async def test_a_key_that_a_record_carries_ties_it_although_its_checkpoint_comes_late(production, key):
    world = production(only("stripe"))
    began = world.now()
    world.wait()
    world.stripe("POST", "refunds", charge="ch_ben", amount=100, metadata__case=key)
    world.stripe("POST", "refunds", charge="ch_ana", amount=100, metadata__case=key + "7")
    await world.observe()
    await world.checkpoint("received", key, at=began)

    capture = await world.capture(key)

    assert story(capture) == ["received", "refund.issued", "refund.completed"]
    assert [key async for key in captured_keys(world.store, WORKFLOW)] == [capture.key]


async def test_a_resent_checkpoint_stands_once_at_its_first_arrival(production):
    world = production(only("stripe"))
    at = world.now()
    first = [await world.checkpoint("parked", id="1"), await world.checkpoint("asked", at=at)]
    arrived = (await world.capture()).checkpoints[1].at

    again = [await world.checkpoint("parked", id="1"), await world.checkpoint("asked", at=at)]
    await world.checkpoint("asked")

    checkpoints = (await world.capture()).checkpoints
    assert again == first and [each.data["name"] for each in checkpoints] == ["asked", "parked", "asked"]
    assert checkpoints[1].at == arrived


async def test_a_named_record_is_a_gap_until_it_has_been_read(production):
    world = production()
    await world.observe()
    await world.checkpoint("received", refs=["sub_ana", "sub_nobody", "our-own-id", "987", "stripe/charge/../x"])
    assert [gap.what for gap in (await world.capture()).gaps if gap.service == "stripe"] == [
        f"A checkpoint named {ref} after the last pass over stripe began." for ref in ("sub_ana", "sub_nobody")
    ]

    await world.observe()

    gaps = (await world.capture()).gaps
    assert [gap.what for gap in gaps] == ["A checkpoint names sub_nobody, and stripe has no such record."]


async def test_a_case_too_large_to_gather_says_so(production, monkeypatch):
    world = production()
    await whole_case(world)
    await world.observe()
    monkeypatch.setattr(neighbourhood, "MOST", 10)

    assert any("left out" in gap.what for gap in (await world.capture()).gaps)


async def test_keys_are_listed_by_period_and_workflow(production, open_at, database_url, monkeypatch):
    world = production(only("stripe"))
    world.store = await open_at(database_url)
    monkeypatch.setattr("greenroom.observe.reading._KEYS_AT_ONCE", 2)
    start = world.now() - 100
    for offset, key in enumerate(["d", "b", "a\0", "b", "c", "e"]):
        await world.checkpoint("step", key, at=start + offset)

    async def keys(workflow=WORKFLOW, **period):
        return [key async for key in captured_keys(world.store, workflow, **period)]

    assert await keys() == ["a\0", "b", "c", "d", "e"]
    assert await keys(since=start + 1, until=start + 5) == ["a\0", "b", "c"]
    assert await keys("another") == []
    unknown = await world.capture("f")
    assert unknown.checkpoints == [] and list(unknown.coverage) == ["stripe"]
    assert (await read_capture(world.store, "another", "b")).coverage == {}


async def test_a_record_of_an_unobserved_service_and_an_app_whose_clock_is_ahead_are_gaps(production):
    world = production(only("stripe"))
    await world.checkpoint("paid", refs=["square/gift_card/gftc:1"], at=world.now() + 100)
    await world.observe()

    assert [gap.what for gap in (await world.capture()).gaps] == [
        "A checkpoint names square/gift_card/gftc:1, and square is not observed.",
        "A checkpoint arrived 90 s before its `at`, which is more than the clock error.",
    ]
