"""Stripe's probes and gaps, and how to read its recorded traffic."""

from greenroom_stripe.fidelity.adapter import StripeFidelity

__all__ = ["StripeFidelity"]
