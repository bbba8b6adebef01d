"""`greenroom sweep`."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from greenroom.cli import streams
from greenroom.cli.exits import BY_VERDICT, INCONCLUSIVE, OK, Stopped
from greenroom.cli.hints import command
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.run import check_junit
from greenroom.errors import InputError
from greenroom.judge.receipt import RunRecord
from greenroom.play.file import load_rehearsal
from greenroom.receipts.folder import ReceiptFolder, encode_receipt
from greenroom.rehearse import select
from greenroom.report.style import plain, say, say_whole
from greenroom.report.text import count
from greenroom.settings import load_settings
from greenroom.store import Home, open_store
from greenroom.sweep.driver import Options
from greenroom.sweep.merging import merge
from greenroom.sweep.pinning import pin
from greenroom.sweep.pools import cluster_pool, local_pool
from greenroom.sweep.progress import Progress
from greenroom.sweep.report import print_sweep, write_sweep_junit
from greenroom.sweep.sweeping import Destination, Swept, keep, publish, sweep
from greenroom.telemetry.logs import logging_to_stderr
from greenroom_core.values import parse_duration

DEEP_BUDGET = 600.0
_GO_ON = "The same command goes on from there."


@dataclass(frozen=True)
class Output:
    json: bool
    junit: Path | None
    out: Path | None
    signing_key: Path | None


def read_options(depth: int, budget: str | None, shard: str | None, fail_fast: bool) -> Options:
    try:
        seconds = parse_duration(budget) if budget is not None else DEEP_BUDGET if depth > 1 else None
    except ValueError:
        seconds = 0
    if seconds is not None and seconds <= 0:
        raise InputError(f"--budget: {budget!r} is not a length of time. Write it as in 90s, 5m or 2h.")
    parts = re.fullmatch(r"\s*([0-9]{1,4})\s*/\s*([0-9]{1,4})\s*", shard or "")
    if shard is not None and not (parts and 1 <= int(parts[1]) <= int(parts[2])):
        raise InputError(f"--shard: {shard!r} is not a shard. Write I/N with I from 1 to N, as in 2/4.")
    return Options(depth, seconds, (int(parts[1]), int(parts[2])) if parts else None, fail_fast)


def run_sweep(
    path: Path,
    *,
    text: list[str] | None,
    options: Options,
    cluster: str | None,
    workers: int | None,
    fresh: bool,
    output: Output,
) -> int:
    settings = load_settings()
    rehearsal = load_rehearsal(path)
    scenarios = select(rehearsal, text)
    if all(scenario.schedule for scenario in scenarios):
        raise InputError(f"{rehearsal.path}: a scenario with a 'schedule' is not swept. Play it with 'greenroom run'.")
    if output.junit is not None:
        check_junit(output.junit, rehearsal.path, output.out)
    to = Destination(
        Home(settings.home), output.out, output.signing_key, fresh, (output.junit,) if output.junit else ()
    )
    console = streams.console(stderr=output.json)
    with (
        logging_to_stderr(settings.log_level, settings.log_format),
        local_pool(workers) if cluster is None else cluster_pool(cluster, workers, rehearsal.path) as pool,
        Progress(console) as progress,
    ):
        title = " ".join(filter(None, [rehearsal.workflow.name, rehearsal.workflow.version]))
        say(console, "Sweeping ", plain(title, "bold"), f": {count(len(scenarios), 'scenario')}")
        try:
            swept = run_until_stopped(partial(sweep, rehearsal, scenarios, options, to, pool, progress))
        except Stopped as stop:
            stop.detail = f" {count(progress.done, 'run')} had ended. {_GO_ON}"
            raise
        except pool.losses as error:
            streams.complain(f"The workers were lost after {count(progress.done, 'run')}: {error!r}. {_GO_ON}")
            return INCONCLUSIVE
    return report(swept, output, rehearsal.path, progress.seconds)


def merge_shards(receipts: list[Path], public_key: Path | None, output: Output) -> int:
    home = Home(load_settings().home)
    if output.junit is not None:
        check_junit(output.junit, receipts[0], output.out)
    receipt, sources = merge(receipts, public_key)
    home.prepare()
    out = output.out or home.receipts / receipt["id"]

    async def write() -> None:
        store = await open_store(home)
        try:
            with ReceiptFolder(out, signing_key=output.signing_key) as folder:
                publish(folder, receipt, sources)
            await keep(store, receipt, out)
        finally:
            await store.close()

    run_until_stopped(write)
    return report(Swept(receipt, out, {}), output, None, None)


def pin_finding(schedule: Path, path: Path, name: str | None) -> int:
    rehearsal, console = load_rehearsal(path), streams.console()
    name, is_new = pin(rehearsal, schedule, name)
    say(
        console, f"Added the scenario {name!r} to {rehearsal.path}." if is_new else f"It is already there, as {name!r}."
    )
    say_whole(console, plain("Run it: ", "dim"), command("run", rehearsal.path, "-k", name))
    return OK


def report(swept: Swept, output: Output, rehearsal: Path | None, seconds: float | None) -> int:
    """`rehearsal` is the file's path, where it is known."""
    file = [rehearsal] if rehearsal else []

    def commands(run: RunRecord, schedule: Path | None) -> dict[str, str]:
        found = {"Trace": command("trace", run["id"])}
        if schedule is not None and run["schedule"]:
            replay, pin = command("run", *file, "--schedule", schedule), command("pin", schedule, *file)
            return {"Replay": replay, "Pin": pin} | found
        return found if run["schedule"] else {"Rerun": command("run", *file, "-k", run["scenario"])} | found

    print_sweep(streams.console(stderr=output.json), swept, commands, seconds)
    if output.junit is not None:
        write_sweep_junit(output.junit, swept, commands)
    if output.json:
        streams.write_bytes(encode_receipt(swept.receipt))
    return BY_VERDICT[swept.receipt["verdict"]]
