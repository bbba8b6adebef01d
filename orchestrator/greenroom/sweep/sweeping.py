"""A sweep from start to receipt."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from greenroom.judge.receipt import JudgedRun, Receipt, build_receipt
from greenroom.judge.sweep_record import Scope, Sweep
from greenroom.play.app.build import build_app
from greenroom.play.file.plan import Rehearsal, Scenario
from greenroom.receipts.folder import ReceiptFolder
from greenroom.receipts.packing import load_trace
from greenroom.receipts.provenance import Checkout
from greenroom.store import Home, Run, Store, open_store
from greenroom.sweep.driver import Driver, Options, Watcher
from greenroom.sweep.fingerprint import fingerprint
from greenroom.sweep.journal import Journal
from greenroom.sweep.points import short_id
from greenroom.sweep.pools import Pool
from greenroom.sweep.schedules import schedule_file
from greenroom.sweep.section import build_section, sweep_limits
from greenroom.twins import installed_twins
from greenroom_core.clock import to_iso

MOST_STORED = 200
"""How many runs of a sweep go into the store. The receipt has them all."""


@dataclass(frozen=True)
class Destination:
    """`beside` are other files that the command writes."""

    home: Home
    out: Path | None = None
    signing_key: Path | None = None
    fresh: bool = False
    beside: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Swept:
    """`outputs` has the app's last lines in each run that did not hold."""

    receipt: Receipt
    folder: Path
    outputs: Mapping[str, str]


async def sweep(
    rehearsal: Rehearsal, scenarios: Sequence[Scenario], options: Options, to: Destination, pool: Pool, watcher: Watcher
) -> Swept:
    """If it is cancelled or fails, it writes no receipt, and the same call goes on from what it had done."""
    secret, created = to.home.prepare(), to_iso(time.time())
    file_digest = hashlib.sha256(rehearsal.path.read_bytes()).hexdigest()
    names = [scenario.name for scenario in scenarios]
    same_sweep = short_id(str(rehearsal.path.absolute()), names, options.depth, options.shard)
    written = [to.home.path, *to.beside, *([to.out] if to.out else [])]
    checkout = Checkout(rehearsal.path, to.out or to.home.receipts)
    await build_app(rehearsal)
    sources = fingerprint(rehearsal.path.parent, secret, but=written), checkout.edits()
    same_app = short_id(sources, file_digest, version("greenroom"))
    store = await open_store(to.home)
    try:
        with Journal(to.home.sweeps, same_sweep, same_app, fresh=to.fresh) as journal:
            # Its name depends on its runs, but whether it can be written and signed must be known before them.
            with ReceiptFolder(to.out or journal.folder / "receipt", signing_key=to.signing_key):
                pass
            driver = Driver(rehearsal, options, pool, journal, watcher)
            await driver.sweep(scenarios)
            scope = Scope(
                file_sha256=file_digest,
                selected=names,
                depth=options.depth,
                budget=options.budget,
                shard=list(options.shard) if options.shard else None,
                stopped=driver.stopped,
                resumed=journal.resumed > 0,
                notes=driver.notes,
            )
            outcomes, plan = list(journal.outcomes.values()), driver.plan
            tried = [outcome.tried for outcome in outcomes]
            section = build_section(scope, plan.points, plan.cells, plan.skips, tried, driver.deeper_untried)
            receipt = sweep_receipt([each.judged for each in outcomes], section, created, len(rehearsal.scenarios))
            out = to.out or to.home.receipts / receipt["id"]
            with ReceiptFolder(out, checkout=checkout, signing_key=to.signing_key) as folder:
                publish(folder, receipt, {run["id"]: journal.folder for run in receipt["runs"]})
            await keep(store, receipt, out)
            journal.discard()
    finally:
        await store.close()
    return Swept(receipt, out, {outcome.tried["run"]: outcome.output for outcome in outcomes if outcome.output})


def sweep_receipt(runs: Sequence[JudgedRun], section: Sweep, created: str, scenarios: int) -> Receipt:
    api_versions = {service: twin.api_version for service, twin in installed_twins().items()}
    receipt = build_receipt(
        runs, created=created, version=version("greenroom"), api_versions=api_versions, scenarios=scenarios
    )
    receipt["limits"][:0] = sweep_limits(section)
    receipt["sweep"] = section
    return receipt


def publish(folder: ReceiptFolder, receipt: Receipt, sources: Mapping[str, Path]) -> None:
    """`sources` has the folder that holds each run's trace."""
    for run in receipt["runs"]:
        folder.add_copy(run["trace"]["file"], sources[run["id"]])
    for finding in receipt["sweep"]["findings"]:
        folder.add_schedule(finding["file"], schedule_file(finding))
    folder.publish(receipt)


async def keep(store: Store, receipt: Receipt, folder: Path) -> None:
    """Store the runs that someone may ask `greenroom trace` about: the findings', the undecided and the clean."""
    telling = {finding["run"] for finding in receipt["sweep"]["findings"]}
    clean = {run["scenario"]: run["id"] for run in receipt["runs"] if not run["schedule"]}.values()
    wanted = [run for run in receipt["runs"] if run["id"] in (*telling, *clean) or run["verdict"] != "held"]
    workflow = receipt["workflow"]
    for run in sorted(wanted, key=lambda run: (run["id"] not in telling, run["verdict"] == "violated"))[:MOST_STORED]:
        entries, cases = load_trace(folder, run["trace"]["file"])
        if await store.run(run["id"]) is None:
            stored = Run(run["id"], run["scenario"], workflow["name"], workflow["version"], entries[0].wall)
            await store.add_run(stored, entries=entries)
            await store.set_cases(run["id"], cases)
            await store.set_verdict(run["id"], run["verdict"])
    await store.add_receipt(receipt)
