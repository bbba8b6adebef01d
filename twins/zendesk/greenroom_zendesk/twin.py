"""The Zendesk twin, as the relay and the runner see it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from greenroom_core.effects import Effect
from greenroom_core.outbox import Timer
from greenroom_core.records import Change, View
from greenroom_core.transaction import Transaction
from greenroom_core.twin import Acted, Action, ApiTwin
from greenroom_core.wire import Call, Mail, Outcome, Request, Response, Signed, Site, Trouble, Webhook
from greenroom_zendesk import effects, inbound, people, seeds, webhooks
from greenroom_zendesk import resources as resources
from greenroom_zendesk.account import ADMIN_EMAIL, SUPPORT_ADDRESS
from greenroom_zendesk.kinds import KINDS, SERVICE
from greenroom_zendesk.ticket_writes import close_ticket
from greenroom_zendesk.wire import auth, decode, dispatch

if TYPE_CHECKING:
    from greenroom_core.fidelity import Fidelity
    from greenroom_core.observing import Observer


class ZendeskTwin(ApiTwin):
    service = SERVICE
    kinds = KINDS
    collections = seeds.COLLECTIONS
    actions: ClassVar[Mapping[str, Action]] = {"ticket": people.open_ticket, "reply": people.reply}
    webhook_types = webhooks.TYPES
    api_version = "v2"
    prefixes = ("/api/v2/", "/oauth/tokens")
    hosts = ("*.zendesk.com",)
    secret_pattern = None  # Zendesk's tokens are plain letters and digits, which no pattern tells from other text

    def found(self, tx: Transaction) -> None:
        seeds.found(tx)

    def effects(self, changes: Sequence[Change], view: View) -> Iterable[Effect]:
        return effects.effects(changes, view)

    def take_mail(self, tx: Transaction, mail: Mail) -> Acted | None:
        return inbound.take_mail(tx, mail)

    def on_timer(self, tx: Transaction, timer: Timer) -> None:
        close_ticket(tx, timer.payload)

    def environment(self, site: Site) -> dict[str, str]:
        scheme, _, netloc = site.origin.partition("://")
        return {
            "ZENDESK_BASE_URL": site.origin,
            "ZENDESK_EMAIL": ADMIN_EMAIL,
            "ZENDESK_API_KEY": self.credentials(site)[0],
            "ZENDESK_WEBHOOK_SECRET": self.signing_secret(site),
            "ZENDESK_SUPPORT_EMAIL": SUPPORT_ADDRESS,
            "ZENPY_FORCE_SCHEME": scheme,
            "ZENPY_FORCE_NETLOC": netloc,
        }

    def credentials(self, site: Site) -> Sequence[str]:
        return (site.secret("api", 40),)

    def signing_secret(self, site: Site) -> str:
        return webhooks.signing_secret(site)

    def presented(self, request: Request) -> str | None:
        return auth.login(request)[1] or None

    def knows(self, method: str, path: str) -> bool:
        return dispatch.table().match(method, decode.plain_path(path)) is not None

    def paths(self) -> Iterable[tuple[str, str]]:
        return ((route.method, route.template) for route in dispatch.table())

    def describe(self, request: Request) -> Call:
        return decode.describe(request)

    def handle(self, request: Request, tx: Transaction) -> Response:
        return dispatch.handle(request, tx)

    def trouble(self, request: Request, trouble: Trouble) -> Response:
        return dispatch.trouble(request, trouble)

    def refusal_code(self, method: str, path: str) -> str | None:
        return "Forbidden" if method == "GET" else "RecordInvalid"

    def sign(self, webhook: Webhook, site: Site, wall: float) -> Signed:
        return webhooks.sign(webhook, site, wall)

    def retry_after(self, webhook: Webhook, outcome: Outcome) -> float | None:
        return webhooks.retry_after(webhook, outcome)

    def fidelity(self) -> "Fidelity":
        from greenroom_zendesk.fidelity import ZendeskFidelity

        return ZendeskFidelity()

    def observer(self) -> "Observer":
        from greenroom_zendesk.observer import ZendeskObserver

        return ZendeskObserver()
