"""The environment that points an app at its world."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from greenroom.twins import installed_twins
from greenroom_core.scrub import Scrubber
from greenroom_core.twin import ApiTwin, scrubber_for
from greenroom_core.wire import Site
from greenroom_relay.relay import LOOPBACK
from greenroom_relay.tenant import Tenant

_OWN_NAMES = (
    *("SMTP_HOST", "SMTP_PORT", "SMTP_USER", "SMTP_PASSWORD"),
    *("GREENROOM_RELAY_URL", "GREENROOM_RELAY_TOKEN", "GREENROOM_RUN", "GREENROOM_PYTHON", "GREENROOM_APP_DIR", "PORT"),
)
PROXIES = ("http_proxy", "https_proxy", "all_proxy")


def _apis() -> list[ApiTwin]:
    return [twin for twin in installed_twins().values() if isinstance(twin, ApiTwin)]


@cache
def wiring_names() -> frozenset[str]:
    """The variables that every app is given."""
    theirs = [name for twin in _apis() for name in twin.environment(Site(twin.service, f"http://{LOOPBACK}:1", b""))]
    return frozenset([*theirs, *_OWN_NAMES])


def world_wiring(tenant: Tenant, smtp_port: int, host: str = LOOPBACK) -> dict[str, str]:
    """The variables that lead to a world's twins, mailbox and relay."""
    wiring = {
        "SMTP_HOST": host,
        "SMTP_PORT": str(smtp_port),
        "SMTP_USER": tenant.smtp_user,
        "SMTP_PASSWORD": tenant.smtp_password,
        "GREENROOM_RELAY_URL": tenant.origin,
        "GREENROOM_RELAY_TOKEN": tenant.token,
    }
    for service, twin in tenant.apis.items():
        wiring |= twin.environment(tenant.sites[service])
    return wiring


def app_wiring(run_id: str, port: int, folder: Path) -> dict[str, str]:
    """The variables that tell an app of its own place in a run."""
    return {
        "GREENROOM_RUN": run_id,
        "GREENROOM_PYTHON": sys.executable,
        "GREENROOM_APP_DIR": str(folder),
        "PORT": str(port),
    }


def real_credentials() -> Scrubber:
    return scrubber_for(_apis())


def inherited(environment: Mapping[str, str]) -> dict[str, str]:
    """An environment, less each variable that holds a vendor's real credential, with loopback kept from any proxy."""
    real = real_credentials()
    kept = {name: value for name, value in environment.items() if not real.finds(value)}
    kept.pop("GREENROOM_TOKEN", None)  # the control API's, which is never the app's to have
    kept = {name: value for name, value in kept.items() if name.upper() != "GREENROOM_SIGNING_KEY"}
    if any(name.lower() in PROXIES for name in kept):
        for name in ("no_proxy", "NO_PROXY"):
            listed = kept.get(name) or kept.get(name.swapcase())
            kept[name] = ",".join(filter(None, [listed, f"{LOOPBACK},localhost"])) if listed != "*" else "*"
    return kept
