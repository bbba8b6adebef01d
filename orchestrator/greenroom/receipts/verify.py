"""Verifying a receipt from its folder alone: the digests, then all that judging its traces again gives."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from greenroom.errors import InputError
from greenroom.judge import judge
from greenroom.judge.receipt import (
    JudgedRun,
    RunRecord,
    judged_run,
    limits,
    once_signed,
    overall_verdict,
    pass_rates,
    receipt_id,
    run_records,
)
from greenroom.judge.results import Attribution, Judgement, Verdict
from greenroom.receipts.changes import Change, differences
from greenroom.receipts.keys import trusted_keys
from greenroom.receipts.lines import to_line
from greenroom.receipts.packing import with_seed
from greenroom.receipts.reading import file_inside, find_receipt, read_receipt, receipt_traces, run_of
from greenroom.receipts.signing import Signature, check_signature
from greenroom.receipts.trace_file import ReadTrace, read_trace, stated_case
from greenroom.sweep.audit import audit
from greenroom.sweep.tried import Tried, tried
from greenroom_core.trace import Entry

_RUN_FIELDS = ("scenario", "schedule", "verdict", "seed_sha256", "took", "watched")
_CHECK_FIELDS = ("verdict", "failure", "basis", "evidence", "definition")

Reader = Callable[[RunRecord, Sequence[Entry], Sequence[Attribution]], None]
"""Is given each run as it is judged again, so that no trace need be read twice."""


@dataclass(frozen=True)
class Verification:
    """`verdict` is what the traces give, or None if they are not as they were written. So are `records`."""

    runs: int
    verdict: Verdict | None
    changes: list[Change]
    notes: list[str]
    signature: Signature
    receipt: dict[str, Any]
    records: list[RunRecord]


def verify(path: Path, public_key: Path | None = None, reader: Reader | None = None) -> Verification:
    """Raises `InputError` if the receipt or the key cannot be read, or the receipt has a newer format."""
    file, trusted = find_receipt(path), trusted_keys(public_key) if public_key else []
    try:
        receipt = read_receipt(file)
        return _Verifier(receipt, file.parent, reader).verify(check_signature(receipt, file, trusted))
    except OSError as error:
        raise InputError(f"{error.filename or file}: it cannot be read: {error.strerror}.") from error


def verified(path: Path, public_key: Path | None = None, reader: Reader | None = None) -> Verification:
    """For a command that relies on a receipt. Raises `InputError` unless it is intact."""
    checked = verify(path, public_key, reader)
    if checked.changes or not checked.runs:
        cause = checked.changes[0].message if checked.changes else "It has no runs."
        raise InputError(f"{path}: this receipt does not verify. {cause}")
    return checked


class _Verifier:
    def __init__(self, receipt: dict[str, Any], folder: Path, reader: Reader | None) -> None:
        self._reader = reader
        self._receipt = receipt
        self._folder = folder
        self._same_version = receipt["greenroom_version"] == version("greenroom")
        """Another release may word a reason, a warning or a limit differently, or tie more entries to a key."""
        self._changes: list[Change] = []
        self._notes: list[str] = []
        self._tried: list[Tried] = []

    def verify(self, signature: Signature) -> Verification:
        stated: list[dict[str, Any]] = self._receipt["runs"]
        if not self._same_version:
            self._notes.append(
                f"Greenroom {self._receipt['greenroom_version']} wrote this receipt, and this is another version, "
                "so the wording of reasons, warnings and limits was not compared, nor were the business facts."
            )
        self._changes += self._list_of_runs()
        judged = [(run, found) for run in stated if (found := self._judge_again(run)) is not None]
        runs = [found for _, found in judged]
        sound = not self._changes
        # A gate's reason and the limits depend on every run, so they say nothing new once one is changed.
        wording = self._same_version and sound
        records = run_records(runs)
        for (run, found), record in zip(judged, records, strict=True):
            place = f"Run {run['id']} ({record['scenario']})"
            changes = [*_compare_run(run, record, wording), *_compare_facts(run, found, wording)]
            self._changes += (change.within(place, run=run["id"]) for change in changes)
        verdict = overall_verdict(runs)
        self._changes += (change.within("The rehearsal") for change in self._whole(runs, verdict, wording))
        self._changes += self._page()
        changes = [*signature.changes, *self._changes]
        given = verdict if sound else None
        return Verification(len(stated), given, changes, self._notes, signature, self._receipt, records)

    def _whole(self, runs: Sequence[JudgedRun], verdict: Verdict, wording: bool) -> Iterator[Change]:
        receipt = self._receipt
        if len(runs) == len(receipt["runs"]):
            yield from differences(receipt, {"verdict": verdict}, ["verdict"])
            yield from _compare_trials(receipt.get("trials", []), pass_rates(runs), wording)
        for workflow in {repr(run.workflow): run.workflow for run in runs}.values():
            yield from differences(receipt, {"workflow": workflow}, ["workflow"])
        of_sweep: list[str] = []
        if ("sweep" in receipt or self._tried) and len(runs) == len(receipt["runs"]):
            changes, of_sweep = audit(receipt.get("sweep"), self._tried, self._folder, wording=wording)
            yield from changes
        if type(receipt.get("scenarios")) is not int:
            yield Change("scenarios is not a number.", field="scenarios")
        elif wording:
            given = [*of_sweep, *limits(runs, receipt["scenarios"])]
            given = once_signed(given) if receipt.get("signature") else given
            yield from differences(receipt, {"limits": given}, ["limits"])

    def _list_of_runs(self) -> Iterator[Change]:
        ids = [run["id"] for run in self._receipt["runs"]]
        if self._receipt.get("id") == receipt_id(str(self._receipt.get("created")), ids):
            return
        listed = set(ids)
        named = [
            Change(f"Run {id} was added: the receipt lists it {times} times.", run=id)
            for id, times in Counter(ids).items()
            if times > 1
        ] + [
            Change(f"Run {id} was removed: its trace is here, and the receipt does not list it.", run=id)
            for id in map(run_of, receipt_traces(self._folder))
            if id not in listed
        ]
        yield from named or [
            Change(
                "The receipt's id does not fit its date and its runs: "
                "a run was removed, added or moved, or the id or the date was edited.",
                field="id",
            )
        ]

    def _judge_again(self, run: dict[str, Any]) -> JudgedRun | None:
        name: str = run["trace"]["file"]

        def changed(change: Change) -> None:
            place = name if change.line is None else f"{name}, line {change.line}"
            self._changes.append(change.within(place, run=run["id"], file=name))

        file = file_inside(self._folder, name)
        if file is None or not file.is_file():
            wrong = "is missing" if file else "lies outside the receipt's folder, and was not read"
            changed(Change(f"the trace of run {run['id']} {wrong}.", field="trace"))
            return None
        total = run["trace"].get("entries")
        trace = read_trace(file, run=run["id"], entries=total if type(total) is int else None)
        unchanged = _sha256(file) == run["trace"].get("sha256")
        for change in trace.changes:
            changed(change)
        if not trace.changes and not (unchanged and len(trace.entries) == total):
            field = "entries" if unchanged else "sha256"
            changed(Change(f"the file does not have the {field} that the receipt states.", field=field))
        if not trace.whole:
            return None
        try:
            trace.entries[0] = with_seed(trace.entries[0], self._folder)
            judgement = judge(trace.entries)
            found = judged_run(run["id"], trace.entries, judgement, run["trace"])
            if len(trace.entries) > 1 and "sweep" in trace.entries[1].data:
                self._tried.append(tried(run["id"], trace.entries, judgement))
            if self._reader:
                self._reader(found.record, trace.entries, judgement.keys)
        except Exception as error:  # an edited entry may hold anything
            changed(Change(f"the trace cannot be judged: {type(error).__name__}: {error}."))
            return None
        if self._same_version and not trace.changes:
            for change in _compare_cases(run["id"], trace, judgement):
                changed(change)
        return found

    def _page(self) -> Iterator[Change]:
        page = self._receipt.get("page")
        name = page.get("file") if isinstance(page, dict) else None
        file = file_inside(self._folder, name) if isinstance(name, str) else None
        if file is None or not isinstance(page, dict):
            yield Change("The receipt does not name a page inside its folder.", field="page")
        elif not file.is_file():
            self._notes.append(f"{name} is not in the folder, so it was not checked.")
        elif _sha256(file) != page.get("sha256"):
            yield Change(
                f"{name}: the page was edited: it does not have the sha256 that the receipt states.", file=name
            )


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _compare_cases(run: str, trace: ReadTrace, judgement: Judgement) -> Iterator[Change]:
    for entry, stated, case in zip(trace.entries, trace.cases, judgement.keys, strict=True):
        if stated != stated_case(to_line(run, entry, case)):
            given = f"the evidence gives the key {case.key!r}, via {case.via!r}"
            yield Change(f"entry {entry.seq} states another case: {given}.", field="key", line=entry.seq + 1)


def _compare_trials(stated: Any, found: Sequence[Mapping[str, Any]], wording: bool) -> Iterator[Change]:
    if not isinstance(stated, list) or len(stated) != len(found) or not all(isinstance(each, dict) for each in stated):
        yield Change("trials does not list the scenarios whose traces are trials.", field="trials")
        return
    for listed, given in zip(stated, found, strict=True):
        for change in differences(listed, given, [name for name in given if wording or name != "reason"]):
            yield change.within(f"the trials of {given['scenario']!r}")


def _compare_run(stated: Mapping[str, Any], found: Mapping[str, Any], wording: bool) -> Iterator[Change]:
    yield from differences({"trial": stated.get("trial")}, {"trial": found.get("trial")}, ["trial"])
    yield from differences(stated, found, [*_RUN_FIELDS, *(["warnings"] if wording else [])])
    listed = _by_name(stated["checks"])
    for (name, nth), check in _by_name(found["checks"]).items():
        if (name, nth) not in listed:
            yield Change(f"the check {name!r} was removed; the evidence gives it as {check['verdict']}.", check=name)
            continue
        for change in differences(listed.pop((name, nth)), check, [*_CHECK_FIELDS, *(["reason"] if wording else [])]):
            yield change.within(f"check {name!r}", check=name)
    for name, _ in listed:
        yield Change(f"the check {name!r} was added; the trace has no such check.", check=name)


def _compare_facts(stated: Mapping[str, Any], found: JudgedRun, wording: bool) -> Iterator[Change]:
    """Facts rest on which entries are tied to a key, which another release may do better."""
    fields = ["applies", *(["facts"] if wording else [])]
    yield from differences(stated, found.record, [name for name in fields if found.states_facts or name in stated])


def _by_name(checks: Sequence[Mapping[str, Any]]) -> dict[tuple[str, int], Mapping[str, Any]]:
    seen = Counter[str]()
    found = {}
    for check in checks:
        seen[check["name"]] += 1
        found[check["name"], seen[check["name"]]] = check
    return found
