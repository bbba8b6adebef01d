"""Paging, going on after a kill or a failure, and what the coverage then claims."""

import asyncio

import pytest

from greenroom.store.observations import Ledger
from tests.observe.stories import be_busy, small_pages
from tests.observe.support import SEED, effects, only, seeded, story

DAY = 86400
ANA = ["sub_ana", "square/customer/SQANA"]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("service", ["stripe", "zendesk", "square", "slack"])
async def test_a_kill_inside_every_pages_transaction_loses_and_doubles_nothing(production, monkeypatch, service):
    world = production(only(service))
    await world.checkpoint("received", refs=ANA)
    name = be_busy(world, service)
    small_pages(monkeypatch)
    settle, turns = Ledger.settle, []

    async def die_every_other_time(self, *args):
        await settle(self, *args)
        turns.append(args)
        if len(turns) % 2:
            raise Killed

    monkeypatch.setattr(Ledger, "settle", die_every_other_time)
    async with world.watching() as watcher:
        while (await watcher.coverage())[0].until is None:
            with pytest.raises(Killed):
                await watcher.passes[service].make()

    assert any(next_page for _, next_page in turns) and len(world.reads()) == len(turns) < 100
    seen = sorted(each.data["id"] for each in effects(await world.capture(), name))
    assert seen == sorted(each["id"] for each in world.served.effects(name))


async def test_two_observers_may_share_a_store(production, open_at, database_url, monkeypatch):
    world = production()
    world.store = await open_at(database_url)
    await world.checkpoint("received", refs=ANA)
    names = [be_busy(world, service, 3) for service in ("stripe", "zendesk", "square", "slack")]
    small_pages(monkeypatch)

    await asyncio.gather(world.observe(), world.observe())

    told = story(await world.capture())
    assert [told.count(name) for name in names] == [3, 3, 3, 3]


async def test_full_pages_have_the_vendors_sizes_and_a_later_pass_reads_only_what_is_new(production):
    world = production(only("stripe"))
    await world.checkpoint("received", refs=ANA)
    for _ in range(60):
        world.stripe("POST", "refunds", charge="ch_ana", amount=1)
    await world.observe()
    pages = [read for read in world.reads() if read["path"] == "/v1/events"]
    assert [len(page["response"]["data"]) for page in pages] == [100, 20]
    assert pages[1]["params"]["starting_after"] == pages[0]["response"]["data"][-1]["id"]
    before = len(world.reads())

    await world.observe()

    assert [(read["path"], read["response"]["data"]) for read in world.reads()[before:]] == [("/v1/events", [])]
    assert len(effects(await world.capture(), "refund.issued")) == 60


async def test_a_ticket_that_changes_between_two_pages_is_not_missed(production, monkeypatch):
    world = production(only("zendesk"))
    await world.checkpoint("received")
    be_busy(world, "zendesk")

    def change_the_oldest(read):
        if len(world.reads()) == 1:
            world.wait()
            world.zendesk("PUT", "tickets/1", priority="high")

    small_pages(monkeypatch, change_the_oldest)
    await world.observe()

    assert len(effects(await world.capture(), "ticket.opened")) == 5


async def test_a_stored_cursor_that_has_expired_starts_its_list_again(production, monkeypatch):
    world = production(only("slack", "channels: [approvals]"))
    await world.checkpoint("received")
    be_busy(world, "slack")
    small_pages(monkeypatch)
    world.served.arm(when="slack * /api/conversations.history", do="refuse", code="invalid_cursor", nth=2)

    assert (await world.observe())["slack"].problem is None

    assert len(effects(await world.capture(), "message.posted")) == 5


async def test_a_service_that_cannot_be_read_keeps_its_old_coverage_and_stops_no_other(production):
    world = production()
    await world.checkpoint("received", refs=ANA)
    first = await world.observe()
    world.stripe("POST", "refunds", charge="ch_ana", amount=1)
    key, world.env["STRIPE_API_KEY"] = world.env["STRIPE_API_KEY"], "rk_test_revoked"

    second = await world.observe()

    assert "(401). Check STRIPE_API_KEY" in second["stripe"].problem and second["stripe"].until == first["stripe"].until
    assert second["slack"].problem is None and second["slack"].until > first["slack"].until
    world.env["STRIPE_API_KEY"] = key
    third = await world.observe()
    assert (third["stripe"].problem, third["stripe"].since) == (None, first["stripe"].since)
    assert "refund.issued" in story(await world.capture())


async def test_another_account_does_not_continue_the_coverage(production, serve):
    world = production(only("zendesk"))
    first = (await world.observe())["zendesk"]
    world.env = serve().env

    second = (await world.observe())["zendesk"]

    assert "--forget" in second.problem and second.until == first.until


async def test_a_first_pass_that_fails_part_way_covers_nothing(production):
    world = production(only("zendesk"))
    world.ticket()
    world.served.arm(when="zendesk GET /api/v2/tickets/1/audits", do="server_error", times="always")

    coverage = (await world.observe())["zendesk"]

    assert (coverage.since, coverage.until) == (None, None) and "audits failed (500)" in coverage.problem


async def test_the_coverage_goes_back_no_further_than_the_vendor_keeps(production):
    world = production()
    coverage = await world.observe(since=500 * DAY)
    days = {service: (world.now() - each.since) / DAY for service, each in coverage.items()}
    assert days == {"stripe": 30, "zendesk": 120, "square": 365, "slack": 500}


@pytest.mark.parametrize(("away", "covered"), [(29, 36), (31, 30)])
async def test_an_absence_longer_than_stripe_keeps_events_ends_the_coverage(production, away, covered):
    world = production(only("stripe"), {})
    await world.observe()
    world.wait(away * DAY)
    assert round((world.now() - (await world.observe())["stripe"].since) / DAY) == covered


async def test_a_record_that_changed_in_such_an_absence_is_read_again(production, open_at, database_url):
    world = production(only("stripe"))
    world.store = await open_at(database_url)
    await world.checkpoint("received", "earlier", refs=["sub_ana"])
    await world.observe()
    world.stripe("DELETE", "subscriptions/sub_ana")
    world.wait(31 * DAY)

    for name in ("received", "parked"):
        await world.checkpoint(name, refs=["sub_ana"])
        await world.observe()

    assert seeded(await world.capture(), "stripe/subscription/sub_ana")["after"]["status"] == "canceled"
    assert [read["path"] for read in world.reads()].count("/v1/subscriptions/sub_ana") == 2


async def test_a_write_that_the_list_shows_late_is_found_within_the_declared_lag(production):
    world = production("{square: {lag: 30s}, clock_error: 2s}", SEED | {"lag": {"search": "25s"}})
    await world.checkpoint("received", refs=ANA)
    be_busy(world, "square", 1)
    paid = world.now()

    coverage = (await world.observe())["square"]

    assert coverage.until == world.now() - 32 < paid and not effects(await world.capture(), "charge.made")
    world.wait(30)
    assert (await world.observe())["square"].until > paid and effects(await world.capture(), "charge.made")


@pytest.mark.parametrize("sign", ["date", "stamp"])
async def test_a_clock_that_is_further_off_than_declared_widens_the_error(production, sign):
    world = production(only("stripe"))
    await world.checkpoint("received", refs=ANA)
    world.stripe("DELETE", "subscriptions/sub_ana")
    if sign == "date":
        world.date = world.now() + 10 - 91
    else:
        world.behind = 100

    await world.observe()

    capture = await world.capture()
    (canceled,) = effects(capture, "subscription.canceled")
    assert capture.coverage["stripe"].clock_error == 90
    assert capture.spans[canceled.seq] == (canceled.at - 90, canceled.at + 91)


async def test_only_chosen_channels_are_read_and_a_new_one_from_the_start(production):
    world = production(only("slack", "channels: ['#approvals'], threads: 1s"))
    await world.checkpoint("received")
    world.post()
    world.post(channel="COTHER")
    assert (await world.observe())["slack"].channels == {"approvals", "CAPPROVALS"}
    assert story(await world.capture()) == ["received", "message.posted"]

    world.configure(only("slack", "channels: [approvals, aprovals]"))
    assert "no channel 'aprovals'" in (await world.observe())["slack"].problem
    world.configure(only("slack", "channels: [approvals, COTHER], threads: 1s"))

    assert "other" in (await world.observe())["slack"].channels
    assert story(await world.capture()) == ["received", "message.posted", "message.posted"]


async def test_an_edit_is_seen_and_a_button_that_it_removed_still_ties_the_message(production):
    world = production(only("slack"))
    await world.checkpoint("received")
    button = {"type": "button", "text": {"type": "plain_text", "text": "Approve"}, "value": "cancel-1"}
    card = world.post(None, blocks=[{"type": "actions", "elements": [button]}])
    await world.observe()
    world.slack("chat.update", channel="CAPPROVALS", ts=card, text="Approved.")
    await world.observe()

    assert story(await world.capture()) == ["received", "message.posted", "message.updated"]
