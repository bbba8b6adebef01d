"""Test clocks. A clock's customers live in its time, and the world's time passes them by."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

from pydantic import Field

from greenroom_core.outbox import Timer
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe import timers
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import (
    CHECKOUTS,
    CLOCK_TIMERS,
    CLOCKS,
    CREDIT_NOTES,
    CUSTOMERS,
    INVOICE_ITEMS,
    INVOICES,
    PAYMENT_INTENTS,
    PAYMENT_METHODS,
    SUBSCRIPTIONS,
)
from greenroom_stripe.objects import as_of, at_path, deleted, head, require
from greenroom_stripe.periods import DAY, next_boundary
from greenroom_stripe.resources import customers
from greenroom_stripe.webhooks import emit
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Page, Paged, page
from greenroom_stripe.wire.params import Moment, Params

LIFETIME = 30 * DAY
_PATH = "/v1/test_helpers/test_clocks"
_OF_A_CUSTOMER = (SUBSCRIPTIONS, INVOICES, INVOICE_ITEMS, CREDIT_NOTES, PAYMENT_INTENTS, PAYMENT_METHODS, CHECKOUTS)


class Advance(Params):
    frozen_time: Moment


class CreateClock(Advance):
    name: Annotated[str, Field(max_length=300)] | None = None


routes.retrieve(_PATH + "/{id}", CLOCKS, "test_clock")


@routes.get(_PATH, Paged)
def list_(tx: Transaction, params: Paged) -> Page:
    return page(tx, CLOCKS, params, _PATH)


@routes.post(_PATH, CreateClock)
def create(tx: Transaction, params: CreateClock) -> Record:
    clock = head(tx, CLOCKS.name, "clock") | params.model_dump()
    clock |= {"deletes_after": clock["created"] + LIFETIME, "status": "ready", "status_details": {}}
    timers.start(tx, "delete_clock", clock["id"], clock["deletes_after"])
    return emit(tx, "test_helpers.test_clock.created", tx.create(CLOCKS, clock))


@routes.post(_PATH + "/{id}/advance", Advance)
def advance(tx: Transaction, params: Advance, id: str) -> Record:
    """Answers `advancing`, as Stripe does, with the work already done: the next read finds the clock ready."""
    clock, target = at_path(tx, CLOCKS, id, "test_clock"), params.frozen_time
    if target <= clock["frozen_time"]:
        raise StripeError("The frozen time must be after the test clock's current frozen time.", "frozen_time")
    if target > (furthest := _furthest(tx, clock)):
        raise StripeError(
            f"The test clock can only advance to {furthest}: two intervals of its shortest subscription, or two years.",
            "frozen_time",
        )
    advancing = clock | {"status": "advancing", "status_details": {"advancing": {"target_frozen_time": target}}}
    emit(tx, "test_helpers.test_clock.advancing", advancing)
    while due := [timer for timer in tx.find(CLOCK_TIMERS, "clock", id) if timer["at"] <= target]:
        timer = min(due, key=lambda timer: (timer["at"], timer["order"]))
        tx.delete(CLOCK_TIMERS, timer["id"])
        with as_of(tx, timer["at"], id):
            timers.fire(tx, Timer(timer["action"], timer["payload"]))
    emit(tx, "test_helpers.test_clock.ready", tx.replace(CLOCKS, clock, frozen_time=target))
    return advancing


@routes.delete(_PATH + "/{id}")
def delete(tx: Transaction, params: Params, id: str) -> Record:
    at_path(tx, CLOCKS, id, "test_clock")
    _remove(tx, id)
    return deleted(CLOCKS, id)


def time_of(tx: Transaction, names: Iterable[object]) -> AbstractContextManager[None]:
    """Keep the time of the test clock, if there is one, that the records with these ids are on."""
    if tx.has_any(CLOCKS):
        for name in names:
            if isinstance(name, str) and (clock := _clock_of(tx, name)):
                return as_of(tx, clock["frozen_time"], clock["id"])
    return nullcontext()


@timers.on("delete_clock")
def _remove(tx: Transaction, id: str) -> None:
    with time_of(tx, [id]):
        for customer in tx.find(CUSTOMERS, "test_clock", id):
            customers.delete(tx, Params(), customer["id"])
    for timer in tx.find(CLOCK_TIMERS, "clock", id):
        tx.delete(CLOCK_TIMERS, timer["id"])
    timers.stop(tx, id, "delete_clock")
    emit(tx, "test_helpers.test_clock.deleted", require(tx, CLOCKS, id))
    tx.delete(CLOCKS, id)


def _clock_of(tx: Transaction, id: str) -> Record | None:
    records = [*(tx.get(kind, id) for kind in _OF_A_CUSTOMER), *tx.find(SUBSCRIPTIONS, "item", id)]
    customer = tx.get(CUSTOMERS, next((record["customer"] for record in records if record), None) or id)
    return tx.get(CLOCKS, (customer and customer["test_clock"]) or id)


def _furthest(tx: Transaction, clock: Record) -> int:
    running = [each for each in tx.find(SUBSCRIPTIONS, "test_clock", clock["id"]) if each["ended_at"] is None]
    intervals = [each["items"]["data"][0]["price"]["recurring"] for each in running]
    start = clock["frozen_time"]
    return min(
        next_boundary(start, each | {"interval_count": 2 * each["interval_count"]}, start)
        for each in intervals or [{"interval": "year", "interval_count": 1}]
    )
