"""Acme's cancellation service."""

VERSION = "1.0.0"
"""The workflow's version, as its checkpoints report it."""
