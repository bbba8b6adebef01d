import pytest

from tests.twins.stripe.account import DAY, HOUR, PLAN, START, ids, refused

THEN = START - 365 * DAY


@pytest.fixture
def clocked(api):
    """A clock that stands a year back, and a subscription on it."""
    clock = api.test_helpers.test_clocks.create({"frozen_time": THEN})
    customer = api.customers.create({"test_clock": clock.id, "source": "tok_visa"})
    return clock.id, api.subscriptions.create(PLAN | {"customer": customer.id})


def test_a_clock_bills_its_own_customers_and_no_others(api, clocked):
    clocks, (id, subscription) = api.test_helpers.test_clocks, clocked
    assert (subscription.created, subscription.test_clock) == (THEN, id)
    assert clocks.advance(id, {"frozen_time": THEN + 31 * DAY}).status == "advancing"
    assert (clocks.retrieve(id).status, api.latest_invoice(subscription.id).status) == ("ready", "draft")
    clocks.advance(id, {"frozen_time": THEN + 31 * DAY + HOUR})
    assert (api.latest_invoice(subscription.id).status, api.latest_invoice().id) == ("paid", "in_1")
    assert api.subscriptions.cancel(subscription.id).ended_at == THEN + 31 * DAY + HOUR
    assert api.events.list().data[0].created == START


def test_the_worlds_time_passes_a_clock_by(api, clocked):
    api.world.advance(29 * DAY)
    assert api.latest_invoice(clocked[1].id).id == clocked[1].latest_invoice
    assert (ids(api.customers.list()), ids(api.subscriptions.list())) == (["cus_ana"], ["sub_ana"])
    assert ids(api.subscriptions.list({"test_clock": clocked[0]})) == [clocked[1].id]


def test_a_clock_has_limits_and_takes_its_customers_with_it(api, clocked):
    clocks, (id, subscription) = api.test_helpers.test_clocks, clocked
    for moment in (THEN, THEN + 63 * DAY):
        assert refused(clocks.advance, id, {"frozen_time": moment}).param == "frozen_time"
    assert ids(clocks.list()) == [id]
    assert clocks.delete(id).deleted
    assert api.customers.retrieve(subscription.customer).deleted
