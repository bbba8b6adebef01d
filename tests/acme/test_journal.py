"""What makes the app durable, without any vendor."""

import pytest

from acme.errors import Refused, Unavailable
from acme.journal import GaveUp, Journal, Later
from acme.store import Event, Store


@pytest.fixture
def restart(tmp_path):
    """Gives the store as a new process would find it."""
    return lambda: Store(tmp_path / "acme.db")


def failing(error):
    def do():
        raise error

    return do


def never():
    pytest.fail("this must not be called")


def test_a_step_that_ended_is_not_repeated_after_a_restart(restart):
    assert Journal(restart(), "a").once("pay", lambda: "re_1", find=never) == "re_1"
    assert Journal(restart(), "a").once("pay", never, find=never) == "re_1"
    assert Journal(restart(), "b").once("pay", lambda: "re_2") == "re_2"


@pytest.mark.parametrize(("found", "result"), [("re_1", "re_1"), (None, "re_2")])
def test_a_step_that_was_cut_short_is_looked_for_before_it_is_repeated(restart, found, result):
    with pytest.raises(SystemExit):
        Journal(restart(), "a").once("pay", failing(SystemExit()))
    assert Journal(restart(), "a").once("pay", lambda: "re_2", find=lambda: found) == result


def test_retries_wait_as_told_and_then_end(restart):
    journal, pauses = Journal(restart(), "a"), []
    for error in OSError("127.0.0.1:4242"), Unavailable("429", retry_after=30), Unavailable("500"):
        with pytest.raises(Later) as later:
            journal.once("pay", failing(error))
        pauses.append(later.value.seconds)
    assert pauses == [0.25, 30, 1.0]
    with pytest.raises(GaveUp, match="no usable answer came, and it may have taken effect"):
        journal.once("pay", failing(OSError("127.0.0.1:4242")))


def test_a_refusal_stands_until_the_step_is_reopened(restart):
    journal = Journal(restart(), "a")
    for do in failing(Refused("Slack answered 401")), never:
        with pytest.raises(GaveUp, match="Slack answered 401"):
            journal.once("alert", do)
    journal.reopen("alert")
    assert journal.once("alert", lambda: "posted") == "posted"


def test_a_postponed_event_holds_up_its_own_case_only(restart):
    store, forever = restart(), 2**32
    store.open_case("a", {"ticket": 1})
    store.add_event(Event("click", "a", "click", {}))
    store.open_case("b", {"ticket": 2})
    request = store.next_event(forever)
    store.postpone(request, 3600)
    assert (request.key, store.next_event(forever).key) == ("a", "b")
    store.finish(request, store.case("a"))
    assert restart().next_event(forever).id == "click"
