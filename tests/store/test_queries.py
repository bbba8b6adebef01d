"""A query from text, and the summary of a case."""

import orjson
import pytest

from greenroom.judge.results import Attribution
from greenroom.queries import QueryError, case_summary, parse_limit, parse_query
from greenroom.store import Query
from greenroom_core.trace import Entry
from tests.store.samples import add, entries, run


def test_every_parameter_is_read(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1798192800.0)
    same = {"run": "r", "key": " 1.10", "service": "stripe", "kind": "effect", "effect": "money.out", "record": "a/b"}
    rest = {"since": "1h 30m", "until": "2026-12-25T11:00:00+01:00", "after_seq": "7", "after": "1.2", "limit": "5"}
    assert parse_query(same | rest) == Query(**same, since=1798192800.0 - 5400, until=1798192800.0, after_seq=7)
    assert parse_query({"since": "2026-12-25"}) == Query(since=1798192800.0 - 36000)
    assert (parse_limit(rest), parse_limit({})) == (5, 100)


@pytest.mark.parametrize(
    ("params", "field", "hint"),
    [
        ({"servce": "stripe"}, "servce", "Did you mean 'service'?"),
        ({"\udcff": ""}, "\\udcff", "There is no parameter"),
        ({"effect": "refund.isued"}, "effect", "Did you mean 'refund.issued'?"),
        ({"effect": "money"}, "effect", "Did you mean 'money.out'?"),
        ({"kind": "x" * 10**6}, "kind", "The kinds are seed"),
        ({"record": "\udcff"}, "record", "not valid UTF-8"),
        ({"since": "yesterday"}, "since", "such as 30m, 2h or 7d"),
        ({"since": "7"}, "since", "such as 30m"),
        ({"until": "2026-13-01"}, "until", "such as 2026-12-25T10:00:00Z"),
        ({"until": "99999999d"}, "until", "100 years"),
        ({"since": "1h", "until": "2h"}, "until", "Swap them"),
        ({"after_seq": "9" * 5000}, "after_seq", "whole number"),
        ({"after": "abc"}, "after", "not a cursor"),
        ({"limit": "0"}, "limit", "from 1"),
        ({"limit": "1.5"}, "limit", "whole number"),
    ],
)
def test_a_mistake_names_its_field(params, field, hint):
    with pytest.raises(QueryError) as caught:
        parse_query(params)
    assert caught.value.field == field
    assert hint in str(caught.value)
    assert len(str(caught.value).encode()) < 1000


def test_a_page_of_the_api_has_a_largest_size():
    with pytest.raises(QueryError, match="1 to 1,000"):
        parse_limit({"limit": "1001"})


def effect(name, service="stripe", **fields):
    return "effect", {"name": name, "service": service, "id": "1", "record": f"{service}/x/1", "by": "app", **fields}


async def test_a_case_is_joined_across_the_services(store):
    mine, other = Attribution("k", "linked"), Attribution("other", "linked")
    facts = [
        (effect("ticket.opened", "zendesk", ticket=7, text="Please cancel"), mine),
        (effect("message.posted", "slack", text="May I?"), mine),
        (("decision", {"decision": "approve", "user": "maria", "amount": 1200}), mine),
        (effect("refund.issued", amount=1200, currency="usd"), mine),
        (effect("refund.completed", amount=1200, currency="usd"), mine),
        (effect("refund.issued", "square", amount=5, currency="usd"), mine),
        (effect("refund.failed", "square", amount=5, currency="usd"), mine),
        (effect("credit.issued", amount=300, currency="eur"), mine),
        (effect("charge.failed", amount=1, currency="gbp"), mine),
        (effect("refund.issued", amount=99, currency="usd"), other),
        (effect("refund.issued", amount=77, currency="usd"), Attribution(None, "ambiguous", ("k", "other"))),
        (effect("refund.issued", amount=66, currency="usd"), Attribution(None, "ambiguous", ("j", "other"))),
        (effect("subscription.canceled", subscription="sub_1"), mine),
        (effect("mail.sent", "mailbox", subject="Done"), mine),
        (("checkpoint", {"name": "refund.issued", "state": {"amount": 10**6, "currency": "usd"}}), mine),
        (effect("record.changed", kind="customer"), mine),
        (("call", {"method": "GET"}), mine),
    ]
    trace = [Entry(seq, 5.0, 6.0, kind, None, None, data) for seq, ((kind, data), _) in enumerate(facts, 1)]
    await add(store, "without the key")
    for id in ("first", "second"):
        await store.add_run(run(id), entries=entries()[:1] + trace)
        await store.set_cases(id, [Attribution()] + [case for _, case in facts])

    first, second = await case_summary(store, "k")
    assert [second] == await case_summary(store, "k", "second")
    assert [second] == [first | {"run": "second", "scenario": "scenario of second"}]
    assert orjson.loads(orjson.dumps(first)) == first
    assert first["money"]["totals"] == {
        "usd": {"charged": 0, "refunded": 1205, "refunds_failed": 5, "credited": 0},
        "eur": {"charged": 0, "refunded": 0, "refunds_failed": 0, "credited": 300},
    }
    sections = first | first["approval"] | first["money"]
    assert {
        name: [(f["seq"], f["basis"]) for f in facts] for name, facts in sections.items() if type(facts) is list
    } == {
        "tickets": [(1, "twin")],
        "messages": [(2, "twin")],
        "decisions": [(3, "runner")],
        "effects": [(seq, "twin") for seq in range(4, 10)],
        "ambiguous": [(11, "twin")],
        "subscriptions": [(13, "twin")],
        "mail": [(14, "mailbox")],
        "checkpoints": [(15, "app-reported")],
        "other": [(16, "twin")],
    }
    assert await case_summary(store, "nobody") == await case_summary(store, "k", "without the key") == []
