"""Observing a real Stripe account."""

from greenroom_stripe.observer.reading import StripeObserver

__all__ = ["StripeObserver"]
