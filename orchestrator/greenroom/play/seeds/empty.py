"""A world with only what every new account has."""

from typing import Any


def seed(start: int) -> dict[str, Any]:
    return {}
