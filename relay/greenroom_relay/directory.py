"""Which world and service a credential opens."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from greenroom_core.twin import ApiTwin
from greenroom_relay.tenant import Tenant


@dataclass(frozen=True)
class Door:
    tenant: Tenant
    service: str


class Directory:
    """The `default` world gets the mail with no login, and the calls with a credential that no world minted.

    Unless the directory is `shared`, it is the first world added, and records those calls as refused.
    A shared one keeps calls waiting until it is `loaded`, and has them try again while it is not `serving`.
    """

    def __init__(self, apis: Mapping[str, ApiTwin] | None = None, *, shared: bool = False) -> None:
        self.apis = dict(apis or {})
        self.shared = shared
        self.loaded = asyncio.Event()
        self.serving = not shared
        self.default: Tenant | None = None
        self.credentials: dict[str, Door] = {}
        self.handouts: dict[str, Door] = {}
        self.relay_tokens: dict[str, Tenant] = {}
        self.smtp_logins: dict[tuple[str, str], Tenant] = {}

    def add(self, tenant: Tenant) -> None:
        """A world takes the place of an earlier one with its credentials."""
        if self.default.token == tenant.token if self.default else not self.shared:
            self.default = tenant
        self.apis |= tenant.apis
        self.relay_tokens[tenant.token] = tenant
        self.smtp_logins[tenant.smtp_user, tenant.smtp_password] = tenant
        for service, twin in tenant.apis.items():
            site, door = tenant.sites[service], Door(tenant, service)
            self.handouts[site.handout_token] = door
            self.credentials |= dict.fromkeys(twin.credentials(site), door)

    def remove(self, tenant: Tenant) -> None:
        if self.default is tenant:
            self.default = None
        del self.relay_tokens[tenant.token], self.smtp_logins[tenant.smtp_user, tenant.smtp_password]
        for service, twin in tenant.apis.items():
            site = tenant.sites[service]
            del self.handouts[site.handout_token]
            for credential in twin.credentials(site):
                del self.credentials[credential]
