"""The user's own Stripe test account: its key, and removing what a probe made in it."""

import re
from collections.abc import Mapping, Sequence

from greenroom_core.errors import Invalid
from greenroom_core.fidelity import Account, Answer, Ask
from greenroom_stripe.fidelity import shapes

VARIABLE = "STRIPE_API_KEY"
BASE_URL = "https://api.stripe.com"

_ARCHIVE = [("active", "false")]
_DELETED = ("customers", "coupons", "webhook_endpoints", "test_helpers/test_clocks")
# Deleting a customer also ends its subscriptions and pending items. A product with prices can only be archived.
_ENDED = {"payment_intents": "cancel", "setup_intents": "cancel", "checkout/sessions": "expire"}
_ALREADY_ENDED = ("payment_intent_unexpected_state", "setup_intent_unexpected_state")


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
    if collection in ("products", "prices"):
        return [Ask("POST", path, form=_ARCHIVE)]
    if collection in _ENDED and made.get("status") != "succeeded":
        return [Ask("POST", f"{path}/{_ENDED[collection]}", form=[])]
    return ()


def undone(answer: Answer) -> bool:
    return answer.status in (200, 404) or shapes.error(answer).get("code") in _ALREADY_ENDED
