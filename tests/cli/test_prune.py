import asyncio
import shutil
import time
from functools import partial

import pytest

from greenroom.store import Lease
from greenroom.store.sql import SqlStore
from greenroom.store.sqlite import Sqlite
from tests.cli.support import greenroom, read_receipt, scenario, write_rehearsal
from tests.store.samples import entries, run
from tests.support.postgres import database_url, postgres_url  # noqa: F401


def in_store(folder, work):
    async def main():
        store = SqlStore(await Sqlite.open(folder / ".greenroom/greenroom.db"))
        await work(store)
        await store.close()

    asyncio.run(main())


def test_a_receipt_goes_with_the_last_of_its_runs(tmp_path, database_url):  # noqa: F811
    write_rehearsal(tmp_path, scenario("one", "refund"), scenario("two", "refund"))
    cli = partial(greenroom, tmp_path, GREENROOM_DATABASE_URL=database_url or "")
    older, newer = cli("run", "--json").json, cli("run", "-k", "one", "--json").json
    assert (tmp_path / ".greenroom/greenroom.db").exists() == (database_url is None)

    def left():
        runs = [summary["run"] for summary in cli("case", "case-1", "--json").json]
        assert runs == [line["run"] for line in cli("trace", "--kind", "seed", "--json").lines]
        return len(runs), {folder.name for folder in (tmp_path / ".greenroom/receipts").iterdir()}

    assert cli("prune", "--older-than", "1h").out == "Removed 0 runs, 0 receipts, 0 receipt folders and 0 seeds.\n"
    planned = cli("prune", "--keep", 1, "--dry-run").out
    assert planned.endswith("Would remove 2 runs, 1 receipt and 1 receipt folder.\n")
    assert all(found["id"] in planned for found in older["runs"])
    assert left() == (3, {older["id"], newer["id"]})
    assert "Removed 1 run, 0 receipts, 0 receipt folders" in cli("prune", "--keep", 2, "--older-than", "0s").out
    assert left() == (2, {older["id"], newer["id"]})
    assert "Removed 1 run, 1 receipt, 1 receipt folder" in cli("prune", "--keep", 1).out
    assert left() == (1, {newer["id"]})
    assert cli("verify", tmp_path / ".greenroom/receipts" / newer["id"]).status == 0
    assert cli("prune", "--keep", 0).out.endswith("Removed 1 run, 1 receipt, 1 receipt folder and 1 seed.\n")
    assert left() == (0, set())


def test_a_served_run_stays_and_an_abandoned_one_goes(tmp_path):
    async def hold(store):
        for id, until in (("served", time.time() + 3600), ("abandoned", time.time() - 1)):
            await store.add_run(run(id), lease=Lease("home", id, 0, until), entries=entries())

    (tmp_path / ".greenroom").mkdir()
    in_store(tmp_path, hold)
    assert "abandoned" in greenroom(tmp_path, "prune", "--keep", 0).out
    assert {line["run"] for line in greenroom(tmp_path, "trace", "--json").lines} == {"served"}


def test_only_greenrooms_own_files_in_the_home_are_removed(project):
    greenroom(project, "run", "--out", "out")
    receipts = project / ".greenroom/receipts"
    annotated = receipts / greenroom(project, "run", "--json").json["id"]
    (annotated / "notes.txt").write_text("mine")
    shutil.copytree(project / "out", receipts / "a copy")
    (receipts / read_receipt(project / "out")["id"]).symlink_to(receipts / "a copy")

    async def mislead(store):
        for id in ("../../out", str(project / "out"), "\x00", "x" * 300):
            await store.add_receipt({"id": id, "created": "", "verdict": "held", "runs": []})

    in_store(project, mislead)
    assert "2 runs, 6 receipts, 1 receipt folder " in greenroom(project, "prune", "--keep", 0).out
    assert [file.name for file in annotated.iterdir()] == ["notes.txt"]
    assert [greenroom(project, "verify", kept).status for kept in ("out", receipts / "a copy")] == [0, 0]


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ([], "Say which runs"),
        (["--dry-run"], "Say which runs"),
        (["--older-than", "30"], "`--older-than` cannot be '30'"),
        (["--keep", "-1"], "--keep"),
        (["--keep", "1"], "No runs are stored"),
    ],
)
def test_an_unclear_request_is_refused(tmp_path, arguments, hint):
    result = greenroom(tmp_path, "prune", *arguments)
    assert (result.status, result.out, list(tmp_path.iterdir())) == (2, "", [])
    assert hint in result.err
