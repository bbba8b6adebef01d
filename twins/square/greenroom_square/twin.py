"""The Square twin as the relay sees it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from greenroom_core.effects import Effect
from greenroom_core.outbox import Timer
from greenroom_core.records import Change, View
from greenroom_core.routes import RouteTable
from greenroom_core.transaction import Transaction
from greenroom_core.twin import ApiTwin
from greenroom_core.wire import Call, Outcome, Request, Response, Signed, Site, Trouble, Webhook
from greenroom_square import (
    customer_search,
    customers,
    gift_card_activities,
    gift_cards,
    locations,
    payments,
    refunds,
    webhooks,
)
from greenroom_square.effects import effects
from greenroom_square.kinds import IDEMPOTENCY, PUBLIC, SERVICE
from greenroom_square.seeds import COLLECTIONS
from greenroom_square.wire.decode import describe
from greenroom_square.wire.dispatch import API_VERSION, Handler, dispatch, route_table, with_version
from greenroom_square.wire.errors import error_for

_RESOURCES = (locations, customers, customer_search, gift_cards, gift_card_activities, payments, refunds)
_TIMERS: dict[str, Callable[[Transaction, Any], None]] = {
    payments.EXPIRE: payments.expire,
    refunds.SETTLE: refunds.settle,
}

# A token starts a word, or follows an escape of JSON or of a URL. Inside a longer word it is more likely base64.
_STARTS_WORD = r"(?:(?<![A-Za-z0-9]E.AA)|(?<=\\[nrt]E.AA)|(?<=%[0-9A-Fa-f]{2}E.AA))"
_ACCESS_OR_REFRESH_TOKEN = rf"E[AQ]AA{_STARTS_WORD}[A-Za-z0-9_-]{{56,}}"
_OLDER_TOKEN_OR_APPLICATION_SECRET = r"sq0(?:at|cs|rs|cg)[pb]-[A-Za-z0-9_-]{22,}"


class SquareTwin(ApiTwin):
    service = SERVICE
    kinds = (*PUBLIC, IDEMPOTENCY)
    collections = COLLECTIONS
    api_version = API_VERSION
    prefixes = ("/v2/", "/oauth2/", "/mobile/", "/reporting/")
    secret_pattern = f"{_ACCESS_OR_REFRESH_TOKEN}|{_OLDER_TOKEN_OR_APPLICATION_SECRET}"

    @cached_property
    def routes(self) -> RouteTable[Handler]:
        return route_table(resource.routes for resource in _RESOURCES)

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
        scheme, _, token = request.headers.get("authorization", "").strip().partition(" ")
        return (token.strip() or None) if scheme.lower() == "bearer" else None

    def knows(self, method: str, path: str) -> bool:
        return self.routes.match(method, path) is not None

    def paths(self) -> Iterable[tuple[str, str]]:
        return ((route.method, route.template) for route in self.routes)

    def describe(self, request: Request) -> Call:
        return describe(request)

    def handle(self, request: Request, tx: Transaction) -> Response:
        response = dispatch(self.routes, request, tx)
        webhooks.publish(tx)
        return response

    def trouble(self, request: Request, trouble: Trouble) -> Response:
        return with_version(request, error_for(trouble).response())

    def found(self, tx: Transaction) -> None:
        locations.open_account(tx)

    def on_timer(self, tx: Transaction, timer: Timer) -> None:
        _TIMERS[timer.action](tx, timer.payload)
        webhooks.publish(tx)

    def effects(self, changes: Sequence[Change], view: View) -> Iterable[Effect]:
        return effects(changes, view)

    def sign(self, webhook: Webhook, site: Site, wall: float) -> Signed:
        return webhooks.sign(webhook, self.signing_secret(site), site.webhook_url or "")

    def retry_after(self, webhook: Webhook, outcome: Outcome) -> float | None:
        return webhooks.retry_after(webhook.attempt)
