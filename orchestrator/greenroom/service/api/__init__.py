"""The control API."""

from greenroom.service.api.listener import control_listener

__all__ = ["control_listener"]
