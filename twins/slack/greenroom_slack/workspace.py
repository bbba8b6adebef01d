"""The one workspace of a world, and the app that is installed in it."""

from greenroom_core.ids import DIGITS, HEX
from greenroom_core.wire import Site

TEAM_ID = "T0GREENROOM"
TEAM_NAME = "Greenroom"
DOMAIN = "greenroom"
URL = f"https://{DOMAIN}.slack.com/"
LOCALE = "en-US"

APP_ID = "A0GREENROOM"
BOT_ID = "B0GREENROOM"
BOT_USER = "U0GREENROOM"
BOT_NAME = "bot"
SLACKBOT = "USLACKBOT"

SCOPES = (
    "channels:history,channels:join,channels:read,chat:write,chat:write.customize,groups:history,groups:read,"
    "im:history,im:read,im:write,mpim:history,mpim:read,mpim:write,reactions:read,reactions:write,"
    "users.profile:read,users:read,users:read.email"
)


def bot_token(site: Site) -> str:
    return f"xoxb-{site.secret('team', 13, DIGITS)}-{site.secret('install', 13, DIGITS)}-{site.secret('bot', 24)}"


def app_token(site: Site) -> str:
    return f"xapp-1-{APP_ID}-{site.secret('app-number', 13, DIGITS)}-{site.secret('app', 64, HEX)}"


def signing_secret(site: Site) -> str:
    return site.secret("signing", 32, HEX)
