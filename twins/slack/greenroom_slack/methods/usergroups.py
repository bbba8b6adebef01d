"""usergroups.*"""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import usergroups
from greenroom_slack.kinds import CHANNELS, USERGROUPS
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.registry import method

_ALWAYS = "include_count team_id"
_DETAILS = f"handle description channels {_ALWAYS}"


@method("usergroups.create", needs="name", takes=_DETAILS, json=True)
def create(tx: Transaction, args: Args) -> Record:
    return _reply(tx, args, usergroups.create_group(tx, _details(tx, args)))


@method("usergroups.update", needs="usergroup", takes=f"name {_DETAILS}", json=True)
def update(tx: Transaction, args: Args) -> Record:
    return _reply(tx, args, usergroups.change_group(tx, _group(tx, args), _details(tx, args)))


@method("usergroups.disable", needs="usergroup", takes=_ALWAYS, json=True)
def disable(tx: Transaction, args: Args) -> Record:
    return _reply(tx, args, usergroups.set_enabled(tx, _group(tx, args), False))


@method("usergroups.enable", needs="usergroup", takes=_ALWAYS, json=True)
def enable(tx: Transaction, args: Args) -> Record:
    return _reply(tx, args, usergroups.set_enabled(tx, _group(tx, args), True))


@method("usergroups.list", takes=f"include_disabled include_users {_ALWAYS}")
def list_groups(tx: Transaction, args: Args) -> Record:
    found = [group for group in tx.scan(USERGROUPS) if args.flag("include_disabled") or not group["date_delete"]]
    return {"usergroups": [_show(tx, args, group, users=args.flag("include_users")) for group in found]}


@method("usergroups.users.list", needs="usergroup", takes="include_disabled team_id")
def list_members(tx: Transaction, args: Args) -> Record:
    group = _group(tx, args)
    if group["date_delete"] and not args.flag("include_disabled"):
        raise SlackError("no_such_subteam")
    tx.show(USERGROUPS, group["id"])
    return {"users": group["users"]}


@method("usergroups.users.update", needs="usergroup users", takes=_ALWAYS, json=True)
def update_members(tx: Transaction, args: Args) -> Record:
    if not args.items("users"):
        raise SlackError("no_users_provided")
    return _reply(tx, args, usergroups.set_members(tx, _group(tx, args), args.items("users")))


def _group(tx: Transaction, args: Args) -> Record:
    if (group := tx.get(USERGROUPS, args.text("usergroup"))) is None:
        raise SlackError("no_such_subteam")
    return group


def _details(tx: Transaction, args: Args) -> Record:
    given: Record = {name: args.text(name) for name in ("name", "handle", "description") if name in args}
    if any(tx.get(CHANNELS, id) is None for id in args.items("channels")):
        raise SlackError("invalid_channel_provided")
    return given | {"prefs": {"channels": args.items("channels"), "groups": []}} if "channels" in args else given


def _show(tx: Transaction, args: Args, group: Record, *, users: bool) -> Record:
    tx.show(USERGROUPS, group["id"])
    shown = {name: value for name, value in group.items() if users or name != "users"}
    return shown | {"user_count": len(group["users"])} if args.flag("include_count") else shown


def _reply(tx: Transaction, args: Args, group: Record) -> Record:
    return {"usergroup": _show(tx, args, group, users=True)}
