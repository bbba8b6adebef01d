"""Faults on the app's calls."""

from greenroom_relay.faults.spec import FaultSpec, OnCall, OnEffect

__all__ = ["FaultSpec", "OnCall", "OnEffect"]
