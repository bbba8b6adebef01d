"""Making each item of a seed, by the rules that the API follows."""

from greenroom_core.errors import Invalid, did_you_mean
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Collection
from greenroom_core.values import Model
from greenroom_slack import channels, events, files, messages, reactions, scheduled, usergroups, views
from greenroom_slack.content import CONTENT, read_content
from greenroom_slack.kinds import APPS, AWAY, INCOMING_WEBHOOKS, MESSAGES, message_id
from greenroom_slack.seeds import models
from greenroom_slack.users import create_user, named_user
from greenroom_slack.wire.args import Args
from greenroom_slack.workspace import APP_ID, BOT_USER

_PROFILE = {"display_name", "email", "title", "phone", "status_text", "status_emoji"}


def _app(tx: Transaction, item: models.App) -> None:
    for index, name in enumerate(item.bot_events):
        if name not in events.SUBSCRIPTIONS:
            why = f"The Slack twin sends no event {name!r}.{did_you_mean(name, events.SUBSCRIPTIONS)}"
            raise Invalid(why, field=("bot_events", index))
    tx.put(APPS, {"id": APP_ID, "bot_events": item.bot_events})


def _user(tx: Transaction, item: models.User) -> None:
    profile = item.model_dump(include=_PROFILE, exclude_none=True)
    traits = item.model_dump(exclude={"name", "presence", *_PROFILE}, exclude_none=True)
    user = create_user(tx, item.name.removeprefix("@"), profile=profile, **traits)
    if item.presence == "away":
        tx.put(AWAY, {"id": user["id"]})


def _channel(tx: Transaction, item: models.Channel) -> None:
    ids = [named_user(tx, who, ("members", index))["id"] for index, who in enumerate(item.members or ())]
    members = None if item.members is None else list(dict.fromkeys(ids))
    rest = item.model_dump(exclude={"name", "members"}) | {"creator": named_user(tx, item.creator, ("creator",))["id"]}
    channels.create_channel(tx, item.name.removeprefix("#"), members=members, **rest)


def _message(tx: Transaction, item: models.Message) -> None:
    channel, author = _writer(tx, item.channel, item.user)
    if item.ts and messages.find_message(tx, channel["id"], item.ts):
        raise Invalid(f"{item.channel} already has a message with the ts {item.ts}.", field=("ts",))
    # The API would put such a reply in the channel, which no seed means.
    if item.thread_ts and not messages.find_message(tx, channel["id"], item.thread_ts):
        missing = (MESSAGES, message_id(channel["id"], item.thread_ts))
        why = f"{item.channel} has no earlier message with the ts {item.thread_ts}."
        raise Invalid(why, field=("thread_ts",), missing=missing)
    content = _content(tx, item)
    thread_ts = item.thread_ts or ""
    messages.post(tx, channel, author, content, thread_ts=thread_ts, broadcast=item.reply_broadcast, ts=item.ts)


def _usergroup(tx: Transaction, item: models.UserGroup) -> None:
    given = {"name": item.name, "handle": item.handle.removeprefix("@"), "description": item.description}
    ids = [named_user(tx, who, ("users", index))["id"] for index, who in enumerate(item.users)]
    group = usergroups.set_members(tx, usergroups.create_group(tx, given, item.id), ids)
    usergroups.set_enabled(tx, group, not item.disabled)


def _reaction(tx: Transaction, item: models.Reaction) -> None:
    reactions.react(tx, _marked(tx, item), item.name, named_user(tx, item.user)["id"])


def _pin(tx: Transaction, item: models.Pin) -> None:
    reactions.pin(tx, _marked(tx, item), named_user(tx, item.user)["id"])


def _file(tx: Transaction, item: models.File) -> None:
    id = files.reserve(tx, item.filename, id=item.id, content=item.content.encode())["id"]
    file = files.complete(tx, id, item.title, named_user(tx, item.user)["id"])
    if item.channel is not None:
        comment = read_content(tx, Args({"text": item.initial_comment}))
        files.share(tx, [file], *_writer(tx, item.channel, item.user), comment)


def _scheduled_message(tx: Transaction, item: models.ScheduledMessage) -> None:
    channel, _ = _writer(tx, item.channel, BOT_USER)
    scheduled.schedule(tx, channel, int(tx.now + item.after), _content(tx, item), id=item.id)


def _view(tx: Transaction, item: models.View) -> None:
    user, given = named_user(tx, item.user)["id"], item.model_dump(mode="json")["view"]
    if given.get("type") == "home":
        views.publish(tx, user, given)
    else:
        views.open_modal(tx, user, views.accept(tx, given, "modal"), None)


def _incoming_webhook(tx: Transaction, item: models.IncomingWebhook) -> None:
    tx.create(INCOMING_WEBHOOKS, {"id": item.id, "channel": channels.named_channel(tx, item.channel)["id"]})


def _writer(tx: Transaction, where: str, who: str) -> tuple[Record, Record]:
    """A conversation, and the fields that name one of its members as an author."""
    channel, user = channels.named_channel(tx, where), named_user(tx, who)
    if not channels.is_member(channel, user["id"]):
        raise Invalid(f"{user['name']} is not among the `members` of {where}.", field=("channel",))
    return channel, messages.as_bot() if user["id"] == BOT_USER else {"user": user["id"]}


def _content(tx: Transaction, item: Model) -> Record:
    return read_content(tx, Args(item.model_dump(mode="json", include=set(CONTENT))))


def _marked(tx: Transaction, item: models.Pin) -> Record:
    if (message := messages.find_message(tx, channels.named_channel(tx, item.channel)["id"], item.timestamp)) is None:
        raise Invalid(f"{item.channel} has no earlier message with the ts {item.timestamp}.", field=("timestamp",))
    return message


COLLECTIONS = {
    "apps": Collection(models.App, _app),
    "users": Collection(models.User, _user),
    "channels": Collection(models.Channel, _channel),
    "usergroups": Collection(models.UserGroup, _usergroup),
    "incoming_webhooks": Collection(models.IncomingWebhook, _incoming_webhook),
    "messages": Collection(models.Message, _message),
    "reactions": Collection(models.Reaction, _reaction),
    "pins": Collection(models.Pin, _pin),
    "files": Collection(models.File, _file),
    "scheduled_messages": Collection(models.ScheduledMessage, _scheduled_message),
    "views": Collection(models.View, _view),
}
