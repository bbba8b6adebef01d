"""What an old `Square-Version` is not shown. Recordings tell this of one version, so every later one gets it all."""

from typing import Any

from greenroom_core.jsontree import without
from greenroom_core.records import Record

RECORDED = "2021-09-15"

_NEWER = {
    "order": ("net_amount_due_money",),
    "card": ("merchant_id", "card_type", "prepaid_type", "version"),
    "refund": ("destination_type", "destination_details"),
    "payment": (),
}


def as_of(version: str, body: Record) -> Record:
    return body if version > RECORDED else {name: _older(name.removesuffix("s"), value) for name, value in body.items()}


def _older(name: str, value: Any) -> Any:
    if name == "checkout":
        return as_of(RECORDED, value)
    if name not in _NEWER:
        return value
    if isinstance(value, list):
        return [_older(name, item) for item in value]
    hidden = ("updated_at",) if value.get("source_type") == "EXTERNAL" else _NEWER[name]
    return without(value, *hidden)
