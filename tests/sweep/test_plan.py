"""From one clean play to points, cells and jobs."""

import asyncio
from dataclasses import replace

import pytest

from greenroom.judge import judge
from greenroom.play.file import load_rehearsal
from greenroom.play.runner import play
from greenroom.sweep.faults import fitting
from greenroom.sweep.plan import plan_sweep
from greenroom.sweep.points import find_points
from tests.play.stagehand import ONE_REFUND, write_rehearsal

APP = """
def work(body):
    for _ in range(3):
        stripe("GET", "/v1/charges/ch_ana")
    stripe("GET", "/v1/refunds/" + refund()["id"])
    stripe("GET", "/v1/charges/ch_ana")
    refund(300, "ch_bob")
    refund(100)
    checkpoint("done")
stripe("GET", "/v1/customers")
serve(work=work)
"""
REFUND = "stripe POST /v1/refunds"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    scenario = {"steps": [{"http": {"post": "/work"}}], "checks": [ONE_REFUND | {"exactly": 3}]}
    file = write_rehearsal(tmp_path_factory.mktemp("plan"), APP, scenario, {"webhooks": {"stripe": "/hook"}})
    rehearsal = load_rehearsal(file)
    entries = asyncio.run(play(rehearsal, rehearsal.scenarios[0], run_id="clean", secret=b"secret")).entries
    return rehearsal, find_points(rehearsal, rehearsal.scenarios[0], entries, judge(entries))


def faults(clean, label):
    rehearsal, points = clean
    (point,) = [point for point in points if point.label == label]
    return {fault.name: fault.move for fault in fitting(point, rehearsal.app)}


def with_settings(rehearsal, **settings):
    return replace(rehearsal, sweep=type(rehearsal.sweep).model_validate(settings))


def test_points_are_named_by_route_target_and_occurrence(clean):
    assert [(point.label, point.nth) for point in clean[1] if point.kind != "webhook"] == [
        ("stripe GET /v1/customers", 1),
        ("stripe GET /v1/charges/ch_ana", 1),
        (f"{REFUND} for ch_ana", 1),
        ("stripe GET /v1/refunds/*", 1),
        ("stripe GET /v1/charges/ch_ana #2", 4),
        (f"{REFUND} for ch_bob", 1),
        (f"{REFUND} for ch_ana #2", 2),
        ("checkpoint done for k1", 1),
    ]


def test_each_point_gets_the_faults_that_fit_it(clean):
    write, read = faults(clean, f"{REFUND} for ch_ana #2"), faults(clean, "stripe GET /v1/refunds/*")
    assert write["refuse"] == {"when": REFUND, "do": "refuse", "target": "ch_ana", "nth": 2, "code": "charge_disputed"}
    assert write["rate_limit+retries"].items() >= {"times": "retries", "lasts": "5s"}.items()
    assert {"lose_reply", "kill_after", "fail_later"} <= write.keys() - read.keys()
    assert faults(clean, "stripe GET /v1/customers").keys() == {"kill_before"}  # the app was starting


def test_a_webhook_is_held_behind_the_last_one_about_its_record(clean):
    first, last = (faults(clean, f"webhook stripe charge.refunded{nth}") for nth in ("", " #3"))
    assert {"duplicate", "duplicate_at_once", "drop", "delay", "bad_signature", "reorder"} <= first.keys()
    assert first["reorder_last"]["behind"] == 4
    assert "reorder" not in last


def test_writes_come_before_reads(clean):
    jobs = sorted(plan_sweep(clean[0], {"it": clean[1]}, None).jobs, key=lambda job: job.order)
    reads = [" GET " in job.moves[0]["when"] for job in jobs]
    assert reads == sorted(reads) and any(reads)
    assert jobs[0].moves == [{"when": REFUND, "do": "lose_reply", "target": "ch_ana"}]


def test_the_first_point_of_a_sort_gets_every_fault_before_the_second_gets_any(clean):
    jobs = sorted(plan_sweep(clean[0], {"it": clean[1]}, None).jobs, key=lambda job: job.order)
    later = ["nth" in job.moves[0] for job in jobs if job.moves[0]["when"] == "webhook stripe charge.refunded"]
    assert later == sorted(later) and any(later) and not all(later)


def test_shards_divide_the_jobs_between_them(clean):
    whole, *shards = (plan_sweep(clean[0], {"it": clean[1]}, shard).jobs for shard in (None, (1, 3), (2, 3), (3, 3)))
    assert all(shards)
    assert sorted(job.key for jobs in shards for job in jobs) == sorted(job.key for job in whole)


def test_a_point_is_shared_only_while_all_before_it_is_alike(clean):
    rehearsal, points = clean
    other = [replace(p, made=["refund.issued 4800"]) if p.target == "ch_bob" else p for p in points]
    plan = plan_sweep(rehearsal, {"it": points, "other": other}, None)
    calls = {(p["scenario"], p["label"]): p["shared_with"] for p in plan.points if p["kind"] == "call"}
    assert calls["it", f"{REFUND} for ch_ana"] == ["other"]
    assert [label for scenario, label in calls if scenario == "other"] == [
        f"{REFUND} for ch_bob",
        f"{REFUND} for ch_ana #2",
    ]
    apart = plan_sweep(with_settings(rehearsal, share=False), {"it": points, "other": points}, None)
    assert len(apart.points) == 2 * len(points)


def test_a_read_is_shared_only_where_it_leads_to_the_same_writes(clean):
    rehearsal, points = clean
    reads = [point for point in points if not point.write][:2]
    plan = plan_sweep(rehearsal, {"it": points, "declined": reads}, None)
    assert [p["label"] for p in plan.points if p["scenario"] == "declined"] == [read.label for read in reads]


async def test_no_point_is_shared_across_a_restart_or_with_an_app_set_up_otherwise(tmp_path):
    work = {"steps": [{"http": {"post": "/work"}}], "checks": [ONE_REFUND], "vars": {"mode": "live"}}
    app = "def work(body):\n    refund()\nserve(work=work)"

    async def points(name, **changed):
        file = write_rehearsal(tmp_path / name, app, work | changed, {"env": {"MODE": "${mode}"}})
        rehearsal = load_rehearsal(file)
        entries = (await play(rehearsal, rehearsal.scenarios[0], run_id="clean", secret=b"secret")).entries
        return rehearsal, find_points(rehearsal, rehearsal.scenarios[0], entries, judge(entries))

    others = {
        "it": {},
        "alike": {"vars": {"mode": "live", "unused": 1}},
        "restarted": {"steps": ["restart", *work["steps"]]},
        "recovering": {"recover": [{"http": {"post": "/catch-up"}}]},
        "configured": {"vars": {"mode": "dry"}},
    }
    played = await asyncio.gather(*(points(name, **changed) for name, changed in others.items()))
    plan = plan_sweep(played[0][0], {name: found for name, (_, found) in zip(others, played, strict=True)}, None)
    assert {p["scenario"]: p["shared_with"] for p in plan.points} == {
        "it": ["alike"],
        "restarted": [],
        "recovering": [],
        "configured": [],
    }


@pytest.mark.parametrize(
    ("skip", "cells"),
    [
        ({"when": "effect money.out", "do": "refuse"}, 6),
        ({"when": "stripe * /v1/refunds", "do": "refuse", "times": "retries"}, 3),
        ({"when": "webhook stripe charge.*", "do": ["drop", "delay"]}, 6),
        ({"when": "checkpoint done"}, 1),
        ({"when": "smtp"}, 0),
    ],
)
def test_what_the_file_skips_is_listed_and_not_played(clean, skip, cells):
    plan = plan_sweep(with_settings(clean[0], skip=[skip]), {"it": clean[1]}, None)
    skipped = {cell["schedule"] for cell in plan.cells if cell["state"] == "skipped"}
    assert (len(skipped), plan.skips[0]["cells"], plan.skips[0]["rule"]) == (cells, cells, skip)
    played = {each.key for job in plan.jobs for each in (job, job.then) if each}
    assert played == {cell["schedule"] for cell in plan.cells} - skipped
