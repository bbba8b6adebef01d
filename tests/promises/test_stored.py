"""What users stored with an earlier release opens whole."""

import json
import shutil
import subprocess
from importlib.metadata import version
from types import SimpleNamespace

import pytest

from tests.cli.support import ONCE, greenroom
from tests.promises.release import RELEASES, ask, new_home, unpacked
from tests.service.harness import Service, World
from tests.support.postgres import binaries, database_url, postgres_url  # noqa: F401
from tests.sweep.support import command, project

WORDING = {"notes", "reason", "reasons", "note"}


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def stored(release, database_url, tmp_path):  # noqa: F811
    kept, home = release / ("postgres" if database_url else "sqlite"), new_home(tmp_path)
    shutil.copytree(kept / "receipt", tmp_path / "receipt")
    if database_url:
        psql = binaries() / "psql" if binaries() else "psql"
        restore = [psql, "--no-psqlrc", "--set=ON_ERROR_STOP=1", database_url]
        subprocess.run(restore, input=unpacked(kept / "greenroom.sql.gz"), capture_output=True, check=True)
    else:
        (home / "greenroom.db").write_bytes(unpacked(kept / "greenroom.db.gz"))
    return SimpleNamespace(home=home, url=database_url, **json.loads(unpacked(kept / "answers.json.gz")))


def less_additions(today, then):
    """Today's answer without the fields that were added since, and in the earlier wording."""
    if isinstance(today, dict) and isinstance(then, dict):
        shared = today.keys() & then.keys()
        return {name: then[name] if name in WORDING else less_additions(today[name], then[name]) for name in shared}
    if isinstance(today, list) and isinstance(then, list) and len(today) == len(then):
        return list(map(less_additions, today, then))
    return today


@pytest.mark.parametrize("today", [{"a": [{"b": 2}]}, {"a": [{}]}, {"a": []}, {"a": [{"b": 1}] * 2}, {}])
def test_a_changed_or_missing_field_is_no_addition(today):
    then = {"a": [{"b": 1}]}
    assert less_additions({"a": [{"b": 1, "c": 2}], "d": 3}, then) == then != less_additions(today, then)


def test_this_version_has_its_fixtures():
    assert (RELEASES / version("greenroom")).is_dir(), "Make them: python -m tests.promises.release"


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_signed_receipt_verifies(release, store):
    verified = greenroom(release / store, "verify", "receipt", "--public-key", "public.key", "--json")
    assert (verified.status, verified.json["changes"], verified.json["verdict"]) == (0, [], "violated")
    assert "Refunds once" in greenroom(release / store, "summary", "receipt").out


def test_a_sweep_verifies_and_its_schedule_finds_the_bug_again(release, tmp_path):
    kept = release / "sweep"
    assert greenroom(kept, "verify", "receipt").status == 0
    (schedule,) = (kept / "receipt/schedules").iterdir()
    project(tmp_path, (kept / "greenroom.yaml").read_text())
    assert command(tmp_path, "run", "--schedule", schedule, bug="new_key").status == 1


def test_a_store_gives_the_answers_that_it_gave(stored, tmp_path):
    for question, answer in stored.answers.items():
        assert less_additions(ask(tmp_path, question, stored.url), answer) == answer, question


def test_a_run_that_was_left_open_goes_on(stored):
    service = Service(stored.home, database_url=stored.url)
    try:
        run, env, refund = stored.parked["run"], stored.parked["env"], stored.parked["refund"]
        world = World(service, run, env | {"GREENROOM_RELAY_URL": service.default.relay})
        assert world.stripe("POST", "/v1/refunds", once="refund-1", charge="ch_ana", amount=1200).json == refund
        assert [world.stripe("GET", "/v1/refunds").status for _ in range(2)] == [500, 200]
        assert [mail["subject"] for mail in service.rows(f"/api/runs/{run}/mail")] == ["Case parked-1"]
        assert world.finish(ONCE)["verdict"] == "held"
    finally:
        service.kill()
