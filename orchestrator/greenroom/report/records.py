"""Records as tables, one for each kind, with the few fields that tell them apart."""

from collections.abc import Mapping

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from greenroom.judge.patterns import MISSING, lookup
from greenroom.report.style import plain, say_row
from greenroom.report.text import clip, printable
from greenroom_core.clock import to_iso
from greenroom_core.records import Record

# In order of worth. A kind shows the first few that any of its records has.
_FIELDS = (
    *("name", "real_name", "given_name", "family_name", "email", "email_address", "profile.email", "role", "subject"),
    *("customer", "customer_id", "product", "amount", "total", "unit_amount", "currency"),
    *("amount_money.amount", "amount_money.currency", "balance_money.amount", "balance_money.currency"),
    *("status", "state", "recurring.interval", "items.data.0.price.id", "charge", "requester_id", "channel", "user"),
    *("type", "card.brand", "card.last4", "text", "description", "created", "created_at"),
)
_COLUMNS = 6
_CELL_WIDTH = 40


def print_records(console: Console, records: Mapping[str, Record]) -> None:
    """`records` are by `service/kind/id`."""
    kinds: dict[str, dict[str, Record]] = {}
    for name, record in records.items():
        service, kind, id = name.split("/", 2)
        kinds.setdefault(f"{service}/{kind}", {})[id] = record
    for kind, found in sorted(kinds.items()):
        fields = [field for field in _FIELDS if any(_cell(record, field) for record in found.values())][:_COLUMNS]
        rows = [["id", *fields]]
        rows += ([printable(id), *(_cell(record, field) for field in fields)] for id, record in found.items())
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        console.line()
        say_row(console, plain(kind, "bold") + Text(f" ({len(found)})", "not bold dim"))
        for number, row in enumerate(rows):
            cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            say_row(console, Text(f"  {'  '.join(cells)}".rstrip(), "" if number else "dim"))


def outline(record: Record) -> dict[str, str]:
    """What a table would show of it."""
    cells = [(field, cell) for field in _FIELDS if (cell := _cell(record, field))]
    return dict(cells[:_COLUMNS])


def _cell(record: Record, field: str) -> str:
    value = lookup(record, field)
    if value is None or value is MISSING or isinstance(value, dict | list):
        return ""
    if field == "created" and isinstance(value, int):
        return to_iso(value)
    return clip(printable(str(value)), _CELL_WIDTH)
