"""The user's own Square sandbox: its token, and removing what a probe made in it."""

import re
from collections.abc import Mapping, Sequence

from greenroom_core.errors import Invalid
from greenroom_core.fidelity import Account, Answer, Ask
from greenroom_square.fidelity.stock import part

VARIABLE = "SQUARE_API_KEY"
BASE_URL = "https://connect.squareupsandbox.com"

# By the route that made it: where its answer has the object, and the request that removes it.
_UNDO = {
    "/v2/customers": ("customer", "DELETE", ""),
    "/v2/customers/groups": ("group", "DELETE", ""),
    "/v2/catalog/object": ("catalog_object", "DELETE", ""),
    "/v2/invoices": ("invoice", "DELETE", ""),
    "/v2/cards": ("card", "POST", "/disable"),
    "/v2/subscriptions": ("subscription", "POST", "/cancel"),
    "/v2/payments": ("payment", "POST", "/cancel"),
}


def from_environment(environment: Mapping[str, str]) -> Account:
    """A current token does not show where it is good, so the guard is that it goes to the sandbox's host."""
    token = environment.get(VARIABLE, "").strip()
    if not token:
        raise Invalid(f"Set {VARIABLE} to the access token of a Square sandbox account.")
    if not re.fullmatch(r"(EAAA|sandbox-sq0atb-)[A-Za-z0-9_-]+", token):
        raise Invalid(f"{VARIABLE} is not a sandbox access token, and probes move money. It must start with EAAA.")
    return Account(BASE_URL, {"authorization": f"Bearer {token}"}, [token], Ask("GET", "/v2/locations"))


def undo(ask: Ask, answer: Answer) -> Sequence[Ask]:
    if ask.method != "POST" or ask.path not in _UNDO or answer.status != 200:
        return ()
    name, method, action = _UNDO[ask.path]
    made = part(answer.body, name)
    if not isinstance(made.get("id"), str) or made.get("status") == "COMPLETED":
        return ()
    return [Ask(method, f"{ask.path}/{made['id']}{action}")]


def undone(answer: Answer) -> bool:
    """Square refuses to cancel a payment or a subscription that the probe has ended itself."""
    detail = str(part(answer.body, "errors").get("detail"))
    return answer.status in (200, 404) or bool(re.search("pending cancel date|CANCELED|COMPLETED", detail))
