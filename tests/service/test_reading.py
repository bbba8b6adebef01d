"""Queries and the live stream."""

import json
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import pytest

from tests.service.harness import TIMEOUT, eventually


@contextmanager
def stream(world, query="", **headers):
    connection = HTTPConnection(urlsplit(world.service.url).netloc, timeout=TIMEOUT)
    headers["Authorization"] = f"Bearer {world.service.token}"
    connection.request("GET", f"/api/runs/{world.id}/stream{query}", headers=headers)
    answer = connection.getresponse()
    assert answer.headers["Content-Type"] == "text/event-stream"

    def events():
        event = {}
        for line in answer:
            name, _, value = line.decode().rstrip("\n").partition(": ")
            if value:
                event[name] = value
            elif event:
                yield event
                event = {}

    try:
        yield events()
    finally:
        connection.close()


def test_the_stream_gives_each_entry_once_and_says_when_the_run_ends(service):
    world = service.open(settle="40ms")
    with stream(world) as events:
        assert [next(events)["id"], next(events)["id"]] == ["0", "1"]
        world.checkpoint("two\nlines", "live-1")
        entry = json.loads(next(events)["data"])
        assert (entry["seq"], entry["key"], entry["data"]["name"]) == (2, "live-1", "two\nlines")
        world.call("GREENROOM_RELAY_TOKEN", "POST", "/checkpoints", [{"key": "k", "name": "n"}] * 450)
        world.finish()
        *entries, last = events
    assert [int(event["id"]) for event in entries] == list(range(3, len(world.trace())))
    assert last["event"] == "end"


@pytest.mark.parametrize("resumed", [{"query": "?after=2"}, {"query": "?after=0", "Last-Event-ID": "2"}])
def test_the_stream_resumes(service, resumed):
    world = service.open()
    world.checkpoint("one")
    world.checkpoint("two")
    with stream(world, **resumed) as events:
        assert next(events)["id"] == "3"
        world.api("DELETE")
        assert next(events)["event"] == "end"


def test_a_stream_follows_another_services_run_and_holds_up_no_stop(start):
    first = start()
    world, second = first.open(), start()
    with stream(world, "?after=1") as near, stream(world.on(second), "?after=1") as far:
        world.checkpoint("one")
        assert next(near)["id"] == next(far)["id"] == "2"
        assert first.stop() == 0
        assert list(near) == []


def test_the_cases_of_an_open_run_are_fresh_when_asked_for(service):
    world, key = service.open(), "late {key}/\u00e9"
    refund = world.stripe("POST", "/v1/refunds", charge="ch_ana", amount=700).json["id"]
    assert [entry["key"] for entry in world.trace(effect="money.out")] == [None]
    world.checkpoint("done", key, refs=[refund])
    found = service.rows("/api/trace", key=key, kind="effect", record=refund)
    assert (found[0]["run"], found[0]["data"]["name"], found[0]["via"]) == (world.id, "refund.issued", "named")
    (case,) = service.api("GET", f"/api/cases/{quote(key, safe='')}").json["data"]
    assert (case["run"], case["open"], case["money"]["totals"]["usd"]["refunded"]) == (world.id, True, 700)


def test_the_command_line_sees_the_cases_of_an_open_run(service):
    service.default.checkpoint("done", "unasked-1")
    assert "done" in eventually(lambda: service.command("trace", "--key", "unasked-1", "--json").stdout)


def test_lists_are_paged(service):
    worlds = [service.open() for _ in range(3)]
    assert [run["id"] for run in service.rows("/api/runs", limit=2)[:3]] == [world.id for world in reversed(worlds)]
    for name in "abc":
        worlds[0].checkpoint(name)
    assert [entry["seq"] for entry in worlds[0].trace(limit=2)] == [0, 1, 2, 3, 4]
    assert [entry["seq"] for entry in worlds[0].trace(after=2)] == [3, 4]
    assert [entry["seq"] for entry in service.rows("/api/trace", run=worlds[0].id, after=2, limit=1)] == [3, 4]
    assert worlds[0].trace(after=-1) == worlds[0].trace()


def test_a_times_offset_needs_no_escape(service):
    def entries(field):
        return service.api("GET", f"/api/runs/default/trace?{field}=2020-01-01T00:00:00+02:00").json["data"]

    assert entries("since") and not entries("until")


def test_probes_answer_head(service):
    assert [service.api("HEAD", path).status for path in ("/healthz", "/readyz", "/api/runs")] == [200, 200, 405]


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/api/trace?knd=effect", "knd"),
        ("/api/trace?kind=efect", "kind"),
        ("/api/trace?key=a&key=b", "key"),
        ("/api/runs?limit=0", "limit"),
        ("/api/runs/default/trace?after=x", "after"),
        ("/api/runs/default/stream?after=x", "after"),
    ],
)
def test_a_bad_query_names_its_parameter(service, path, field):
    answer = service.api("GET", path)
    assert (answer.status, answer.json["error"]["field"]) == (400, field)
