"""api.test, auth.* and apps.connections.open."""

from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import workspace
from greenroom_slack.wire.args import Args
from greenroom_slack.wire.errors import SlackError
from greenroom_slack.wire.registry import method


def echo(args: Args) -> Record:
    echoed = {"args": without(args.values, "token")}
    if code := args.text("error"):
        raise SlackError(code, extra=echoed)
    return echoed


@method("api.test", takes="error", json=True)
def api_test(tx: Transaction, args: Args) -> Record:
    return echo(args)


@method("auth.test", json=True)
def auth_test(tx: Transaction, args: Args) -> Record:
    return {
        "url": workspace.URL,
        "team": workspace.TEAM_NAME,
        "user": workspace.BOT_NAME,
        "team_id": workspace.TEAM_ID,
        "user_id": workspace.BOT_USER,
        "bot_id": workspace.BOT_ID,
        "is_enterprise_install": False,
    }


@method("apps.connections.open", takes="app_token", json=True)
def open_connection(tx: Transaction, args: Args) -> Record:
    return {"url": args.site.socket_url}
