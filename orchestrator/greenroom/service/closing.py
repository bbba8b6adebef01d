"""From a stored trace that has its end, to a verdict and a receipt."""

import asyncio
from collections.abc import Sequence
from importlib.metadata import version

from greenroom.errors import InputError
from greenroom.judge import Judgement, judge
from greenroom.judge.receipt import Receipt, build_receipt, judged_run, receipt_id
from greenroom.receipts.folder import ReceiptFolder
from greenroom.service.errors import Refused
from greenroom.store import Home, Store
from greenroom.telemetry.export import Exporter
from greenroom.telemetry.logs import log_run
from greenroom.twins import installed_twins
from greenroom_core.clock import to_iso
from greenroom_core.trace import Entry


async def close_run(store: Store, home: Home, run: str, entries: Sequence[Entry], exporter: Exporter) -> None:
    """Cut short at any point, it can be done again and gives the same receipt."""
    stored = await store.run(run)
    if stored is not None and stored.receipt is None:
        judgement = await asyncio.to_thread(judge, entries)
        try:
            receipt = await asyncio.to_thread(_write_receipt, home, run, entries, judgement)
        except InputError as error:
            cause = getattr(error.__cause__, "strerror", "something else is in its place")
            raise Refused(
                503, f"The receipt cannot be written in {home.receipts}: {cause}. Mend that, and finish again."
            ) from error
        await store.set_cases(run, judgement.keys)
        await store.set_verdict(run, judgement.verdict)
        await store.add_receipt(receipt)
        log_run("judged", run, entries[1].data["key"], verdict=judgement.verdict)
        exporter.export(run, entries, judgement)
    await store.close_run(run)


def _write_receipt(home: Home, run: str, entries: Sequence[Entry], judgement: Judgement) -> Receipt:
    created = to_iso(entries[-1].wall)
    with ReceiptFolder(home.receipts / receipt_id(created, [run])) as folder:
        receipt = build_receipt(
            [judged_run(run, entries, judgement, folder.add_trace(run, entries, judgement.keys))],
            created=created,
            version=version("greenroom"),
            api_versions={service: twin.api_version for service, twin in installed_twins().items()},
            scenarios=1,
        )
        folder.publish(receipt)
    return receipt
