"""What a seed may hold."""

from greenroom_slack.seeds.creating import COLLECTIONS

__all__ = ["COLLECTIONS"]
