"""Tools that read the store: traces and receipts."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from greenroom.errors import InputError
from greenroom.mcp import answers
from greenroom.mcp.table import Call, Json, Tools
from greenroom.queries import parse_query
from greenroom.receipts.lines import to_line
from greenroom.report.summaries import summarize
from greenroom.store import Row
from greenroom_core.trace import ENTRY_KINDS
from greenroom_core.values import Model

tools = Tools()


class Question(Model):
    run: str | None = Field(None, description="A world's or a run's id. Without it, all runs, oldest first.")
    key: str | None = Field(None, description="A case's business key.")
    service: str | None = Field(None, description="Such as stripe or mailbox.")
    kind: str | None = Field(None, description=f"One of {', '.join(ENTRY_KINDS)}.")
    effect: str | None = Field(None, description="An effect or a family, such as money.out.")
    record: str | None = Field(None, description="A record's id or full name.")
    since: str | None = Field(None, description="An ISO time, or how long ago, such as 10m.")
    after_seq: int | None = Field(None, description="Within a run, only the entries after this number.")
    after: str | None = Field(None, description="The cursor of the last answer.")
    limit: int = Field(40, ge=1, le=200)
    full: bool = Field(False, description="Each entry's whole data, not one line. Use a small limit.")


class Wanted(Model):
    receipt: str = Field(description="A receipt's id, or the id of one of its worlds or runs.")


class Reading(Wanted):
    full: bool = Field(False, description="The whole receipt.json too, to keep. It can be long.")


@tools.add(reads_only=True)
async def query_trace(call: Call, asked: Question) -> Json:
    """Read the timeline of a world or a run, or of a case across runs: calls, effects, webhooks, faults and decisions.
    Each line starts with the entry's number, which is what a verdict's evidence names."""
    service = call.service
    params = {name: str(value) for name, value in asked.model_dump(exclude={"full"}, exclude_none=True).items()}
    if asked.run is not None:
        params["run"] = service.id_of(asked.run)
    query = parse_query(params)
    if query.run is not None and not (query.run.isprintable() and await service.store.run(query.run)):
        raise InputError(f"There is no run {query.run[:100]!r}. Give an id from open_world, or from a receipt.")
    await service.worlds.cases.refresh(query.run)
    page = await service.store.entries(query, after=asked.after, limit=asked.limit)
    rows = [_whole(row) if asked.full else _line(row, with_run=asked.run is None) for row in page.rows]
    if page.next is not None:
        return {"entries": rows, "after": page.next, "next": "There are more. Ask again with this `after`, or filter."}
    return {"entries": rows, "next": "That is all. `full` gives the data." if rows else "Nothing matches. Filter less."}


@tools.add(reads_only=True)
async def get_receipt(call: Call, asked: Reading) -> Json:
    """Read a receipt: its verdict, what did not hold, and its limits, which say what it does not show."""
    receipt = await stored_receipt(call, asked.receipt)
    answer = answers.receipt_summary(receipt, call.service.home)
    more = {"json": receipt} if asked.full else {"limits": receipt["limits"]}
    return answer | more | {"next": answers.what_next(receipt)}


async def stored_receipt(call: Call, id: str) -> Json:
    store = call.service.store
    if id.isascii() and id.isprintable():
        run = await store.run(id)
        if run is not None and run.open:
            raise InputError("This world is still open. finish_world writes its receipt.")
        if (receipt := await store.receipt(id if run is None else run.receipt or "")) is not None:
            return receipt
    raise InputError(
        f"The store has no receipt for {id[:100]!r}. Give the id of a receipt or a finished run, not a path."
    )


def _line(row: Row, *, with_run: bool) -> str:
    entry, case = row.entry, row.case.key and f"[{row.case.key}]"
    return " ".join(
        filter(None, [row.run * with_run, str(entry.seq), entry.kind, entry.service, case, summarize(entry)])
    )


def _whole(row: Row) -> Mapping[str, Any]:
    """But for the seed, whose records read_records gives."""
    line = to_line(row.run, row.entry, row.case)
    return {**line, "data": summarize(row.entry)} if row.entry.kind == "seed" else line
