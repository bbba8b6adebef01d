"""Zendesk's probes and gaps, and how to read its recorded traffic."""

from greenroom_zendesk.fidelity.adapter import ZendeskFidelity

__all__ = ["ZendeskFidelity"]
