"""Waits for Stripe's webhook for ever, and never asks Stripe what it missed."""

from bugs import replaces
from desk import workflow


@replaces(workflow)
def catch_up_with_stripe() -> None:
    pass
