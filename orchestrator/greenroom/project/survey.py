"""What a project's files say about it."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from greenroom.play.wiring import wiring_names
from greenroom.project.sdks import ROUTED, Sdk, find_sdks, is_wired
from greenroom.project.sources import language_of, read_sources
from greenroom.project.starting import Start, find_start

_ROUTE = re.compile(r"""["'`](/[A-Za-z][\w/-]{0,80})["'`]|\bpath\(["']([A-Za-z][\w/-]{0,80})["']""")
_VENDORS_OWN = re.compile(r"/v[12]/|/api/v2/")
_VARIABLE = re.compile(r"\b(?:STRIPE|SQUARE|ZENDESK|SLACK)_[A-Z_]{1,40}\b")
_MEANINGS = {
    r"(STRIPE|SQUARE|ZENDESK)_.*(WEBHOOK|ENDPOINT|SIGNING|SIGNATURE)_(SECRET|KEY)": r"\1_WEBHOOK_SECRET",
    r"STRIPE_(TEST_)?(SECRET|KEY|SECRET_KEY|API_SECRET)": "STRIPE_API_KEY",
    r"(SQUARE|ZENDESK)_((ACCESS|API)_)?TOKEN": r"\1_API_KEY",
    r"ZENDESK_USER(NAME)?": "ZENDESK_EMAIL",
    r"SLACK_((API|OAUTH)_)?TOKEN": "SLACK_BOT_TOKEN",
}


@dataclass(frozen=True)
class Survey:
    """`unwired` are the SDKs for which the source names no base URL. `env` gives the app's own names for the wiring."""

    language: str | None
    start: Start
    sdks: list[Sdk]
    unwired: list[Sdk]
    env: dict[str, str]
    routes: list[str]
    socket_mode: bool

    @property
    def services(self) -> list[str]:
        return [*dict.fromkeys(sdk.service for sdk in self.sdks)]

    @property
    def needs_proxy(self) -> bool:
        return any(sdk.language in ROUTED and sdk.service != "mailbox" for sdk in self.unwired)

    def route(self, pattern: str) -> str | None:
        return next((route for route in self.routes if re.search(pattern, route, re.IGNORECASE)), None)


def survey(folder: Path) -> Survey:
    texts = read_sources(folder)
    sdks = find_sdks(texts)
    languages = Counter(sdk.language for sdk in sdks) or Counter(filter(None, map(language_of, texts)))
    language = next((name for name, _ in languages.most_common(1)), None)
    own = "\n".join(text for name, text in texts.items() if language_of(name) == language)
    routes = (absolute or f"/{relative}" for absolute, relative in _ROUTE.findall(own))
    return Survey(
        language=language,
        start=find_start(folder, texts, language),
        sdks=sdks,
        unwired=[sdk for sdk in sdks if not is_wired(sdk, texts)],
        env=_own_names(own),
        routes=[route for route in dict.fromkeys(routes) if not _VENDORS_OWN.match(route)],
        socket_mode=bool(re.search(r"SocketMode(Handler|Client)|socketMode: ?true", own)),
    )


def _own_names(source: str) -> dict[str, str]:
    return {
        name: meant.expand(wiring)
        for name in sorted({*_VARIABLE.findall(source)} - wiring_names())
        for pattern, wiring in _MEANINGS.items()
        if (meant := re.fullmatch(pattern, name))
    }
