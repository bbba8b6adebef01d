"""What the operator decides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from greenroom_relay.relay import LOOPBACK

_EVERY_ADDRESS = {"0.0.0.0": LOOPBACK, "::": "::1"}


@dataclass(frozen=True)
class Options:
    """`seed` and `webhooks` are the default world's. Without a `token`, one is derived from the home's secret."""

    seed: str
    webhooks: Mapping[str, str]
    host: str
    port: int
    relay_port: int
    smtp_port: int
    advertise: str | None
    allowed_hosts: Sequence[str]
    webhook_hosts: Sequence[str]
    max_worlds: int
    token: str | None = field(repr=False)
    starttls: bool = False

    @property
    def local_name(self) -> str:
        """How a program on this machine reaches the listeners."""
        return _EVERY_ADDRESS.get(self.host, self.host)

    @property
    def public_name(self) -> str:
        """How an app reaches them."""
        return self.advertise or self.local_name

    @property
    def own_names(self) -> list[str]:
        return [self.local_name, self.public_name, *self.allowed_hosts]
