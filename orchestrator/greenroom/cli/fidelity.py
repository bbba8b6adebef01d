"""`greenroom fidelity`."""

import tempfile
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from rich.console import Console

from greenroom.cli import streams
from greenroom.cli.exits import INCONCLUSIVE, OK, VIOLATED, Stopped
from greenroom.cli.loop import run_until_stopped
from greenroom.errors import InputError
from greenroom.fidelity import summaries, terminal
from greenroom.fidelity.gaps import load_gaps
from greenroom.fidelity.live import LiveRun, open_account, probe_live
from greenroom.fidelity.probes import Probe, load_probes
from greenroom.fidelity.probing import Probed, probe_twin
from greenroom.fidelity.recording import read_recording
from greenroom.fidelity.replay import replay
from greenroom.fidelity.subject import Subject, subject_named, subjects
from greenroom.fidelity.summaries import Summary
from greenroom.settings import load_settings
from greenroom_core.clock import to_iso


def check_fidelity(
    service: str | None, *, text: str | None, recording: Path | None, live: bool, base_url: str | None, json: bool
) -> int:
    if live and recording is not None:
        raise InputError("A recording is replayed to the twin only. Give either --live or --recording.")
    if base_url is not None and not live:
        raise InputError("--base-url says where --live goes. Add --live, or leave it out.")
    if recording is not None:
        return _replay(service, recording, text, json=json)
    if not live:
        return _probe(list(subjects().values()) if service is None else [subject_named(service)], text, json=json)
    if service is None:
        raise InputError(f"--live needs the name of a service. These have probes: {', '.join(subjects())}.")
    return _probe_live(subject_named(service), text, base_url, json=json)


def _chosen(chosen: list[Subject], text: str | None) -> list[tuple[Subject, list[Probe]]]:
    wanted = (text or "").casefold()
    found = [(each, [p for p in load_probes(each.vendor) if wanted in p.name.casefold()]) for each in chosen]
    if not any(probes for _, probes in found):
        raise InputError(f"No probe has {text!r} in its name." if text else "There are no probes to run.")
    return found


def _probe(chosen: list[Subject], text: str | None, *, json: bool) -> int:
    found = _chosen(chosen, text)

    async def work() -> list[Probed]:
        return [result for subject, probes in found for result in await probe_twin(subject, probes)]

    summary = summaries.of_probes(run_until_stopped(work))
    _show(summary, terminal.print_probes, json=json)
    return VIOLATED if summary["failed"] else OK


def _replay(service: str | None, path: Path, text: str | None, *, json: bool) -> int:
    subject, calls = read_recording(path, service)
    calls = [call for call in calls if (text or "").casefold() in call.cassette.casefold()]
    if not calls:
        raise InputError(f"{path}: no cassette has {text!r} in its name.")
    gaps = load_gaps(subject.vendor)
    summary = summaries.of_replay(subject.service, run_until_stopped(lambda: replay(subject, calls, gaps)), gaps)
    _show(summary, terminal.print_replay, json=json)
    return VIOLATED if summary["unlisted"] else INCONCLUSIVE if summary["share"] is None else OK


def _probe_live(subject: Subject, text: str | None, base_url: str | None, *, json: bool) -> int:
    account = open_account(subject, base_url)
    [(_, probes)] = _chosen([subject], text)
    folder, started, run = _records_folder(), to_iso(time.time(), "milliseconds"), LiveRun(account.base_url)

    def keep() -> Summary:
        path = folder / f"{subject.service}-{started.replace(':', '')}.json"
        about = {"date": started, "greenroom_version": version("greenroom"), "record": str(path)}
        summary = summaries.of_live(run) | about
        try:
            path.write_bytes(streams.indented_json(summary))
        except OSError as error:
            raise InputError(f"{path}: the record cannot be written: {error.strerror}.") from error
        return summary

    try:
        run_until_stopped(lambda: probe_live(subject, probes, account, run))
    except Stopped as stop:
        run.stopped = "a signal stopped it"
        left = f"These were left in the account: {' '.join(run.left_behind)}"
        stop.detail = f" {left if run.left_behind else 'The clean-up is done.'} Record: {keep()['record']}"
        raise
    summary = keep()
    _show(summary, terminal.print_probes, json=json)
    if summary["failed"]:
        return VIOLATED
    return INCONCLUSIVE if run.stopped or run.left_behind or summary["skipped"] == len(probes) else OK


def _records_folder() -> Path:
    """Tried before the first request, so that no run is lost for want of a place to keep it."""
    folder = load_settings().home / "fidelity"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: a record cannot be kept here: {error.strerror}. Set GREENROOM_HOME.") from error
    return folder


def _show(summary: Summary, report: Callable[[Console, Summary], None], *, json: bool) -> None:
    if json:
        streams.write_json(summary)
    else:
        report(streams.console(), summary)
