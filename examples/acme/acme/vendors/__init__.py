"""One module for each outside service. Each raises `Refused` or `Unavailable` for what its vendor answers."""

from functools import cached_property
from typing import TYPE_CHECKING

from acme.config import Config
from acme.vendors.billing import Billing
from acme.vendors.chat import Chat
from acme.vendors.helpdesk import Helpdesk
from acme.vendors.mail import Mail
from acme.vendors.relay import Relay

if TYPE_CHECKING:
    from acme.vendors.gift_cards import GiftCards


class Vendors:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.billing = Billing(config)
        self.chat = Chat(config)
        self.helpdesk = Helpdesk(config)
        self.mail = Mail(config)
        self.relay = Relay(config)

    @cached_property
    def gift_cards(self) -> "GiftCards":
        """Square's SDK is slow to import, and most cases never need it."""
        from acme.vendors.gift_cards import GiftCards

        return GiftCards(self._config)
