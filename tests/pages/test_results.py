"""The pages of a sweep, a comparison and the fidelity record."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from greenroom.pages.grid import grids
from greenroom.pages.rendering import environment
from greenroom.pages.sides import stops
from tests.cli.support import GREENROOM, greenroom, scenario, write_rehearsal
from tests.cli.support import environment as variables
from tests.compare.cases import PLAIN, compared
from tests.compare.production import production
from tests.pages.support import Html
from tests.service.harness import Service, send


@contextmanager
def opened(folder, *arguments, **env):
    """`greenroom open` in a folder. Gives the page that it leads to, and a way to get others by their links."""
    command = [*GREENROOM, "open", "--no-browser", *arguments]
    with subprocess.Popen(command, cwd=folder, env=variables(**env), stdout=subprocess.PIPE, text=True) as viewer:
        try:
            link = urlsplit((viewer.stdout.readline() + viewer.stdout.readline()).split()[-1])
            origin = f"http://{link.netloc}"
            signed = send(origin, "GET", f"{link.path}?{link.query}").headers
            cookie, place = {"Cookie": signed["Set-Cookie"].partition(";")[0]}, signed["Location"][:23]

            def get(path, status=200):
                answer = send(origin, "GET", place + path.removeprefix(place), headers=cookie)
                if answer.status == 303:
                    return get(answer.headers["Location"])
                assert answer.status == status, Html(answer.body).text
                return Html(answer.body)

            yield get(signed["Location"]), get
        finally:
            viewer.terminate()


def cells(page):
    """Each cell of a grid that is a link: its words, and its address."""
    return {
        given["title"]: given["href"] for tag, given in page.elements if tag == "a" and "cell" in given.get("class", "")
    }


def test_a_cell_that_is_the_same_as_a_violated_one_does_not_look_held():
    point = {"id": "p", "scenario": "s", "kind": "call", "label": "<b>POST</b>", "write": True}
    cell = {"point": "p", "run": "r", "finding": None, "reason": None}
    sweep = {"points": [point, point | {"id": "q", "kind": "webhook"}], "faults": ["drop", "slow", "slow+retries"]}
    sweep["cells"] = [
        cell | {"fault": "slow", "state": "violated"},
        cell | {"fault": "slow+retries", "state": "same"},
        cell | {"point": "q", "fault": "drop", "state": "untried", "run": None},
    ]
    assert [(grid.title, grid.faults) for grid in grids(sweep)[0].grids] == [
        *(("Calls and mail", ["slow", "slow+retries"]), ("Webhooks", ["drop"]))
    ]
    counts = {"points": 2, "cells": 3, "tried": 2, "untried": 1, "deeper_untried": 0, "gaps": 0, "skipped": 0}
    sweep |= {
        "coverage": counts,
        "findings": [],
        "notes": [],
        "skips": [],
        "depth": 1,
        "stopped": "budget",
        "shard": None,
    }
    page = Html(environment().get_template("parts/sweep.html").module.sweep(sweep, lambda run: f"/{run}"))
    assert page.values("class", "a") == ["cell is-violated"] * 2
    assert "Violated, as without retries: slow+retries on <b>POST</b>" in cells(page)
    assert "left 1 fault untried when its budget ran out" in page.text and "b" not in page.tags


def test_each_boundary_shows_what_differs_and_never_calls_the_unseen_same():
    twice = {stop.point.name: stop for stop in stops(compared(PLAIN.replace("refund", "refund refund")).table)}
    assert (twice["offered"].result, twice["paid"].result) == ("same", "different")
    sides = {side.row.fact: (side.rehearsal, side.production) for side in twice["paid"].telling}
    assert sides["stripe.refunds"] == ("1", "2")
    unreached = [stop for stop in stops(compared("ticket @received").table) if stop.point.at is None]
    assert unreached and {stop.result for stop in unreached} == {"unjudged"}
    assert {side.production for stop in unreached for side in stop.rest + stop.telling} == {"unknown"}


@pytest.mark.slow
def test_each_cell_of_a_sweep_opens_its_run_from_the_home_or_from_a_copy(tmp_path):
    write_rehearsal(tmp_path, scenario("once", "refund report"), patience="200ms")
    receipt = greenroom(tmp_path, "sweep", "--json").json
    played = [cell for cell in receipt["sweep"]["cells"] if cell["run"]]
    assert {"violated", "held"} <= {cell["state"] for cell in played}
    folder = tmp_path / ".greenroom/receipts" / receipt["id"]
    file = Html((folder / "receipt.html").read_text())
    assert cells(file) and {link[1:] for link in file.values("href")} <= set(file.values("id"))
    assert "The sweep tried" in greenroom(tmp_path, "summary", folder).out

    elsewhere = tmp_path / "elsewhere"
    shutil.copytree(folder, elsewhere / "copy")
    verdicts = {run["id"]: run["verdict"] for run in receipt["runs"]}
    for where, arguments in ((tmp_path, []), (elsewhere, ["copy"])):
        with opened(where, *arguments) as (_, get):
            links = cells(get(f"/rehearsals/{receipt['id']}")).values()
            assert sorted(link.rpartition("/")[2] for link in links) == sorted(cell["run"] for cell in played)
            for link in set(links):
                text = get(link).text
                assert f"once: {verdicts[link.rpartition('/')[2]]}" in text and "Fault fired" in text
            assert any(link.endswith(f"/rehearsals/{receipt['id']}") for link in get("/").values("href"))
            assert "Nothing has been rehearsed" not in get("/").text
            if not arguments:
                filed = next(link for link in links if "/rehearsals/" in link)
                (trace,) = (folder / "traces").glob(f"{filed.rpartition('/')[2]}.*")
                trace.write_bytes(trace.read_bytes() + b"\n")
                assert "trace is not at hand" in get(filed).text
    assert not (elsewhere / ".greenroom").exists()
    refused = greenroom(tmp_path, "open", folder, "--no-browser")
    assert (refused.status, "does not verify" in refused.err) == (2, True)


@pytest.fixture
def live(tmp_path):
    """A home with a rehearsal, and one observed case that differs from it."""
    with production(tmp_path, ["the plain path"], {"period-end-1": "month"}) as live:
        live.ask("period-end-1")
        live.choose("A refund", "period-end-1")
        live.pass_on()
        live.observed()
        live.stop()
    return live


@pytest.mark.slow
def test_a_production_case_stands_beside_its_rehearsal_and_the_fidelity_record_is_shown(tmp_path, live):
    record = {"date": "2026-12-01T10:00:00Z", "base_url": "https://api.example", "stopped": None}
    record |= {"agree": 7, "differ": 1, "skipped": 0, "probes": [{"name": "a drifted probe", "outcome": "differ"}]}
    (tmp_path / ".greenroom/fidelity").mkdir()
    (tmp_path / ".greenroom/fidelity/stripe-2026-12-01.json").write_text(json.dumps(record))
    (tmp_path / ".greenroom/fidelity/stripe-2026-12-02.json").write_text("{")
    with opened(tmp_path) as (_, get):
        text = get(next(link for link in get("/compare").values("href") if "key=period-end-1" in link)).text
        assert "period-end-1: different" in text and "canceled Different, first here" in text
        assert "Stripe subscription statuscanceledcancel_scheduled Differs" in text
        assert "inconclusive" in get("/compare?key=unknown").text
        assert "inconclusive" in get("/compare?key=period-end-1&max_age=1ms").text
        assert "not a duration" in get("/compare?key=k&max_age=soon", 400).text
        text = get("/fidelity").text
        shipped = live.receipt["twins"]["square"]["fidelity"]
        assert f"{shipped['agree']} of {shipped['probes']} probes agree" in text
        assert "7 agree, 1 differ" in text and "a drifted probe" in text
        assert text.count("no check against a real account") == 3


@pytest.mark.slow
def test_a_comparison_on_a_page_honours_the_rehearsal_file_as_the_command_does(tmp_path, live, monkeypatch):
    sides = ("fact", "rehearsal", "production")
    accepted = [
        {name: difference[name] for name in sides} | {"reason": "Plans now run out."}
        for difference in live.result("period-end-1")["differences"]
    ]
    monkeypatch.chdir(tmp_path)
    service, page = Service(tmp_path / ".greenroom"), "/compare?key=period-end-1"
    try:
        with opened(tmp_path, "--port", "0") as (_, get):
            assert "period-end-1: different" in get(page).text
            (tmp_path / "greenroom.yaml").unlink()
            file = {"workflow": "cancellation", "compare": {"accept": accepted}}
            (tmp_path / "greenroom.yml").write_text(json.dumps(file))
            assert live.result("period-end-1")["result"] == "same"
            for shown in (get(page), Html(service.api("GET", page).body)):
                assert "period-end-1: same" in shown.text and "Plans now run out." in shown.text
            (tmp_path / "greenroom.yml").write_text("workflow: cancellation\ncompare: {acept: []}")
            assert "greenroom.yml:2: unknown key 'acept'" in get(page, 400).text
    finally:
        service.kill()
