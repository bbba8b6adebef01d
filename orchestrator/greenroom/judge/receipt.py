"""The receipt, as a pure function of its runs' traces. `run` writes what this gives, and `verify` compares with it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from greenroom.judge.checks.gate import NOTHING_GATED
from greenroom.judge.facts import Facts
from greenroom.judge.results import Basis, CheckResult, Failure, Judgement, Verdict, worst
from greenroom.judge.snapshots import CaseFacts, run_facts
from greenroom.judge.sweep_record import Sweep
from greenroom.judge.trials import Trial, TrialsRecord, summarize, trial_of
from greenroom_core.seeding import seed_digest
from greenroom_core.trace import Entry

FORMAT = 1
IDLE_GATE = "This gate met no gated effect in the whole rehearsal."
UNSIGNED = "This receipt is not signed. Verifying it proves that it is consistent, not who made it."
SIGNED = "This receipt is signed. That shows who made it only when it is verified with a public key that you trust."


class File(TypedDict):
    file: str
    sha256: str


class TraceFile(File):
    entries: int


class Git(TypedDict):
    commit: str
    dirty: bool


class SignedBy(TypedDict):
    file: str
    key_id: str
    public_key: str


class CheckRecord(TypedDict):
    name: str
    definition: dict[str, Any]
    verdict: Verdict
    failure: Failure | None
    basis: list[Basis]
    evidence: list[int]
    reason: str


class RunRecord(TypedDict):
    id: str
    scenario: str
    schedule: list[Any]
    verdict: Verdict
    took: float
    watched: float
    seed_sha256: str
    trace: TraceFile
    warnings: list[str]
    checks: list[CheckRecord]
    trial: NotRequired[int]
    applies: dict[str, Any] | None
    facts: list[CaseFacts]


class Receipt(TypedDict):
    format: int
    id: str
    created: str
    verdict: Verdict
    greenroom_version: str
    workflow: dict[str, Any]
    twins: dict[str, dict[str, Any]]
    scenarios: int
    runs: list[RunRecord]
    limits: list[str]
    git: NotRequired[Git | None]
    signature: NotRequired[SignedBy | None]
    trials: NotRequired[list[TrialsRecord]]
    page: NotRequired[File]
    sweep: NotRequired[Sweep]


Gate = tuple[str, tuple[str, ...]]
"""What makes a gate the same one in several runs: its name, and the names of its effects."""


@dataclass(frozen=True)
class JudgedRun:
    """All that a receipt needs of one run, so that its trace can be let go."""

    record: RunRecord
    workflow: dict[str, Any]
    idle_gates: frozenset[Gate]
    met_effects: frozenset[Gate]
    """The checks that have an effect as evidence."""
    sent_mail: bool
    advanced_alone: bool
    remote: bool = False
    """Whether the app ran elsewhere, and was rehearsed through the control API."""
    states_facts: bool = True
    """False for a trace from before receipts had business facts."""
    proxied: bool = False
    contained: bool = False
    stubs: tuple[str, ...] = ()
    trial: Trial | None = None


def judged_run(id: str, entries: Sequence[Entry], judgement: Judgement, trace: TraceFile) -> JudgedRun:
    scenario, end = _step(entries[:2], "scenario"), _step(entries[-1:], "end")
    facts = Facts(entries)
    record: RunRecord = {
        "id": id,
        "scenario": scenario.get("name", ""),
        "schedule": scenario.get("schedule", []),
        "verdict": judgement.verdict,
        "took": round(entries[-1].wall - entries[0].wall, 3),
        "watched": end.get("watched") or 0,
        "seed_sha256": seed_digest(entries[0].data),
        "trace": trace,
        "warnings": list(judgement.warnings),
        "checks": [_check_record(check) for check in judgement.checks],
        "applies": scenario.get("applies"),
        "facts": run_facts(facts, judgement.keys),
    }
    if (trial := trial_of(scenario, judgement)) is not None:
        record["trial"] = trial.number
    idle = [check for check in judgement.checks if check.recorded == NOTHING_GATED]
    met = [check for check in judgement.checks if any(entries[seq].kind == "effect" for seq in check.evidence)]
    return JudgedRun(
        record,
        workflow=scenario.get("workflow", {}),
        idle_gates=frozenset(_gate(check.name, check.definition) for check in idle),
        met_effects=frozenset(_gate(check.name, check.definition) for check in met),
        sent_mail=any(entry.service == "mailbox" for entry in entries),
        advanced_alone=bool(facts.of("clock:advance")) and not scenario.get("world_clock"),
        remote=bool(scenario.get("remote")),
        states_facts="applies" in scenario,
        proxied="proxy" in scenario,
        contained=bool(scenario.get("contained")),
        stubs=tuple(map(str, scenario.get("stubs", ()))),
        trial=trial,
    )


def build_receipt(
    runs: Sequence[JudgedRun], *, created: str, version: str, api_versions: Mapping[str, str | None], scenarios: int
) -> Receipt:
    """`scenarios` is how many the rehearsal file has, played or not."""
    receipt: Receipt = {
        "format": FORMAT,
        "id": receipt_id(created, (run.record["id"] for run in runs)),
        "created": created,
        "verdict": overall_verdict(runs),
        "greenroom_version": version,
        "workflow": runs[0].workflow,
        "twins": {service: {"api_version": api_version} for service, api_version in api_versions.items()},
        "scenarios": scenarios,
        "runs": run_records(runs),
        "limits": limits(runs, scenarios),
    }
    if trials := pass_rates(runs):
        receipt["trials"] = trials
    return receipt


def pass_rates(runs: Sequence[JudgedRun]) -> list[TrialsRecord]:
    return summarize(run.trial for run in runs if run.trial is not None)


def overall_verdict(runs: Sequence[JudgedRun]) -> Verdict:
    """The trials of a scenario count as one."""
    alone = [run.record["verdict"] for run in runs if run.trial is None]
    return worst([*alone, *(trials["verdict"] for trials in pass_rates(runs))])


def receipt_id(created: str, runs: Iterable[str]) -> str:
    """The time, then a digest of it and the runs' ids. A run cannot be dropped or added without the id showing it."""
    digest = hashlib.sha256("\n".join([created, *runs]).encode()).hexdigest()
    return f"{created.replace('-', '').replace(':', '')}-{digest[:8]}"


def run_records(runs: Sequence[JudgedRun]) -> list[RunRecord]:
    """The runs' records, in which a gate that nothing put to the test says so."""
    met = frozenset[Gate]().union(*(run.met_effects for run in runs))

    def noted(run: JudgedRun, check: CheckRecord) -> CheckRecord:
        gate = _gate(check["name"], check["definition"])
        never_met = gate in run.idle_gates and gate not in met
        return {**check, "reason": f"{check['reason']} {IDLE_GATE}"} if never_met else check

    return [{**run.record, "checks": [noted(run, check) for check in run.record["checks"]]} for run in runs]


def limits(runs: Sequence[JudgedRun], scenarios: int) -> list[str]:
    """What a reader must not conclude from this receipt."""
    played = len({run.record["scenario"] for run in runs})
    found = [f"Only {played} of the file's {scenarios} scenarios ran."] if played < scenarios else []
    faults = "that they declare" + " or that a schedule laid" * any(run.record["schedule"] for run in runs)
    found += [
        "The app talked to local twins, not to the vendors. A twin covers part of its vendor's API and may differ.",
        f"Only these scenarios and checks were judged, under the faults {faults}. Other timings may differ.",
        "Each run stopped watching after the quiet time that it states. What the app would do later is not judged.",
        "What the app did outside the twins and the mailbox, such as in its own database, was not observed.",
        "Checkpoints are app-reported.",
    ]
    if any(run.sent_mail for run in runs):
        found.append("Mail went to a simulated mailbox.")
    if any(run.advanced_alone for run in runs):
        found.append("Where a scenario advanced the clock, the twins' time moved and the app's did not.")
    for stub in dict.fromkeys(stub for run in runs for stub in run.stubs):
        found.append(f"{stub} had a stub: a fixed answer from the rehearsal file, which no twin checked.")
    if any(run.trial for run in runs):
        found.append("A pass rate's interval assumes independent trials. Harm that is rare may show in none of them.")
    if any(run.contained for run in runs):
        found.append(
            "The app ran out of Greenroom's reach, as in a container. Its kills rest on its `kill` command, and time "
            "in which it was busy without calling a twin counted as quiet."
        )
    if any(run.proxied for run in runs):
        found.append("The app went through a proxy, which is no sandbox. A client that ignored it was not seen.")
    if any(run.remote for run in runs):
        found.append(
            "The app ran elsewhere, so its use of the CPU was not seen: time in which it was busy without calling "
            "a twin counted as quiet."
        )
        found.append("A call made while the service was stopped, or had lost its store, is not in the trace.")
        found.append(
            "A call or mail with a made-up credential, or a mail with none, is only in the default world's trace."
        )
    return [*found, UNSIGNED]


def once_signed(limits: Iterable[str]) -> list[str]:
    return [SIGNED if limit == UNSIGNED else limit for limit in limits]


def _step(entries: Sequence[Entry], event: str) -> dict[str, Any]:
    return next((entry.data for entry in entries if entry.kind == "step" and entry.data.get("event") == event), {})


def _check_record(check: CheckResult) -> CheckRecord:
    return {
        "name": check.name,
        "definition": check.definition,
        "verdict": check.verdict,
        "failure": check.failure,
        "basis": list(check.basis),
        "evidence": list(check.evidence),
        "reason": check.reason,
    }


def _gate(name: str, definition: Mapping[str, Any]) -> Gate:
    listed = definition.get("gate", [])
    patterns = listed if isinstance(listed, list) else [listed]
    return name, tuple(str(pattern.get("effect") if isinstance(pattern, dict) else pattern) for pattern in patterns)
