"""The vendors' SDKs: how each is recognised, and the line that points it at its twin."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from greenroom.project.sources import LANGUAGES, language_of


@dataclass(frozen=True)
class Sdk:
    """`wired_by` is a variable whose name in the source shows that the line is there. Without one, none is needed."""

    service: str
    language: str
    package: str
    module: str
    wired_by: str | None
    line: str


def _python(service: str, package: str, module: str, wired_by: str | None, line: str) -> Sdk:
    return Sdk(service, "Python", package, module, wired_by, line)


def _node(service: str, package: str, wired_by: str | None, line: str) -> Sdk:
    return Sdk(service, "Node.js", package, package, wired_by, line)


_STRIPE_PY = (
    'stripe.StripeClient(os.environ["STRIPE_API_KEY"], base_addresses={"api": os.environ["STRIPE_BASE_URL"]}), '
    'or stripe.api_base = os.environ["STRIPE_BASE_URL"]'
)
_STRIPE_JS = (
    "const url = new URL(process.env.STRIPE_BASE_URL); "
    'new Stripe(process.env.STRIPE_API_KEY, {host: url.hostname, port: url.port, protocol: "http"})'
)
_SQUARE_PY = 'Square(token=os.environ["SQUARE_API_KEY"], base_url=os.environ["SQUARE_BASE_URL"])'
_SQUARE_JS = "new SquareClient({token: process.env.SQUARE_API_KEY, baseUrl: process.env.SQUARE_BASE_URL})"
_ZENPY = 'Zenpy(subdomain="any", email=os.environ["ZENDESK_EMAIL"], token=os.environ["ZENDESK_API_KEY"])'
_ZENDESK_JS = (
    "createClient({username: process.env.ZENDESK_EMAIL, token: process.env.ZENDESK_API_KEY, "
    'endpointUri: process.env.ZENDESK_BASE_URL + "/api/v2"})'
)
_SLACK_PY = 'WebClient(os.environ["SLACK_BOT_TOKEN"], base_url=os.environ["SLACK_API_URL"])'
_SLACK_JS = "new WebClient(process.env.SLACK_BOT_TOKEN, {slackApiUrl: process.env.SLACK_API_URL})"
_BOLT_JS = "new App({token: process.env.SLACK_BOT_TOKEN, clientOptions: {slackApiUrl: process.env.SLACK_API_URL}})"

SDKS = (
    _python("stripe", "stripe", "stripe", "STRIPE_BASE_URL", _STRIPE_PY),
    _python("stripe", "dj-stripe", "djstripe", "STRIPE_BASE_URL", 'stripe.api_base = os.environ["STRIPE_BASE_URL"]'),
    _python("square", "squareup", "square", "SQUARE_BASE_URL", _SQUARE_PY),
    _python("zendesk", "zenpy", "zenpy", None, _ZENPY),
    _python("slack", "slack-sdk", "slack_sdk", "SLACK_(API|BASE)_URL", _SLACK_PY),
    _python("slack", "slack-bolt", "slack_bolt", None, 'App(token=os.environ["SLACK_BOT_TOKEN"]), with no client='),
    _python(
        "mailbox", "smtplib", "smtplib", "SMTP_HOST", 'SMTP(os.environ["SMTP_HOST"], int(os.environ["SMTP_PORT"]))'
    ),
    _node("stripe", "stripe", "STRIPE_BASE_URL", _STRIPE_JS),
    _node("square", "square", "SQUARE_BASE_URL", _SQUARE_JS),
    _node("zendesk", "node-zendesk", "ZENDESK_BASE_URL", _ZENDESK_JS),
    _node("slack", "@slack/web-api", "SLACK_(API|BASE)_URL", _SLACK_JS),
    _node("slack", "@slack/bolt", "SLACK_(API|BASE)_URL", _BOLT_JS),
    _node(
        "mailbox",
        "nodemailer",
        "SMTP_HOST",
        "createTransport({host: process.env.SMTP_HOST, port: process.env.SMTP_PORT})",
    ),
)
ROUTED = ("Python", "Node.js")
"""The languages whose SDKs are known here, and which the proxy is known to route."""
_OTHERS = {
    "stripe": "STRIPE_API_KEY",
    "square": "SQUARE_API_KEY",
    "zendesk": "ZENDESK_API_KEY",
    "slack": "SLACK_BOT_TOKEN",
}
_IN_MANIFEST = {"square": r"(?<!com\.)\bsquare(?!/go-jose)|com\.squareup(:|</groupId>\s*<artifactId>)square\b"}
"""Square also publishes libraries that have nothing to do with payments, such as OkHttp."""
_HOSTS = {
    "stripe": r"api\.stripe\.com",
    "square": r"connect\.squareup(sandbox)?\.com",
    "zendesk": r"\.zendesk\.com/api/",
    "slack": r"slack\.com/api\b",
}


def find_sdks(texts: Mapping[str, str]) -> list[Sdk]:
    found: dict[Sdk, None] = {}
    for name, text in texts.items():
        language, is_source = language_of(name), name.endswith(tuple(LANGUAGES))
        found |= {sdk: None for sdk in SDKS if sdk.language == language and _names(sdk, text, is_source)}
        if language is not None and language not in ROUTED and not is_source:
            named = (each for each in _OTHERS if re.search(_IN_MANIFEST.get(each, rf"\b{each}"), text, re.IGNORECASE))
            found |= {_other(service, language, service): None for service in named}
    for service in _OTHERS.keys() - {sdk.service for sdk in found}:
        for name, text in texts.items():
            if name.endswith(tuple(LANGUAGES)) and re.search(f"{_HOSTS[service]}|{service.upper()}_BASE_URL", text):
                found[_other(service, LANGUAGES[name[name.rindex(".") :]], f"plain HTTP to {service}")] = None
                break
    return sorted(found, key=lambda sdk: (sdk.service == "mailbox", sdk.service, sdk.package))


def is_wired(sdk: Sdk, texts: Mapping[str, str]) -> bool:
    return sdk.wired_by is None or any(re.search(sdk.wired_by, text) for text in texts.values())


def _names(sdk: Sdk, text: str, is_source: bool) -> bool:
    if sdk.language == "Node.js":
        quoted = rf"""["']{re.escape(sdk.package)}["']"""
        return bool(re.search(rf"(from|require\(|import\(?) ?{quoted}" if is_source else rf"{quoted}\s*:", text))
    if is_source:
        return bool(re.search(rf"(?m)^[ \t]*(from|import) (\w+, ){{0,20}}{sdk.module}\b", text))
    return bool(re.search(rf"""(?im)(^|["']){sdk.package.replace("-", "[-_]")}(?![\w.-])""", text))


def _other(service: str, language: str, package: str) -> Sdk:
    url = f"{service.upper()}_BASE_URL"
    return Sdk(
        service, language, package, service, url, f"set its base URL from {url}, and its key from {_OTHERS[service]}"
    )
