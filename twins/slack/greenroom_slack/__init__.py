"""The Slack twin."""

from greenroom_slack.twin import SlackTwin

__all__ = ["SlackTwin"]
