"""The products, prices and coupons that the recorded account held before a cassette began."""

from collections.abc import Sequence

from greenroom_core.fidelity import Recorded, Story


class Stock:
    def __init__(self, current: Sequence[Recorded], recording: Sequence[Recorded]) -> None:
        pass

    def supply(self, story: Story) -> Story:
        return story
