"""The tool that holds a receipt against another, or against production."""

import asyncio
from dataclasses import asdict

from pydantic import Field

from greenroom.errors import InputError
from greenroom.mcp import answers
from greenroom.mcp.evidence import Wanted, stored_receipt
from greenroom.mcp.table import Call, Json, Tools
from greenroom.receipts.diff import differences
from greenroom.receipts.verify import Verification, verified
from greenroom.service.api.comparisons import OneCase, compare_one

tools = Tools()

_NEXT = {
    "same": "Production did what the rehearsal did, as far as it was judged.",
    "different": "A difference is a place to look, not a defect. Start at the boundary that first differs.",
    "inconclusive": "This is not a match. The reasons say what is missing.",
}


class Against(Wanted):
    earlier: str | None = Field(None, description="Another receipt, to see what has changed since.")
    key: str | None = Field(None, min_length=1, max_length=255, description="A production case's business key.")
    scenario: str | None = Field(None, min_length=1, max_length=1000, description="With key: not the one that applies.")
    max_age: str = Field("15m", description="With key: how long ago production may last have been read.")


@tools.add(reads_only=True)
async def compare_receipt(call: Call, asked: Against) -> Json:
    """Compare a receipt with an `earlier` one: scenarios, checks, verdicts and business facts.
    Or compare it with the production case `key`, which `greenroom observe` has recorded in this store."""
    if (asked.earlier is None) == (asked.key is None):
        raise InputError("Give either `earlier`, another receipt's id, or `key`, a production case's.")
    if asked.earlier is not None:
        old, new = await _verified(call, asked.earlier), await _verified(call, asked.receipt)
        changes = [asdict(change) for change in await asyncio.to_thread(differences, old, new)]
        answer = {"result": "different" if changes else "same", "verdicts": {"old": old.verdict, "new": new.verdict}}
        then = "Make sure that each change was meant." if changes else "Nothing changed, whatever the verdict."
        return answer | {"differences": answers.capped(changes), "next": then}
    receipt = await stored_receipt(call, asked.receipt)
    terms = asked.model_dump(include={"key", "scenario", "max_age"})
    found = asdict(await compare_one(call.service.store, OneCase.model_construct(receipt=receipt["id"], **terms)))
    told = {name: found[name] for name in ("result", "scenario", "boundary", "judged", "not_judged") if found[name]}
    lists = {name: answers.capped(found[name]) for name in ("reasons", "differences") if found[name]}
    return told | lists | {"next": _NEXT[found["result"]]}


async def _verified(call: Call, given: str) -> Verification:
    """The folder's name comes from the store, never from the request."""
    folder = call.service.home.receipts / (await stored_receipt(call, given))["id"]
    if not await asyncio.to_thread(folder.is_dir):
        raise InputError(f"The receipt {folder.name} is not in {folder.parent}. Give its folder to `greenroom diff`.")
    return await asyncio.to_thread(verified, folder, None)
