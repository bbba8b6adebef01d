"""What a seed may hold: users, channels and messages."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from greenroom_core.errors import Invalid, did_you_mean
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Collection
from greenroom_core.values import Model
from greenroom_slack import channels, events, messages
from greenroom_slack.content import CONTENT, read_content
from greenroom_slack.kinds import APPS, MESSAGES, message_id
from greenroom_slack.users import create_user, named_user
from greenroom_slack.wire.args import Args
from greenroom_slack.workspace import APP_ID, BOT_USER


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
    is_admin: bool = False
    is_owner: bool = False
    is_restricted: bool = False
    is_bot: bool = False
    deleted: bool = False


class Channel(Model):
    id: Id | None = None
    name: str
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


def _app(tx: Transaction, item: App) -> None:
    for index, name in enumerate(item.bot_events):
        if name not in events.SUBSCRIPTIONS:
            why = f"The Slack twin sends no event {name!r}.{did_you_mean(name, events.SUBSCRIPTIONS)}"
            raise Invalid(why, field=("bot_events", index))
    tx.put(APPS, {"id": APP_ID, "bot_events": item.bot_events})


def _user(tx: Transaction, item: User) -> None:
    profile = item.model_dump(include={"display_name", "email", "title", "phone"}, exclude_none=True)
    traits = item.model_dump(include={"id", "real_name", "deleted", "is_admin", "is_owner", "is_restricted", "is_bot"})
    create_user(tx, item.name.removeprefix("@"), profile=profile, **traits)


def _channel(tx: Transaction, item: Channel) -> None:
    ids = [named_user(tx, who, ("members", index))["id"] for index, who in enumerate(item.members or ())]
    members = None if item.members is None else list(dict.fromkeys(ids))
    rest = item.model_dump(exclude={"name", "members"})
    channels.create_channel(tx, item.name.removeprefix("#"), members=members, **rest)


def _message(tx: Transaction, item: Message) -> None:
    if (channel := channels.find_destination(tx, item.channel)) is None:
        raise channels.no_channel(item.channel)
    user = named_user(tx, item.user)
    if not channels.is_member(channel, user["id"]):
        raise Invalid(f"{user['name']} is not among the `members` of {item.channel}.", field=("channel",))
    if item.ts and messages.find_message(tx, channel["id"], item.ts):
        raise Invalid(f"{item.channel} already has a message with the ts {item.ts}.", field=("ts",))
    # The API would put such a reply in the channel, which no seed means.
    if item.thread_ts and not messages.find_message(tx, channel["id"], item.thread_ts):
        missing = (MESSAGES, message_id(channel["id"], item.thread_ts))
        why = f"{item.channel} has no earlier message with the ts {item.thread_ts}."
        raise Invalid(why, field=("thread_ts",), missing=missing)
    author = messages.as_bot() if user["id"] == BOT_USER else {"user": user["id"]}
    content = read_content(tx, Args(item.model_dump(mode="json", include=set(CONTENT))))
    thread_ts = item.thread_ts or ""
    messages.post(tx, channel, author, content, thread_ts=thread_ts, broadcast=item.reply_broadcast, ts=item.ts)


COLLECTIONS = {
    "apps": Collection(App, _app),
    "users": Collection(User, _user),
    "channels": Collection(Channel, _channel),
    "messages": Collection(Message, _message),
}
