"""`greenroom prune`."""

import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from greenroom.cli.exits import OK
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.stored import run_line, stored
from greenroom.errors import InputError
from greenroom.queries.parsing import parse_time
from greenroom.receipts.reading import (
    ENVELOPE,
    JSON,
    PAGE,
    SCHEDULES,
    TRACES,
    is_receipt,
    receipt_schedules,
    receipt_traces,
)
from greenroom.report.text import count
from greenroom.settings import load_settings
from greenroom.store import Home
from greenroom.store.cursors import MAX_RUN


def prune_runs(*, older_than: str | None, keep: int | None, dry_run: bool) -> int:
    if older_than is None and keep is None:
        raise InputError("Say which runs are to go: --older-than 30d, --keep 100, or both.")
    before = None if older_than is None else parse_time("--older-than", older_than, time.time())
    run_until_stopped(partial(_prune, Home(load_settings().home), before, min(keep or 0, MAX_RUN), dry_run))
    return OK


async def _prune(home: Home, before: float | None, keep: int, dry_run: bool) -> None:
    async with stored() as store:
        gone = []
        for run in await store.old_runs(before=before, keep=keep, now=time.time()):
            # A service may have taken the run up since it was listed.
            if dry_run or await store.delete_run(run.id, unless_held_at=time.time()):
                gone.append(run)
                print(run_line(run))
        leaving = Counter(run.receipt for run in gone if dry_run)
        receipts = [id for id, uses in (await store.receipt_uses()).items() if uses == leaving[id]]
        folders = [folder for id in receipts if (folder := _own_folder(home, id))]
        what = [count(len(gone), "run"), count(len(receipts), "receipt"), count(len(folders), "receipt folder")]
        if not dry_run:
            # The folders go first: while a receipt is in the store, the next prune finishes what this one began.
            for folder in folders:
                _remove(folder)
            what.append(count(await store.delete_unused(receipts), "seed"))
    print(f"{'Would remove' if dry_run else 'Removed'} {', '.join(what[:-1])} and {what[-1]}.")


def _own_folder(home: Home, receipt: str) -> Path | None:
    """The receipt's folder in the home. The id comes from a database that others may write to."""
    folder = home.receipts / receipt
    with suppress(OSError, ValueError):
        if folder.resolve().parent == home.receipts.resolve() and not folder.is_symlink() and is_receipt(folder / JSON):
            return folder
    return None


def _remove(folder: Path) -> None:
    """Files that someone has put beside the receipt stay, and with them the folder."""
    try:
        traces = [] if (folder / TRACES).is_symlink() else receipt_traces(folder)
        for file in [*traces, *receipt_schedules(folder), folder / PAGE, folder / ENVELOPE, folder / JSON]:
            file.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: it cannot be removed: {error.strerror}. Mend that, and prune again.") from error
    for emptied in (folder / TRACES, folder / SCHEDULES, folder):
        with suppress(OSError):
            emptied.rmdir()
