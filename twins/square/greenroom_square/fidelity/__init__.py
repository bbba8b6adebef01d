"""Square's probes and gaps, and how to read its recorded traffic."""

from greenroom_square.fidelity.adapter import SquareFidelity

__all__ = ["SquareFidelity"]
