"""`greenroom run`."""

import os
from functools import partial
from pathlib import Path

from greenroom.cli import streams
from greenroom.cli.exits import BY_VERDICT, Stopped
from greenroom.cli.hints import command
from greenroom.cli.loop import run_until_stopped
from greenroom.errors import InputError
from greenroom.judge.receipt import RunRecord
from greenroom.play.app.keepers import keepers
from greenroom.play.file import load_rehearsal
from greenroom.play.file.schedule import under_schedule
from greenroom.play.trials import plays, with_count
from greenroom.project.advice import wiring_advice
from greenroom.receipts.folder import encode_receipt
from greenroom.receipts.reading import ENVELOPE, JSON, PAGE, TRACES
from greenroom.rehearse import default_workers, rehearse, select
from greenroom.report.junit import check_writable, write_junit
from greenroom.report.progress import Progress
from greenroom.report.style import plain, say
from greenroom.report.terminal import print_report
from greenroom.report.text import clip
from greenroom.settings import load_settings
from greenroom.store import Home
from greenroom.telemetry.logs import logging_to_stderr


def run_rehearsal(
    path: Path,
    *,
    text: list[str] | None,
    workers: int | None,
    json: bool,
    junit: Path | None,
    out: Path | None,
    signing_key: Path | None = None,
    trials: int | None = None,
    schedule: Path | None = None,
) -> int:
    settings = load_settings()
    home = Home(settings.home)
    rehearsal = load_rehearsal(path)
    scenarios = select(rehearsal, text)
    if schedule is not None:
        scenarios = [under_schedule(schedule, scenarios)]
    scenarios = with_count(scenarios, trials)
    total = len(plays(scenarios))
    if junit is not None:
        check_junit(junit, rehearsal.path, out)
    workers = workers or default_workers()
    console = streams.console(stderr=json)
    title = " ".join(filter(None, [rehearsal.workflow.name, rehearsal.workflow.version]))

    with (
        logging_to_stderr(settings.log_level, settings.log_format),
        keepers.sparing(workers),
        Progress(
            console, title=title, total=total, workers=workers, unit="scenario" if total == len(scenarios) else "run"
        ) as progress,
    ):
        if rehearsal.app.build is not None:
            say(console, plain(f"Building: {clip(rehearsal.app.build.strip(), 200)}", "dim"))
        work = partial(
            rehearse,
            rehearsal,
            scenarios,
            home=home,
            out=out,
            workers=workers,
            watcher=progress,
            signing_key=signing_key,
        )
        try:
            result = run_until_stopped(work)
        except Stopped as stop:
            stop.detail = f" {progress.done} of {total} runs had ended."
            raise

    def commands(run: RunRecord) -> dict[str, str]:
        again = ["-k", run["scenario"], *(["--trials", str(trials)] if trials else [])]
        again += ["--schedule", str(schedule)] if schedule else []
        return {"Rerun": command("run", rehearsal.path, *again), "Trace": command("trace", run["id"])}

    receipt, page = result.receipt, result.folder / PAGE
    advice = wiring_advice(rehearsal, result.findings.values())
    print_report(
        console, receipt, result.findings, commands=commands, page=page, seconds=progress.seconds, advice=advice
    )
    if junit is not None:
        write_junit(junit, receipt, result.findings, commands)
    if json:
        streams.write_bytes(encode_receipt(receipt))
    return BY_VERDICT[receipt["verdict"]]


def check_junit(junit: Path, rehearsal: Path, out: Path | None) -> None:
    taken = [rehearsal, *([out, out / JSON, out / PAGE, out / ENVELOPE, out / TRACES] if out else [])]
    taken += [parent for parent in (out.parents if out else ()) if not os.path.lexists(parent)]
    if os.path.realpath(junit) in map(os.path.realpath, taken):
        raise InputError(f"{junit}: the rehearsal file or the receipt has this path. Give --junit another file.")
    check_writable(junit)
