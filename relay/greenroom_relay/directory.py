"""Which world and service a credential opens."""

from dataclasses import dataclass

from greenroom_relay.tenant import Tenant


@dataclass(frozen=True)
class Door:
    tenant: Tenant
    service: str


class Directory:
    """The first world to be added is the default: it gets the mail with no login and the calls with a bad token."""

    def __init__(self) -> None:
        self.default: Tenant | None = None
        self.credentials: dict[str, Door] = {}
        self.handouts: dict[str, Door] = {}
        self.relay_tokens: dict[str, Tenant] = {}
        self.smtp_logins: dict[tuple[str, str], Tenant] = {}

    def add(self, tenant: Tenant) -> None:
        self.default = self.default or tenant
        self.relay_tokens[tenant.token] = tenant
        self.smtp_logins[tenant.smtp_user, tenant.smtp_password] = tenant
        for service, twin in tenant.apis.items():
            site, door = tenant.sites[service], Door(tenant, service)
            self.handouts[site.handout_token] = door
            self.credentials |= dict.fromkeys(twin.credentials(site), door)
