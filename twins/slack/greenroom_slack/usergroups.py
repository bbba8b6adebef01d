"""User groups."""

import re
from collections.abc import Sequence

from greenroom_core.ids import UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack.kinds import CHANNELS, USERGROUPS, USERS
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.workspace import BOT_USER, TEAM_ID


def create_group(tx: Transaction, given: Record, id: str | None = None) -> Record:
    group: Record = {"id": id or f"S0{tx.token('usergroup', 9, UPPER)}", "team_id": TEAM_ID, "is_usergroup": True}
    group |= {"name": "", "description": "", "handle": "", "is_external": False, "is_subteam": True, "auto_type": None}
    group |= {"date_create": int(tx.now), "date_delete": 0, "created_by": BOT_USER, "deleted_by": None}
    group |= {"prefs": {"channels": [], "groups": []}, "users": []}
    return change_group(tx, tx.create(USERGROUPS, group), given)


def change_group(tx: Transaction, group: Record, given: Record) -> Record:
    group = group | given | {"date_update": int(tx.now), "updated_by": BOT_USER}
    name, handle = group["name"], group["handle"]
    if not name.strip():
        raise SlackError("missing_subteam_name", "A user group needs a name", field=("name",))
    if not re.fullmatch(r"[\w.-]*", handle) or handle != handle.lower():
        raise SlackError("bad_handle", "A handle has lower-case letters, digits, ., - and _", field=("handle",))
    if handle in ("here", "channel", "everyone"):
        raise SlackError("forbidden_handle", f"@{handle} is Slack's own", field=("handle",))
    if _others(tx, group, "name", name.casefold()):
        raise SlackError("name_already_exists", f"There is already a user group {name!r}", field=("name",))
    if _others(tx, group, "handle", handle) or tx.find(USERS, "name", handle) or tx.find(CHANNELS, "name", handle):
        why = f"A user group, user or channel is already called {handle!r}"
        raise SlackError("handle_already_exists", why, field=("handle",))
    return tx.put(USERGROUPS, group)


def set_members(tx: Transaction, group: Record, ids: Sequence[str]) -> Record:
    for id in ids:
        if (user := tx.get(USERS, id)) is None or user["deleted"] or user["is_bot"] or user["is_restricted"]:
            raise SlackError("invalid_users", f"{id} is not a full, active member of the workspace", field=("users",))
    return change_group(tx, group, {"users": list(dict.fromkeys(ids))})


def set_enabled(tx: Transaction, group: Record, enabled: bool) -> Record:
    state = {"date_delete": 0, "deleted_by": None} if enabled else {"date_delete": int(tx.now), "deleted_by": BOT_USER}
    return change_group(tx, group, state)


def _others(tx: Transaction, group: Record, index: str, value: str) -> bool:
    return any(other["id"] != group["id"] for other in tx.find(USERGROUPS, index, value))
