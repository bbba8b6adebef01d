"""The Square twin as the relay sees it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from greenroom_core.authorization import bearer_token
from greenroom_core.deferred import Deferred
from greenroom_core.effects import Effect
from greenroom_core.outbox import Timer
from greenroom_core.records import Change, View
from greenroom_core.routes import RouteTable
from greenroom_core.transaction import Transaction
from greenroom_core.twin import ApiTwin, Collection
from greenroom_core.wire import Call, Outcome, Request, Response, Signed, Site, Trouble, Webhook
from greenroom_square import events, locations, webhook_subscriptions, webhooks
from greenroom_square.effects import effects
from greenroom_square.kinds import INTERNAL, PUBLIC, SERVICE
from greenroom_square.wire.decode import describe
from greenroom_square.wire.dispatch import API_VERSION, Handler, dispatch, route_table, with_version
from greenroom_square.wire.errors import error_for

if TYPE_CHECKING:
    from greenroom_core.fidelity import Fidelity
    from greenroom_core.observing import Observer

# A token starts a word, or follows an escape of JSON or of a URL. Inside a longer word it is more likely base64.
_STARTS_WORD = r"(?:(?<![A-Za-z0-9]E.AA)|(?<=\\[nrt]E.AA)|(?<=%[0-9A-Fa-f]{2}E.AA))"
_ACCESS_OR_REFRESH_TOKEN = rf"E[AQ]AA{_STARTS_WORD}[A-Za-z0-9_-]{{56,}}"
_OLDER_TOKEN_OR_APPLICATION_SECRET = r"sq0(?:at|cs|rs|cg)[pb]-[A-Za-z0-9_-]{22,}"


def _collections() -> Mapping[str, Collection]:
    from greenroom_square.seeds import COLLECTIONS

    return COLLECTIONS


class SquareTwin(ApiTwin):
    service = SERVICE
    kinds = (*PUBLIC, *INTERNAL)
    collections = Deferred(_collections)
    api_version = API_VERSION
    prefixes = ("/v2/", "/oauth2/", "/mobile/", "/reporting/")
    hosts = ("connect.squareup.com", "connect.squareupsandbox.com")
    webhook_types = events.TYPES
    secret_pattern = f"{_ACCESS_OR_REFRESH_TOKEN}|{_OLDER_TOKEN_OR_APPLICATION_SECRET}"
    secret_marks = ("EAAA", "EQAA", "sq0")

    @cached_property
    def routes(self) -> RouteTable[Handler]:
        from greenroom_square.resources import ROUTES

        return route_table(ROUTES)

    def environment(self, site: Site) -> dict[str, str]:
        token = self.credentials(site)[0]
        return {
            "SQUARE_BASE_URL": site.origin,
            "SQUARE_API_KEY": token,
            "SQUARE_TOKEN": token,
            "SQUARE_WEBHOOK_SECRET": self.signing_secret(site),
            "SQUARE_WEBHOOK_URL": site.webhook_url or "",
        }

    def credentials(self, site: Site) -> Sequence[str]:
        return ("EAAA" + site.secret("token", 60),)

    def signing_secret(self, site: Site) -> str:
        return site.secret("webhook", 22)

    def presented(self, request: Request) -> str | None:
        return bearer_token(request)

    def knows(self, method: str, path: str) -> bool:
        return self.routes.match(method, path) is not None

    def paths(self) -> Iterable[tuple[str, str]]:
        return ((route.method, route.template) for route in self.routes)

    def describe(self, request: Request) -> Call:
        return describe(request)

    def handle(self, request: Request, tx: Transaction) -> Response:
        response = dispatch(self.routes, request, tx)
        events.publish(tx)
        return webhook_subscriptions.with_signature_key(request, response, self.signing_secret(request.site))

    def trouble(self, request: Request, trouble: Trouble) -> Response:
        return with_version(request, error_for(trouble).response())

    def found(self, tx: Transaction) -> None:
        locations.open_account(tx)

    def on_timer(self, tx: Transaction, timer: Timer) -> None:
        from greenroom_square.resources import TIMERS

        TIMERS[timer.action](tx, timer.payload)
        events.publish(tx)

    def effects(self, changes: Sequence[Change], view: View) -> Iterable[Effect]:
        return effects(changes, view)

    def next_billing(self, view: View, subscription: str) -> float:
        from greenroom_square.subscriptions import next_billing

        return next_billing(view, subscription)

    def fidelity(self) -> "Fidelity":
        from greenroom_square.fidelity import SquareFidelity

        return SquareFidelity()

    def observer(self) -> "Observer":
        from greenroom_square.observer import SquareObserver

        return SquareObserver()

    def refusal_code(self, method: str, path: str) -> str | None:
        if path == "/v2/refunds" and method == "POST":
            return "PAYMENT_NOT_REFUNDABLE"
        return "FORBIDDEN"

    def sign(self, webhook: Webhook, site: Site, wall: float) -> Signed:
        return webhooks.sign(webhook, self.signing_secret(site), site.webhook_url or "")

    def retry_after(self, webhook: Webhook, outcome: Outcome) -> float | None:
        return webhooks.retry_after(webhook.attempt)
