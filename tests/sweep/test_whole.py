"""Whole sweeps: however they are spread or cut, they find the same."""

import json
import signal
import sys
import time
from contextlib import ExitStack
from subprocess import DEVNULL, Popen

import psutil
import pytest
from distributed import Client

from tests.cli.support import environment, greenroom
from tests.sweep.support import CARD, FEW, FILE, REFUND, command, finish, project, start

pytestmark = pytest.mark.slow
BUGS = "new_key anyone forgetful silent"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return project(tmp_path_factory.mktemp("whole"), FILE + FEW)


@pytest.fixture(scope="module")
def alone(folder):
    result = command(folder, "sweep", "--workers", 1, "--json", bug=BUGS)
    assert result.status == 1, result
    return result.json


def found(receipt):
    findings = [{k: v for k, v in f.items() if k not in ("run", "sentence")} for f in receipt["sweep"]["findings"]]
    return findings, {cell["schedule"]: cell["state"] for cell in receipt["sweep"]["cells"]}


def await_runs(folder, process, count):
    """Until the sweep's journal has that many."""
    while sum(len(file.read_bytes().splitlines()) for file in folder.glob(".greenroom/sweeps/*/*.jsonl")) < count:
        assert process.poll() is None, finish(process)
        time.sleep(0.02)


def interrupt(folder, stop, bug):
    """Stop a sweep midway, and see that it leaves no process."""
    sweep = start(folder, "sweep", bug=bug)
    await_runs(folder, sweep, 6)
    family = psutil.Process(sweep.pid).children(recursive=True)
    sweep.send_signal(stop)
    result = finish(sweep)
    assert not [each for each in psutil.wait_procs(family, 10)[1] if each.status() != psutil.STATUS_ZOMBIE]
    return result


def test_harm_comes_before_stalls(alone):
    assert [(each["schedule"][0]["do"], each["failure"]) for each in alone["sweep"]["findings"]] == [
        ("lose_reply", "harm"),
        ("kill_after", "harm"),
        ("stranger", "harm"),
        ("kill_before", "stall"),
        ("early", "stall"),
        ("refuse", "stall"),
        ("rate_limit", "stall"),  # on the card
        ("rate_limit", "stall"),  # on the refund, whose retries each have a new key
    ]


def test_the_correct_app_holds(tmp_path):
    result = command(project(tmp_path, FILE + FEW), "sweep", "--json")
    assert result.status == 0, result
    assert result.json["sweep"]["coverage"].items() >= {"untried": 0, "gaps": 0}.items()


def test_each_finding_replays_ten_times_in_ten(folder, alone):
    for finding in alone["sweep"]["findings"]:
        file = folder / ".greenroom" / "receipts" / alone["id"] / finding["file"]
        again = greenroom(folder, "run", "--schedule", file, "--trials", 10, "--workers", 5, "--json", BUG=BUGS).json
        checks = [check for run in again["runs"] for check in run["checks"] if check["name"] == finding["check"]]
        assert [check["failure"] for check in checks] == [finding["failure"]] * 10


def test_two_shards_merged_find_the_same(folder, alone):
    shards = [start(folder, "sweep", "--shard", f"{n}/2", "--out", f".shard{n}", bug=BUGS) for n in (1, 2)]
    assert all("untried: this is shard" in finish(shard).out for shard in shards)
    for given, words in (([".shard1"], "shard 2/2"), ([".shard1", ".shard1"], "Give each once")):
        refused = greenroom(folder, "merge", *given)
        assert refused.status == 2 and words in refused.err
    merged = greenroom(folder, "merge", ".shard2", ".shard1", "--out", ".merged", "--json")
    assert (merged.status, found(merged.json)) == (1, found(alone))
    assert greenroom(folder, "verify", ".merged").status == 0


def test_a_cluster_that_loses_a_worker_finds_the_same(folder, alone, tmp_path):
    with ExitStack() as stack:

        def dask(part, *arguments):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            words = [sys.executable, "-m", f"distributed.cli.dask_{part}", *common, *arguments]
            process = stack.enter_context(Popen(words, cwd=tmp_path, env=environment(BUG=BUGS), stderr=DEVNULL))
            stack.callback(process.kill)
            return process

        about = ["--scheduler-file", str(tmp_path / "scheduler.json")]
        dask("scheduler", "--port", "0", *about)
        doomed, _ = (dask("worker", "--no-nanny", "--nthreads", "2", *about) for _ in range(2))
        with Client(scheduler_file=about[1], timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            sweep = start(folder, "sweep", "--cluster", client.scheduler.address, "--json")
        await_runs(folder, sweep, 4)
        while not psutil.Process(doomed.pid).children():  # so that it dies in the midst of a run
            assert sweep.poll() is None
            time.sleep(0.01)
        doomed.kill()
        result = finish(sweep)
    assert (result.status, found(result.json)) == (1, found(alone))


def test_a_sweep_that_was_killed_goes_on(tmp_path, alone):
    folder = project(tmp_path, FILE + FEW)
    assert interrupt(folder, signal.SIGKILL, BUGS).status == -signal.SIGKILL
    (journal,) = folder.glob(".greenroom/sweeps/*/journal.jsonl")
    earlier = {json.loads(line)["tried"]["run"] for line in journal.read_bytes().splitlines()}
    with journal.open("ab") as torn:
        torn.write(b'{"fingerprint": "')
    receipt = command(folder, "sweep", "--json", bug=BUGS).json
    assert earlier < {run["id"] for run in receipt["runs"]} and len(receipt["runs"]) == len(alone["runs"])
    assert receipt["sweep"]["resumed"] and found(receipt) == found(alone)
    assert greenroom(folder, "verify", f".greenroom/receipts/{receipt['id']}").status == 0


def test_a_sweep_starts_afresh_once_the_app_has_changed_and_stops_at_its_first_finding(tmp_path):
    folder = project(tmp_path, FILE + FEW)
    stopped = interrupt(folder, signal.SIGINT, "")
    assert stopped.status == 130 and "goes on from there" in stopped.err
    app = folder / "teller.py"
    app.write_text(app.read_text().replace('"new_key" in BUGS', "True"))
    sweep = command(folder, "sweep", "--fail-fast", "--workers", 1, "--json").json["sweep"]
    assert (sweep["resumed"], sweep["stopped"], len(sweep["findings"])) == (False, "fail_fast", 1)
    assert sweep["coverage"]["untried"] > 0


def test_a_budget_cuts_the_sweep_and_the_receipt_says_so(tmp_path):
    result = command(project(tmp_path), "sweep", "--budget", "200ms", "--workers", 1, "--json")
    assert (result.status, result.json["sweep"]["stopped"]) == (0, "budget")
    assert "untried: its budget ran out" in result.json["limits"][0]


def test_depth_two_finds_what_needs_two_faults_and_nothing_twice(tmp_path):
    quick = "kill_before, kill_after, slow, refuse, reset, auth_error, error_after, server_error, fail_later"
    skips = [f"{{do: [{quick}, timeout_before, timeout_after]}}", "{times: retries, do: [lose_reply, rate_limit]}"]
    skips += [f"{{when: {when}}}" for when in ("step *", "webhook slack *", f"{CARD}, do: lose_reply")]
    folder = project(tmp_path, f"{FILE}sweep: {{skip: [{', '.join(skips)}]}}")
    sweep = command(folder, "sweep", "--depth", 2, "--json", bug="shaken").json["sweep"]
    assert all(cell["state"] != "violated" for cell in sweep["cells"])
    (finding,) = sweep["findings"]
    assert [(move["do"], move["when"]) for move in finding["schedule"]] == [
        ("rate_limit", CARD),
        ("lose_reply", REFUND),
    ]
