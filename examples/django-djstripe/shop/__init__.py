"""A Django app that keeps its subscriptions in step with Stripe through dj-stripe."""
