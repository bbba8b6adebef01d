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
    "app_mentions:read,channels:history,channels:join,channels:manage,channels:read,chat:write,chat:write.customize,"
    "commands,emoji:read,files:read,files:write,groups:history,groups:read,groups:write,im:history,im:read,im:write,"
    "incoming-webhook,mpim:history,mpim:read,mpim:write,pins:read,pins:write,reactions:read,reactions:write,team:read,"
    "usergroups:read,usergroups:write,users.profile:read,users:read,users:read.email,users:write"
)


def bot_token(site: Site) -> str:
    return f"xoxb-{site.secret('team', 13, DIGITS)}-{site.secret('install', 13, DIGITS)}-{site.secret('bot', 24)}"


def app_token(site: Site) -> str:
    return f"xapp-1-{APP_ID}-{site.secret('app-number', 13, DIGITS)}-{site.secret('app', 64, HEX)}"


def signing_secret(site: Site) -> str:
    return site.secret("signing", 32, HEX)
