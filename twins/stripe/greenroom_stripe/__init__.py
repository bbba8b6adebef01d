"""A stateful twin of Stripe's API v1."""

from greenroom_stripe.twin import StripeTwin

__all__ = ["StripeTwin"]
