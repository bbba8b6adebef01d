"""Who acts, and where."""

from greenroom_core.errors import Invalid
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import channels
from greenroom_slack.kinds import CHANNELS
from greenroom_slack.users import named_user
from greenroom_slack.workspace import BOT_NAME, BOT_USER


def person(tx: Transaction, who: str, doing: str) -> Record:
    user = named_user(tx, who)
    if user["deleted"] or user["is_bot"]:
        what = "deactivated" if user["deleted"] else "a bot"
        raise Invalid(f"The Slack user {who!r} is {what}, and cannot {doing}.", field=("user",))
    return user


def names_of(user: Record) -> tuple[str, str]:
    return user["id"], user["name"]


def place_to_write(tx: Transaction, user: Record, where: str | None) -> Record:
    """A conversation that the user is in: by name or id, `@bot` for their direct message, or else their first."""
    if where is None:
        theirs = (one for one in tx.scan(CHANNELS) if channels.is_member(one, user["id"]) and not one["is_archived"])
        return next(theirs, None) or channels.open_direct(tx, [user])
    if where in (f"@{BOT_NAME}", BOT_USER):
        return channels.open_direct(tx, [user])
    channel = channels.named_channel(tx, where)
    if not channels.is_member(channel, user["id"]):
        raise Invalid(f"{user['name']} is not among the members of {where}.", field=("channel",))
    if channel["is_archived"]:
        raise Invalid(f"Nobody can write in {where}: it is archived.", field=("channel",))
    return channel
