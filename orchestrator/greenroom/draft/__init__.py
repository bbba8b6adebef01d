"""Drafts checks from a brief in plain words, grounded in a seed's records."""

from collections.abc import Mapping
from typing import Any

from greenroom.draft.brief import sentences
from greenroom.draft.gathering import gather
from greenroom.draft.ledger import Ledger
from greenroom.draft.reading import read_all
from greenroom.draft.result import Draft, Drafted, Unread

__all__ = ["Draft", "Drafted", "Unread", "draft_checks"]


def draft_checks(brief: str, seed: Mapping[str, Any], *, customer: str | None = None) -> Drafted:
    """`seed` is what `load_seed` or `build_inline` gives. It reads no file and calls nothing. Raises InputError."""
    found, ledger = sentences(brief), Ledger(seed)
    scope = () if customer is None else tuple(ledger.accounts(ledger.customer(customer).id))
    return gather(found, read_all(found, ledger, scope), ledger, customer)
