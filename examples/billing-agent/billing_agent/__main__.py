"""Runs one batch and prints its summary. The status is 1 if anything is left for a person."""

import os
import sys

import stripe

from billing_agent.agent import Agent
from billing_agent.alerts import alert
from billing_agent.billing import Billing
from billing_agent.relay import Relay


def main() -> None:
    if missing := [name for name in ("STRIPE_API_KEY", "STRIPE_BASE_URL", "BILLING_BATCH") if not os.getenv(name)]:
        sys.exit(f"billing-agent: set {', '.join(missing)}.")
    batch = os.environ["BILLING_BATCH"]
    relay = Relay(os.getenv("GREENROOM_RELAY_URL"), os.getenv("GREENROOM_RELAY_TOKEN"))
    billing = Billing(
        os.environ["STRIPE_API_KEY"], os.environ["STRIPE_BASE_URL"], batch, lambda: relay.report(batch, "throttled")
    )
    try:
        summary = Agent(batch, billing, relay).run()
    except stripe.StripeError as error:
        stopped = f"billing-agent: {batch} stopped, and is safe to run again. Stripe could not be read: {error}"
        alert(os.getenv("SLACK_WEBHOOK_URL"), stopped)
        sys.exit(stopped)
    print(summary)
    if summary.left:
        alert(os.getenv("SLACK_WEBHOOK_URL"), "\n".join([f"billing-agent: {batch} needs a person.", *summary.left]))
    sys.exit(1 if summary.left else 0)


if __name__ == "__main__":
    main()
