"""The fields of each collection's items."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from greenroom_core.values import Duration, Model, Whole
from greenroom_slack.incoming_webhooks import DEFAULT
from greenroom_slack.workspace import BOT_USER


def _like(pattern: str, advice: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"{value!r} is not {advice}")
        return value

    return AfterValidator(check)


Id = Annotated[str, _like(r"[A-Za-z0-9_-]{1,64}", "a Slack id. Use up to 64 letters, digits, - and _")]
Ts = Annotated[str, _like(r"[1-9][0-9]{9}\.[0-9]{6}", "a Slack ts. Write it like 1767225600.000100")]


class User(Model):
    id: Id | None = None
    name: Annotated[str, _like(r"@?[^@\s].*", "a user's name")]
    real_name: str | None = None
    display_name: str | None = None
    email: str | None = None
    title: str | None = None
    phone: str | None = None
    status_text: str | None = None
    status_emoji: str | None = None
    tz: str | None = None
    tz_label: str | None = None
    tz_offset: Annotated[Whole, Field(ge=-86400, le=86400)] | None = None
    presence: Literal["active", "away"] = "active"
    is_email_confirmed: bool | None = None
    is_primary_owner: bool = False
    is_ultra_restricted: bool = False
    is_admin: bool = False
    is_owner: bool = False
    is_restricted: bool = False
    is_bot: bool = False
    deleted: bool = False


class Channel(Model):
    id: Id | None = None
    name: str
    creator: str = BOT_USER
    members: list[str] | None = None
    is_private: bool = False
    is_archived: bool = False
    topic: str = Field("", max_length=250)
    purpose: str = Field("", max_length=250)


class Message(Model):
    ts: Ts | None = None
    channel: str
    user: str = BOT_USER
    text: str | None = None
    blocks: list[dict[str, Any]] | None = None
    attachments: list[dict[str, Any]] | None = None
    metadata: dict[str, Any] | None = None
    thread_ts: Ts | None = None
    reply_broadcast: bool = False


class App(Model):
    bot_events: list[str]


class UserGroup(Model):
    id: Id | None = None
    name: str
    handle: str = ""
    description: str = ""
    users: list[str] = Field(default_factory=list)
    disabled: bool = False


class Pin(Model):
    channel: str
    timestamp: Ts
    user: str = BOT_USER


class Reaction(Pin):
    name: str


class File(Model):
    id: Id | None = None
    filename: str = Field(min_length=1)
    content: str
    title: str = ""
    user: str = BOT_USER
    channel: str | None = None
    initial_comment: str | None = None


class ScheduledMessage(Model):
    id: Id | None = None
    channel: str
    after: Duration
    text: str | None = None
    blocks: list[dict[str, Any]] | None = None
    attachments: list[dict[str, Any]] | None = None


class View(Model):
    user: str
    view: dict[str, Any]


class IncomingWebhook(Model):
    id: Id = DEFAULT
    channel: str
