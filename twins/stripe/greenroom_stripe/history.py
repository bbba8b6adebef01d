"""What a seed says of a subscription's invoices and charges: their ids, in order, and how invoices end."""

from collections.abc import Mapping, Sequence

from greenroom_core.records import Kind
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import HISTORIES

OUT_OF_BAND = "paid_out_of_band"
"""Stands for a status: paid, with no charge."""


def plan(
    tx: Transaction, subscription: str, invoices: Sequence[str], charges: Sequence[str], statuses: Mapping[str, str]
) -> None:
    if invoices or charges:
        named = {"invoice": list(invoices), "charge": list(charges), "statuses": dict(statuses)}
        tx.put(HISTORIES, {"id": subscription} | named)


def next_id(tx: Transaction, subscription: str, kind: Kind) -> str | None:
    """Take the next id that the seed gave for a subscription's invoices or charges."""
    history = tx.get(HISTORIES, subscription)
    if history is None or not history[kind.name]:
        return None
    id: str = history[kind.name][0]
    tx.replace(HISTORIES, history, **{kind.name: history[kind.name][1:]})
    # While seeding, an id that is taken is the author's mistake to hear of. Later there is nobody to tell.
    return id if tx.seeding or not tx.ever(kind, id) else None


def status_of(tx: Transaction, subscription: str, invoice: str) -> str | None:
    history = tx.get(HISTORIES, subscription)
    return history["statuses"].get(invoice) if history else None
