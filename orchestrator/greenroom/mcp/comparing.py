"""The tool that holds a receipt against another, or against production."""

import asyncio
from dataclasses import asdict
from pathlib import Path

from pydantic import Field

from greenroom.compare.terms import Declared
from greenroom.errors import InputError
from greenroom.mcp import answers
from greenroom.mcp.evidence import Wanted, stored_receipt
from greenroom.mcp.table import Call, Json, Tools
from greenroom.play.file.comparing import declared_for
from greenroom.receipts.diff import differences
from greenroom.receipts.verify import Verification, verified
from greenroom.service.api.comparisons import OneCase, compare_one

tools = Tools()

_NEXT = {
    "same": "Production did what the rehearsal did, as far as it was judged.",
    "different": "A difference is a place to look, not a defect. Start at the boundary that first differs.",
    "inconclusive": "This is not a match. The reasons say what is missing.",
}
_UNREAD = " Over HTTP, what a rehearsal file's `compare` section accepts is not known."


class Against(Wanted):
    earlier: str | None = Field(None, description="Another receipt, to see what has changed since.")
    key: str | None = Field(None, min_length=1, max_length=255, description="A production case's business key.")
    scenario: str | None = Field(None, min_length=1, max_length=1000, description="With key: not the one that applies.")
    max_age: str = Field("15m", description="With key: how long ago production may last have been read.")
    path: str | None = Field(None, description="With key, over stdio: the rehearsal file, if not greenroom.yaml.")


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
    case = OneCase.model_construct(receipt=receipt["id"], **terms)
    declared = await asyncio.to_thread(_declared, call, asked.path, receipt["workflow"]["name"])
    found = asdict(await compare_one(call.service.store, case, declared))
    told = {name: found[name] for name in ("result", "scenario", "boundary", "judged", "not_judged") if found[name]}
    lists = {name: answers.capped(found[name]) for name in ("reasons", "differences") if found[name]}
    unread = "" if call.local or found["result"] == "same" else _UNREAD
    return told | lists | {"next": _NEXT[found["result"]] + unread}


def _declared(call: Call, path: str | None, workflow: str) -> Declared | None:
    if path is not None and not call.local:
        raise InputError("path: no file is read over HTTP. Leave it out, or use `greenroom mcp` over stdio.")
    if path is not None and "\0" in path:
        raise InputError("path: it holds a NUL character. Remove it.")
    return declared_for(None if path is None else Path(path), workflow) if call.local else None


async def _verified(call: Call, given: str) -> Verification:
    """The folder's name comes from the store, never from the request."""
    folder = call.service.home.receipts / (await stored_receipt(call, given))["id"]
    if not await asyncio.to_thread(folder.is_dir):
        raise InputError(f"The receipt {folder.name} is not in {folder.parent}. Give its folder to `greenroom diff`.")
    return await asyncio.to_thread(verified, folder, None)
