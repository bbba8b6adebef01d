"""What Stripe does just after it has answered: an answer does not show it, and the next read does."""

from greenroom_core.transaction import Transaction
from greenroom_stripe import cards
from greenroom_stripe.kinds import CHARGES
from greenroom_stripe.resources import disputes, ledger
from greenroom_stripe.webhooks import update


def follow(tx: Transaction) -> None:
    for change in tx.changes(CHARGES):
        if change.became("captured", True):
            charge = change.record
            if charge["balance_transaction"] is None:
                update(tx, CHARGES, charge, balance_transaction=ledger.post_charge(tx, charge))
            if reason := cards.card_of(charge["payment_method_details"]).dispute:
                disputes.open_dispute(tx, charge, reason)
