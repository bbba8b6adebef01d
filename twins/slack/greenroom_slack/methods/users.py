"""users.*: looking people up."""

from operator import itemgetter

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.kinds import USERS
from greenroom_slack.users import require_user, show_user
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.paging import cursor_key, page, scan_from
from greenroom_slack.wire.registry import method
from greenroom_slack.workspace import BOT_USER


@method("users.info", takes="user include_locale")
def info(tx: Transaction, args: Args) -> Record:
    return {"user": show_user(tx, require_user(tx, args.text("user")), locale=args.flag("include_locale"))}


@method("users.list", takes="cursor limit include_locale team_id")
def list_users(tx: Transaction, args: Args) -> Record:
    users = scan_from(tx, USERS, cursor_key(args, "user"))
    found, metadata = page(users, args, "user", itemgetter("id"), default=1000)
    shown = [show_user(tx, user, locale=args.flag("include_locale")) for user in found]
    # Not the time of the call, or an app that polls would never get the same answer twice, and never be quiet.
    cached = max(user["updated"] for user in found)
    return {"members": shown, "cache_ts": cached, "response_metadata": metadata}


@method("users.lookupByEmail", needs="email")
def lookup_by_email(tx: Transaction, args: Args) -> Record:
    found = tx.find(USERS, "email", args.text("email").casefold())
    if not found or found[0]["deleted"]:
        raise SlackError("users_not_found")
    return {"user": show_user(tx, found[0])}


@method("users.profile.get", takes="user include_labels")  # labels belong to custom fields, and there are none
def get_profile(tx: Transaction, args: Args) -> Record:
    return {"profile": show_user(tx, require_user(tx, args.text("user") or BOT_USER))["profile"]}
