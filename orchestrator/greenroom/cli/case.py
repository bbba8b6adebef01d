"""`greenroom case`."""

from functools import partial
from typing import Any

from rich.console import Console

from greenroom.cli import streams
from greenroom.cli.exits import OK
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.stored import find_run, heading, stored
from greenroom.queries import case_summary, parse_query
from greenroom.report.style import plain, say, say_whole
from greenroom.report.summaries import summarize
from greenroom_core.trace import Entry, EntryKind

Json = dict[str, Any]


def print_case(key: str, *, run: str | None, json: bool) -> int:
    parse_query({"key": key} if run is None else {"key": key, "run": run})
    run_until_stopped(partial(_print, key, run, json))
    return OK


async def _print(key: str, run: str | None, json: bool) -> None:
    async with stored() as store:
        summaries = await case_summary(store, key, None if run is None else await find_run(store, run))
        if json:
            streams.write_json(summaries)
        else:
            console = streams.console()
            for number, summary in enumerate(summaries):
                if not streams.reader_gone() and (found := await store.run(summary["run"])):
                    console.line(min(number, 1))
                    say_whole(console, heading(found))
                    _print_sections(console, summary)
    if not summaries:
        streams.complain(f"{'No run has the' if run is None else 'That run has no'} key {key[:200]!r}.")


def _print_sections(console: Console, summary: Json) -> None:
    approval, money = summary["approval"], summary["money"]
    totals = [
        f"{'Total':>5}  {currency}: {', '.join(f'{amount} {_words(name)}' for name, amount in total.items() if amount)}"
        for currency, total in money["totals"].items()
        if any(total.values())
    ]
    sections = {
        "Ticket": _lines(summary["tickets"]),
        "Approval": _lines(sorted(approval["messages"] + approval["decisions"], key=lambda fact: fact["seq"])),
        "Money, in minor units": _lines(money["effects"]) + totals,
        "Subscription": _lines(summary["subscriptions"]),
        "Mail": _lines(summary["mail"]),
        "Checkpoints (app-reported)": _lines(summary["checkpoints"]),
        "Other changes": _lines(summary["other"]),
        "Perhaps of another case, and in no total": _lines(summary["ambiguous"]),
    }
    for title, lines in sections.items():
        if lines:
            say(console, plain(title, "bold"), indent=2)
        for line in lines:
            say_whole(console, f"  {line}")
    if not any(sections.values()):
        say(console, "The case has no effect, decision or checkpoint in this run.", indent=2)


def _lines(facts: list[Json]) -> list[str]:
    """In the words that `trace` has for the entries."""
    kinds: dict[str, EntryKind] = {"runner": "decision", "app-reported": "checkpoint"}
    entries = (Entry(fact["seq"], 0, 0, kinds.get(fact["basis"], "effect"), None, None, fact) for fact in facts)
    return [f"{entry.seq:>5}  {summarize(entry)}" for entry in entries]


def _words(total: str) -> str:
    return "in failed refunds" if total == "refunds_failed" else total
