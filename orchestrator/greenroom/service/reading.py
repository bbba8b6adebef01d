"""What an open world holds just now."""

import asyncio
from collections.abc import Mapping
from typing import Any

from greenroom.errors import InputError
from greenroom.judge import correlate, parse_check
from greenroom.service.playing import Player
from greenroom.service.run import ServedRun
from greenroom_core.effects import EFFECTS
from greenroom_core.errors import did_you_mean
from greenroom_core.records import Record


async def effects(player: Player, name: str | None, where: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Those since the seed, oldest first. A mistake is refused as in a check, since it would match nothing."""
    if name is None and where:
        raise InputError("Name the effect whose fields these are, such as refund.issued.")
    asked = {"name": "effects", "never": [*EFFECTS] if name is None else name, "where": dict(where)}
    patterns = parse_check((await player.read_checks([asked]))[0]).patterns()
    entries = [*player.run.world.entries]
    cases = await asyncio.to_thread(correlate, entries)
    return [
        entry.data | {"service": entry.service, "key": case.key, "seq": entry.seq}
        for entry, case in zip(entries, cases, strict=True)
        if entry.kind == "effect"
        if any(p.matches(entry.data) and any(map(p.admits, case.candidates or [case.key])) for p in patterns)
    ]


def records(served: ServedRun) -> dict[str, Record]:
    """By `service/kind/id`, as checks see them."""
    found = {item["record"]: item["after"] for item in served.world.entries[0].data["records"]}
    found |= {entry.data["record"]: entry.data["after"] for entry in served.world.entries if entry.kind == "change"}
    return {name: record for name, record in found.items() if record is not None}


def record_name(given: str, known: Mapping[str, Record]) -> str:
    """From a full name, or an id that one record has."""
    names = [given] if given in known else [name for name in known if name.split("/", 2)[2] == given]
    if len(names) > 1:
        raise InputError(f"{given!r} is the id of {' and '.join(names[:5])}. Give the full name.")
    if not names:
        hint = did_you_mean(given[:200], known if "/" in given else [name.split("/", 2)[2] for name in known])
        raise InputError(f"This world has no record {given[:200]!r}.{hint} A full name is service/kind/id.")
    return names[0]
