"""The types of pytest's `world` fixture. docs/pytest.md describes them."""

from greenroom.testing._world import AsyncWorld, World

__all__ = ["AsyncWorld", "World"]
