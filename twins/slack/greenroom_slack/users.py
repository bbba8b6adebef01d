"""The people and bots of the workspace."""

from greenroom_core.ids import UPPER
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_slack import workspace
from greenroom_slack.kinds import USERS
from greenroom_slack.wire.errors import SlackError

_ROLES = ("is_admin", "is_owner", "is_primary_owner", "is_restricted", "is_ultra_restricted")


def create_user(
    tx: Transaction,
    name: str,
    *,
    id: str | None = None,
    real_name: str | None = None,
    deleted: bool = False,
    profile: Record | None = None,
    **traits: object,
) -> Record:
    """`profile` and `traits`, such as `is_admin`, are laid over those of an ordinary member."""
    profile, real_name = profile or {}, real_name or name
    if tx.find(USERS, "name", name.casefold()):
        raise SlackError("name_taken", f"There is already a user named {name!r}", field=("name",))
    if (email := profile.get("email")) and tx.find(USERS, "email", email.casefold()):
        raise SlackError("already_in_team", f"There is already a user with the address {email!r}", field=("email",))
    first, _, last = real_name.partition(" ")
    display = profile.get("display_name", name)
    names = {"real_name": real_name, "real_name_normalized": real_name, "first_name": first, "last_name": last}
    names |= {"display_name": display, "display_name_normalized": display}
    blank: Record = dict.fromkeys(("title", "phone", "skype", "status_text", "status_emoji"), "")
    blank["status_expiration"] = 0
    blank |= {
        "fields": None,
        "status_emoji_display_info": [],
        "status_text_canonical": "",
        "avatar_hash": "g0000000000",
    }
    blank |= {f"image_{size}": f"{workspace.URL}avatars/{size}.png" for size in (24, 32, 48, 72, 192, 512)}
    if traits.get("is_bot"):
        blank |= {"bot_id": f"B0{tx.token('bot', 9, UPPER)}", "api_app_id": f"A0{tx.token('app', 9, UPPER)}"}
    user = {
        "id": id or f"U0{tx.token('user', 9, UPPER)}",
        "team_id": workspace.TEAM_ID,
        "name": name,
        "deleted": deleted,
        "profile": blank | names | {"team": workspace.TEAM_ID} | profile,
        "is_bot": traits.get("is_bot", False),
        "is_app_user": False,
        "updated": int(tx.now),
    }
    if not deleted:
        zone = {"tz": "UTC", "tz_label": "Coordinated Universal Time", "tz_offset": 0}
        user |= {"real_name": real_name, "color": "757575", "is_email_confirmed": bool(email)} | zone
        user |= dict.fromkeys(_ROLES, False) | {"who_can_share_contact_card": "EVERYONE"} | traits
    return tx.create(USERS, user)


def found_workspace(tx: Transaction) -> None:
    slackbot = create_user(
        tx, "slackbot", id=workspace.SLACKBOT, real_name="Slackbot", profile={"display_name": "Slackbot"}
    )
    tx.replace(USERS, slackbot, updated=0, tz="America/Los_Angeles", tz_label="Pacific Standard Time", tz_offset=-28800)
    profile = {"bot_id": workspace.BOT_ID, "api_app_id": workspace.APP_ID}
    create_user(tx, workspace.BOT_NAME, id=workspace.BOT_USER, real_name="Bot", profile=profile, is_bot=True)


def require_user(tx: Transaction, id: str) -> Record:
    """A user as the API names one: by id alone."""
    if (user := tx.get(USERS, id)) is None:
        raise SlackError("user_not_found", f"Slack has no user {id!r}", field=("user",), missing=(USERS, id))
    return user


def named_user(tx: Transaction, who: str, field: tuple[str | int, ...] = ("user",)) -> Record:
    """A user as people name one: by id, name or @name."""
    if user := tx.get(USERS, who) or next(iter(tx.find(USERS, "name", who.removeprefix("@").casefold())), None):
        return user
    raise SlackError("user_not_found", f"Slack has no user {who!r}", field=field, missing=(USERS, who))


def show_user(tx: Transaction, user: Record, *, locale: bool = False) -> Record:
    tx.show(USERS, user["id"])
    return user | {"locale": workspace.LOCALE} if locale else user
