"""What users store with a release. `python -m tests.promises.release` adds today's to `releases/`, never to change."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.cli.support import GATE, ODD_NAME, ONCE, SEED, greenroom, scenario, write_rehearsal
from tests.service.harness import Service, eventually
from tests.support.postgres import binaries, fresh_database
from tests.sweep.support import FILE, command, project

RELEASES = Path(__file__).with_name("releases")
SECRET = b"the home secret of every fixture"
QUESTIONS = (
    "trace --json",
    "trace --json --key case-1",
    "trace --json --effect money.out",
    "trace --json --record ch_ana",
    "case case-1 --json",
    "case parked-1 --json",
    "compare receipt --key live-1 --scenario once --max-age 36500d --json",
)
ONE_POINT = """\
sweep:
  skip:
    - {when: slack * /api/*, reason: One point is enough.}
    - {when: webhook slack *}
    - {when: checkpoint *}
    - {when: step 2}
    - do: [slow, timeout_before, timeout_after, fail_later, reset, auth_error, refuse, server_error, kill_before]
    - do: [kill_after, error_after]
"""


def new_home(folder):
    home = folder / ".greenroom"
    home.mkdir(parents=True)
    (home / "secret").write_bytes(SECRET)
    return home


def ask(folder, question, url):
    result = greenroom(folder, *question.split(), GREENROOM_DATABASE_URL=url or "")
    assert result.status != 2 and result.out, result.err
    return result.lines if question.startswith("trace") else result.json


def keep_release(kept):
    kept.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, fresh_database() as url:
        keep_sweep(Path(scratch, "sweep"), kept / "sweep")
        keep_store(Path(scratch, "sqlite"), None, kept / "sqlite")
        keep_store(Path(scratch, "postgres"), url, kept / "postgres")


def keep_sweep(folder, kept):
    project(folder, FILE + ONE_POINT)
    swept = command(folder, "sweep", "--out", kept / "receipt", bug="new_key")
    assert swept.status == 1, swept
    shutil.copy(folder / "greenroom.yaml", kept)


def keep_store(folder, url, kept):
    home = new_home(folder)
    rehearse(folder, url)
    (folder / "seed.json").write_text(json.dumps(SEED))
    service = Service(home, "--seed", folder / "seed.json", database_url=url)
    try:
        parked = park(service)
        observe(folder, url, service.default)
    finally:
        service.stop()

    shutil.copytree(folder / "receipt", kept / "receipt")
    shutil.copy(folder / "greenroom.pub", kept / "public.key")
    answers = {question: ask(folder, question, url) for question in QUESTIONS}
    packed(kept / "answers.json.gz", json.dumps({"parked": parked, "answers": answers}).encode())
    if url:
        dump = [binaries() / "pg_dump", "--no-owner", "--no-privileges", url]
        packed(kept / "greenroom.sql.gz", subprocess.run(dump, capture_output=True, check=True).stdout)
    else:
        with closing(sqlite3.connect(home / "greenroom.db")) as db:
            db.execute("VACUUM")
        packed(kept / "greenroom.db.gz", (home / "greenroom.db").read_bytes())


def rehearse(folder, url):
    """A signed receipt with a run of each verdict."""
    write_rehearsal(
        folder,
        scenario("once", "refund report", checks=[ONCE, GATE]),
        scenario(ODD_NAME, "refund report refund", key="case-2"),
        scenario("a missing route", "unsupported", key="case-3"),
    )
    assert greenroom(folder, "keygen").status == 0
    flags = ("--out", "receipt", "--signing-key", "greenroom.key")
    assert greenroom(folder, "run", *flags, GREENROOM_DATABASE_URL=url or "").status == 1


def park(service):
    """A run that is left open, with an idempotency key, a mail, and a fault that has yet to fire."""
    seed = SEED | {"clock": "2026-03-01"}
    world = service.open(seed=seed, key="parked-1", refs=["ch_ana"], settle="20ms")
    refund = world.stripe("POST", "/v1/refunds", once="refund-1", charge="ch_ana", amount=1200).json
    world.checkpoint("parked", "parked-1")
    world.mail("Case parked-1")
    world.play({"fault": {"when": "stripe GET /v1/refunds", "do": "server_error"}})
    return {"run": world.id, "env": world.env, "refund": refund}


def observe(folder, url, world):
    """A production case that refunded twice."""
    (folder / "observe.yaml").write_text("workflow: refunds\nproduction: {stripe: {}, lag: 0s, clock_error: 0s}\n")
    for _ in range(2):
        assert world.stripe("POST", "/v1/refunds", charge="ch_ana", amount=1200).status == 200
    paid = int(time.time())
    eventually(lambda: time.time() > paid + 2)  # Stripe's times are whole seconds
    report = {"key": "live-1", "name": "done", "refs": ["ch_ana"], "workflow_version": "1.10", "at": time.time()}
    (folder / "checkpoints.jsonl").write_text(json.dumps(report))
    env = world.env | {"GREENROOM_DATABASE_URL": url or ""}

    def differs():
        observed = greenroom(folder, "observe", "observe.yaml", "--checkpoints", "checkpoints.jsonl", **env)
        assert observed.status == 0, observed
        return ask(folder, QUESTIONS[-1], url)["result"] == "different"

    eventually(differs)


def packed(file, data):
    file.write_bytes(gzip.compress(data, mtime=0))


def unpacked(file):
    return gzip.decompress(file.read_bytes())


if __name__ == "__main__":
    folder = RELEASES / version("greenroom")
    if folder.exists():
        sys.exit(f"{folder} is kept already. A new release needs a new version.")
    keep_release(folder)
