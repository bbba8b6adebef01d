"""Reads only the HTTP status of Slack's answer."""

from bugs import replaces
from desk import slack
from desk.wire import Json


@replaces(slack)
def call(method: str, **arguments: str) -> Json:
    return slack.send(method, arguments)
