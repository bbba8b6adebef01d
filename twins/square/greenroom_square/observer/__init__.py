"""Observing a real Square account."""

from greenroom_square.observer.reading import SquareObserver

__all__ = ["SquareObserver"]
