"""Slack's probes and gaps, and how to read its recorded traffic."""

from greenroom_slack.fidelity.adapter import SlackFidelity

__all__ = ["SlackFidelity"]
