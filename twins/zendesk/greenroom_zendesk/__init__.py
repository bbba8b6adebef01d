"""A stateful twin of Zendesk Support."""

from greenroom_zendesk.twin import ZendeskTwin

__all__ = ["ZendeskTwin"]
