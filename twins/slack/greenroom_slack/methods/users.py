"""users.*: looking people up."""

from operator import itemgetter

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.kinds import AWAY, USERS
from greenroom_slack.users import require_user, show_user
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.paging import by_id_from, cursor_key, page
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import BOT_USER


@method("users.info", takes="user include_locale")
def info(tx: Transaction, args: Args) -> Record:
    return {"user": show_user(tx, require_user(tx, args.text("user")), locale=args.flag("include_locale"))}


@method("users.list", takes="cursor limit include_locale team_id")
def list_users(tx: Transaction, args: Args) -> Record:
    users = by_id_from(tx, USERS, cursor_key(args, "user"))
    found, metadata = page(users, args, "user", itemgetter("id"), default=1000)
    shown = [show_user(tx, user, locale=args.flag("include_locale")) for user in found]
    # Not the time of the call, or an app that polls would never get the same answer twice, and never be quiet.
    cached = max(user["updated"] for user in found)
    following = cursor_key(Args({"cursor": metadata["next_cursor"]}), "user")
    offset = {"offset": following} if following else {}
    return offset | {"members": shown, "cache_ts": cached, "response_metadata": metadata}


@method("users.lookupByEmail", needs="email")
def lookup_by_email(tx: Transaction, args: Args) -> Record:
    found = tx.find(USERS, "email", args.text("email").casefold())
    if not found or found[0]["deleted"]:
        raise SlackError("users_not_found")
    return {"user": show_user(tx, found[0])}


@method("users.profile.get", takes="user include_labels")  # labels belong to custom fields, and there are none
def get_profile(tx: Transaction, args: Args) -> Record:
    return {"profile": show_user(tx, require_user(tx, args.text("user") or BOT_USER))["profile"]}


@method("users.getPresence", takes="user")
def get_presence(tx: Transaction, args: Args) -> Record:
    user = require_user(tx, args.text("user") or BOT_USER)
    return {"presence": "away" if user["deleted"] or tx.get(AWAY, user["id"]) else "active"}


@method("users.setPresence", needs="presence", json=True)
def set_presence(tx: Transaction, args: Args) -> Record:
    match args.text("presence"):
        case "away":
            tx.put(AWAY, {"id": BOT_USER})
        case "auto":
            tx.delete(AWAY, BOT_USER)
        case _:
            raise SlackError("invalid_presence")
    return {}
