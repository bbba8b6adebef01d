"""Every call to Stripe and Slack."""

import os
from typing import Any

import stripe
from slack_sdk import WebClient

CHANNEL = os.environ.get("APPROVALS_CHANNEL", "approvals")

stripe.enable_telemetry = False
_stripe = stripe.StripeClient(
    os.environ["STRIPE_API_KEY"], base_addresses={"api": os.environ["STRIPE_BASE_URL"]}, max_network_retries=2
).v1
_slack = WebClient(os.environ["SLACK_BOT_TOKEN"], base_url=os.environ["SLACK_API_URL"])


def refundable_charges(email: str) -> list[dict[str, Any]]:
    """Newest first. None where the address is not exactly one customer's."""
    customers = _stripe.customers.list({"email": email}).data
    if len(customers) != 1:
        return []
    charges = _stripe.charges.list({"customer": customers[0].id}).auto_paging_iter()
    left = ((charge, charge.amount_captured - charge.amount_refunded) for charge in charges if charge.paid)
    return [{"id": charge.id, "refundable": amount} for charge, amount in left if amount > 0]


def refund(key: str, call: dict[str, Any]) -> str:
    """A node that a crash cut short runs again, so the idempotency key is the same each time."""
    made = _stripe.refunds.create(
        {"charge": call["args"]["charge"], "amount": call["args"]["amount"], "metadata": {"case": key}},
        {"idempotency_key": f"{key}/{call['id']}"},
    )
    return f"We have issued a refund of ${made.amount / 100:.2f}."


def post_card(key: str, call: dict[str, Any]) -> None:
    text = f"{key}: refund ${call['args']['amount'] / 100:.2f} of {call['args']['charge']}?"
    buttons = [
        {"type": "button", "text": {"type": "plain_text", "text": label}, "action_id": label.lower(), "value": key}
        for label in ("Approve", "Reject")
    ]
    blocks = [
        {"type": "section", "text": {"type": "plain_text", "text": text}},
        {"type": "actions", "block_id": call["id"], "elements": buttons},
    ]
    _slack.chat_postMessage(channel=CHANNEL, text=text, blocks=blocks)
