"""A job that cleans up a Stripe account after an outage."""

VERSION = "1.0.0"
