"""team.info, auth.teams.list, bots.info and emoji.list: what there is to know of the workspace."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import workspace
from greenroom_slack.kinds import USERS
from greenroom_slack.users import show_user
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.registry import method

_TEAM = {"id": workspace.TEAM_ID, "name": workspace.TEAM_NAME}


@method("team.info", takes="team", json=True)
def team_info(tx: Transaction, args: Args) -> Record:
    if args.text("team") not in ("", workspace.TEAM_ID):
        raise SlackError("team_not_found")
    more = {"url": workspace.URL, "domain": workspace.DOMAIN, "email_domain": "", "icon": {"image_default": True}}
    return {"team": _TEAM | more}


@method("auth.teams.list", takes="cursor limit")
def list_teams(tx: Transaction, args: Args) -> Record:
    if args.text("cursor"):
        raise SlackError("invalid_cursor")
    return {"teams": [_TEAM], "response_metadata": {"next_cursor": ""}}


@method("bots.info", takes="bot team_id")
def bot_info(tx: Transaction, args: Args) -> Record:
    if not (found := tx.find(USERS, "bot", args.text("bot"))):
        raise SlackError("bot_not_found")
    user = show_user(tx, found[0])
    profile = user["profile"]
    bot = {"id": profile["bot_id"], "user_id": user["id"], "app_id": profile["api_app_id"]}
    icons = {name: profile[name] for name in ("image_48", "image_72")}
    return {"bot": bot | {name: user[name] for name in ("name", "deleted", "updated")} | {"icons": icons}}


@method("emoji.list")
def list_emoji(tx: Transaction, args: Args) -> Record:
    """It lists only custom emoji, and the workspace has none."""
    return {"emoji": {}}
