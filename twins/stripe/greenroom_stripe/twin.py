"""What the relay and the runner see of the Stripe twin."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from greenroom_core.effects import Effect
from greenroom_core.errors import Invalid
from greenroom_core.outbox import Timer
from greenroom_core.records import Change, View
from greenroom_core.transaction import Transaction
from greenroom_core.twin import ApiTwin
from greenroom_core.wire import Call, Outcome, Request, Response, Signed, Site, Trouble, Webhook
from greenroom_stripe import aftermath, effects, resources, seeds, timers, webhooks
from greenroom_stripe.kinds import KINDS, SUBSCRIPTIONS
from greenroom_stripe.periods import current_period
from greenroom_stripe.wire import auth, dispatch, routes, troubles
from greenroom_stripe.wire.versions import API_VERSION

if TYPE_CHECKING:
    from greenroom_core.fidelity import Fidelity
    from greenroom_core.observing import Observer


class StripeTwin(ApiTwin):
    service = "stripe"
    kinds = tuple(KINDS.values())
    collections = seeds.COLLECTIONS
    api_version = API_VERSION
    prefixes = ("/v1/", "/v2/billing/", "/v2/commerce/", "/v2/core/", "/v2/money_management/", "/v2/signals/")
    hosts = ("api.stripe.com", "files.stripe.com", "connect.stripe.com", "meter-events.stripe.com")
    webhook_types = webhooks.EVENT_TYPES
    secret_pattern = auth.LIVE_KEY
    secret_marks = ("k_live_",)

    def effects(self, changes: Sequence[Change], view: View) -> Iterable[Effect]:
        return effects.effects(changes)

    def found(self, tx: Transaction) -> None:
        resources.account.open_account(tx)

    def on_timer(self, tx: Transaction, timer: Timer) -> None:
        timers.fire(tx, timer)
        aftermath.follow(tx)
        webhooks.publish(tx, None)

    def environment(self, site: Site) -> dict[str, str]:
        return {
            "STRIPE_BASE_URL": site.origin,
            "STRIPE_API_KEY": self.credentials(site)[0],
            "STRIPE_WEBHOOK_SECRET": self.signing_secret(site),
        }

    def credentials(self, site: Site) -> Sequence[str]:
        return [f"sk_test_{site.secret('api key', 48)}"]

    def signing_secret(self, site: Site) -> str:
        return f"whsec_{site.secret('webhook secret', 32)}"

    def presented(self, request: Request) -> str | None:
        return auth.presented(request)

    def knows(self, method: str, path: str) -> bool:
        return routes.table().match(method, path) is not None

    def paths(self) -> Iterable[tuple[str, str]]:
        return [(route.method, route.template) for route in routes.table()]

    def describe(self, request: Request) -> Call:
        return dispatch.describe(request)

    def handle(self, request: Request, tx: Transaction) -> Response:
        return dispatch.handle(request, tx)

    def trouble(self, request: Request, trouble: Trouble) -> Response:
        return troubles.answer(request, trouble)

    def refusal_code(self, method: str, path: str) -> str | None:
        if path.endswith("/refunds") and method == "POST":
            return "charge_disputed"
        return None if method == "GET" else "parameter_invalid_empty"

    def sign(self, webhook: Webhook, site: Site, wall: float) -> Signed:
        return webhooks.sign(webhook, self.signing_secret(site), wall)

    def retry_after(self, webhook: Webhook, outcome: Outcome) -> float | None:
        delays = webhooks.RETRY_DELAYS
        return delays[webhook.attempt - 1] if webhook.attempt <= len(delays) else None

    def next_billing(self, view: View, subscription: str) -> float:
        record = view.get(SUBSCRIPTIONS, subscription)
        if record is None:
            raise Invalid(f"stripe has no subscription {subscription!r}.", missing=(SUBSCRIPTIONS, subscription))
        return current_period(record)[1]

    def fidelity(self) -> "Fidelity":
        from greenroom_stripe.fidelity import StripeFidelity

        return StripeFidelity()

    def observer(self) -> "Observer":
        from greenroom_stripe.observer import StripeObserver

        return StripeObserver()
