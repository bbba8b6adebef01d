"""The customer portal's sessions and configurations. Its pages do not exist: a step makes the customer's changes."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import StripeError
from greenroom_stripe.kinds import CUSTOMERS, PORTAL_CONFIGURATIONS, PORTAL_SESSIONS
from greenroom_stripe.objects import at_path, dead_link, head, nulls, require
from greenroom_stripe.resources import cancellations
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Page, Paged, page
from greenroom_stripe.wire.params import Bool, Clearable, Many, Params, Text, WithMetadata, language

_CONFIGURATIONS = "/v1/billing_portal/configurations"
_FEATURES: Record = {
    "customer_update": {"allowed_updates": [], "enabled": False},
    "invoice_history": {"enabled": False},
    "payment_method_update": {"enabled": False, "payment_method_configuration": None},
    "subscription_cancel": {
        "cancellation_reason": {"enabled": False, "options": []},
        "enabled": False,
        "mode": "at_period_end",
        "proration_behavior": "none",
    },
    "subscription_update": {
        "default_allowed_updates": [],
        "enabled": False,
        "proration_behavior": "none",
        "schedule_at_period_end": {"conditions": []},
        "trial_update_behavior": "end_trial",
    },
}


class Feature(Params):
    enabled: Bool = False


class CustomerUpdate(Feature):
    allowed_updates: Many[Literal["address", "email", "name", "phone", "shipping", "tax_id"]] | None = None


class SubscriptionCancel(Feature):
    mode: Literal["at_period_end", "immediately"] = "at_period_end"
    proration_behavior: cancellations.ProrationBehavior = "none"


class Features(Params):
    customer_update: CustomerUpdate | None = None
    invoice_history: Feature | None = None
    payment_method_update: Feature | None = None
    subscription_cancel: SubscriptionCancel | None = None


class Profile(Params):
    headline: Clearable[Text] = None
    privacy_policy_url: Clearable[Text] = None
    terms_of_service_url: Clearable[Text] = None


class _Configuration(WithMetadata):
    business_profile: Profile = Field(default_factory=Profile)
    default_return_url: Clearable[Text] = None
    features: Features = Field(default_factory=Features)
    name: Clearable[Text] = None


class CreateConfiguration(_Configuration):
    features: Features


class UpdateConfiguration(_Configuration):
    active: Bool = True


class ListConfigurations(Paged):
    active: Bool | None = None
    is_default: Bool | None = None


class CreateSession(Params):
    customer: str
    configuration: str | None = None
    locale: Annotated[str, language("en-AU", "en-CA", "en-IE", "en-IN", "en-NZ", "en-SG")] | None = None
    return_url: Text | None = None


routes.retrieve(_CONFIGURATIONS + "/{id}", PORTAL_CONFIGURATIONS, "configuration")


@routes.post("/v1/billing_portal/sessions", CreateSession)
def create_session(tx: Transaction, params: CreateSession) -> Record:
    require(tx, CUSTOMERS, params.customer)
    named = params.configuration
    configuration = require(tx, PORTAL_CONFIGURATIONS, named, "configuration") if named else _default(tx)
    if not configuration["active"]:
        raise StripeError("This configuration is not active.", "configuration")
    session = head(tx, PORTAL_SESSIONS.name, "bps") | nulls("customer_account flow on_behalf_of") | params.model_dump()
    session |= {
        "configuration": configuration["id"],
        "return_url": params.return_url or configuration["default_return_url"],
        "url": dead_link("billing", session["id"]),
    }
    return emit(tx, "billing_portal.session.created", tx.create(PORTAL_SESSIONS, session))


@routes.get(_CONFIGURATIONS, ListConfigurations)
def list_(tx: Transaction, params: ListConfigurations) -> Page:
    return page(tx, PORTAL_CONFIGURATIONS, params, _CONFIGURATIONS, **params.given("active is_default"))


@routes.post(_CONFIGURATIONS, CreateConfiguration)
def create(tx: Transaction, params: CreateConfiguration) -> Record:
    blank = _blank(tx)
    return emit(
        tx, "billing_portal.configuration.created", tx.create(PORTAL_CONFIGURATIONS, blank | _fields(params, blank))
    )


@routes.post(_CONFIGURATIONS + "/{id}", UpdateConfiguration)
def modify(tx: Transaction, params: UpdateConfiguration, id: str) -> Record:
    configuration = at_path(tx, PORTAL_CONFIGURATIONS, id, "configuration")
    if configuration["is_default"] and not params.active:
        raise StripeError("You cannot set `active: false` on your default configuration.", "active")
    return update(tx, PORTAL_CONFIGURATIONS, configuration, **_fields(params, configuration), updated=int(tx.now))


def _default(tx: Transaction) -> Record:
    """Stands for the one that an account's owner saves in the dashboard."""
    found = tx.find(PORTAL_CONFIGURATIONS, "is_default", True)
    return found[0] if found else tx.create(PORTAL_CONFIGURATIONS, _blank(tx) | {"is_default": True})


def _blank(tx: Transaction) -> Record:
    return (
        head(tx, PORTAL_CONFIGURATIONS.name, "bpc")
        | nulls("application default_return_url name")
        | {
            "active": True,
            "business_profile": dict.fromkeys(Profile.model_fields),
            "features": _FEATURES,
            "is_default": False,
            "login_page": {"enabled": False, "url": None},
            "metadata": {},
            "updated": int(tx.now),
        }
    )


def _fields(params: _Configuration, old: Record) -> Record:
    features = params.features.model_dump(exclude_unset=True)
    return params.given("active default_return_url name") | {
        "business_profile": old["business_profile"] | params.business_profile.model_dump(exclude_unset=True),
        "features": {name: feature | features.get(name, {}) for name, feature in old["features"].items()},
        "metadata": params.metadata_over(old),
    }
