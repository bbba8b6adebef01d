"""The user's own Stripe test account: its key, and removing what a probe made in it."""

import re
from collections.abc import Mapping, Sequence

from greenroom_core.errors import Invalid
from greenroom_core.fidelity import Account, Answer, Ask
from greenroom_stripe.fidelity import shapes

VARIABLE = "STRIPE_API_KEY"
BASE_URL = "https://api.stripe.com"

# Deleting a customer also ends its subscriptions. Prices, and products that have one, can only be archived.
_DELETED = ("customers", "coupons", "webhook_endpoints", "test_helpers/test_clocks")
_ARCHIVED = ("products", "prices")
_BY_STATE = ("payment_intents", "setup_intents", "checkout/sessions", "invoices", "invoiceitems")
_ENDING = {"payment_intent": "cancel", "setup_intent": "cancel", "checkout.session": "expire", "invoice": "void"}
_FINAL = ("succeeded", "canceled", "complete", "expired", "paid", "void", "uncollectible")


def from_environment(environment: Mapping[str, str]) -> Account:
    key = environment.get(VARIABLE, "").strip()
    if not key:
        raise Invalid(f"Set {VARIABLE} to the secret key of a Stripe test account (sk_test_...).")
    if "_live_" in key:
        raise Invalid(f"{VARIABLE} holds a live key, and probes move money. Set it to a test key (sk_test_...).")
    if not re.fullmatch(r"[sr]k_test_[A-Za-z0-9]+", key):
        raise Invalid(f"{VARIABLE} is not a secret test key. It must start with sk_test_ or rk_test_.")
    return Account(BASE_URL, {"authorization": f"Bearer {key}"}, [key], Ask("GET", "/v1/customers", [("limit", "1")]))


def undo(ask: Ask, answer: Answer) -> Sequence[Ask]:
    collection = ask.path.removeprefix("/v1/")
    # A declined intent is made all the same.
    made = answer.body if answer.status == 200 else shapes.part(shapes.error(answer), collection.removesuffix("s"))
    if ask.method != "POST" or not isinstance(made, dict) or (id := shapes.id_of(made)) is None:
        return ()
    path = f"{ask.path}/{id}"
    if collection in _DELETED:
        return [Ask("DELETE", path)]
    if collection in _ARCHIVED:
        return [Ask("POST", path, form=[("active", "false")])]
    return [Ask("GET", path)] if collection in _BY_STATE else ()


def undo_next(ask: Ask, answer: Answer) -> Sequence[Ask]:
    """How an object is ended depends on the state that its probe left it in."""
    found = answer.body
    if ask.method != "GET" or answer.status != 200 or not isinstance(found, dict) or found.get("status") in _FINAL:
        return ()
    if found.get("status") == "draft" or (found.get("object") == "invoiceitem" and not found.get("invoice")):
        return [Ask("DELETE", ask.path)]
    ending = _ENDING.get(str(found.get("object")))
    return [Ask("POST", f"{ask.path}/{ending}", form=[])] if ending else ()
