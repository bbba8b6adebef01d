"""One case across the services: its ticket, approval, money, subscription, mail and checkpoints."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from greenroom.queries.paging import all_rows
from greenroom.receipts.lines import write_time
from greenroom.store import Query, Row, Run, Store
from greenroom_core.clock import to_iso
from greenroom_core.effects import EFFECTS

Json = dict[str, Any]

_SECTIONS = {
    "ticket": "tickets",
    "message": "messages",
    "charge": "money",
    "refund": "money",
    "credit": "money",
    "invoice": "money",
    "subscription": "subscriptions",
    "mail": "mail",
}
_TOTALS = {
    "charge.made": "charged",
    "refund.issued": "refunded",
    "refund.failed": "refunds_failed",
    "credit.issued": "credited",
}


async def case_summary(store: Store, key: str, run: str | None = None) -> list[Json]:
    """A summary for each run that has the key, oldest first. docs/commands.md gives the shape."""
    facts: dict[str, list[Row]] = defaultdict(list)
    async for row in all_rows(store, Query(run=run, key=key)):
        facts[row.run] += [row] if row.entry.kind in ("effect", "decision", "checkpoint") else []
    summaries = []
    for id, rows in facts.items():
        if (found := await store.run(id)) is not None:
            effects = all_rows(store, Query(run=id, kind="effect"))
            doubtful = [row async for row in effects if key in row.case.candidates]
            summaries.append(_summary(key, found, rows, doubtful))
    return summaries


def _summary(key: str, run: Run, rows: list[Row], doubtful: list[Row]) -> Json:
    sections: dict[str, list[Json]] = defaultdict(list)
    for row in rows:
        if row.entry.kind == "effect":
            sections[_SECTIONS.get(row.entry.data["name"].partition(".")[0], "other")].append(_effect(row))
        elif row.entry.kind == "decision":
            sections["decisions"].append(_fact(row, "runner", ("decision", "user", "amount", "target", "request")))
        else:
            reported = ("name", "state", "refs", "claims", "workflow_version")
            sections["checkpoints"].append(_fact(row, "app-reported", reported))
    return {
        "key": key,
        "run": run.id,
        "scenario": run.scenario,
        "workflow": {"name": run.workflow, "version": run.workflow_version},
        "started": to_iso(run.started),
        "verdict": run.verdict,
        "open": run.open,
        "tickets": sections["tickets"],
        "approval": {"decisions": sections["decisions"], "messages": sections["messages"]},
        "money": {"totals": _totals(sections["money"]), "effects": sections["money"]},
        "subscriptions": sections["subscriptions"],
        "mail": sections["mail"],
        "checkpoints": sections["checkpoints"],
        "other": sections["other"],
        "ambiguous": [_effect(row) | {"candidates": list(row.case.candidates)} for row in doubtful],
    }


def _effect(row: Row) -> Json:
    data = row.entry.data
    basis = "mailbox" if data.get("service") == "mailbox" else "twin"
    return _fact(row, basis, ("name", "service", "id", "record", "by", *EFFECTS.get(data["name"], ())))


def _fact(row: Row, basis: str, names: Iterable[str]) -> Json:
    place = {"seq": row.entry.seq, "at": write_time(row.entry.at), "basis": basis, "via": row.case.via}
    return place | {name: row.entry.data.get(name) for name in names}


def _totals(effects: list[Json]) -> dict[str, dict[str, int]]:
    totals: dict[str, dict[str, int]] = {}
    for effect in effects:
        if effect["name"] in _TOTALS:
            total = totals.setdefault(effect["currency"], dict.fromkeys(_TOTALS.values(), 0))
            total[_TOTALS[effect["name"]]] += effect["amount"]
    return totals
