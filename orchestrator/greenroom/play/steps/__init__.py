"""Playing a scenario's steps."""

from greenroom.play.steps.script import play_steps

__all__ = ["play_steps"]
