"""A stateful twin of Square."""

from greenroom_square.twin import SquareTwin

__all__ = ["SquareTwin"]
