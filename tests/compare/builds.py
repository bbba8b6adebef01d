"""The real Acme app, in which a case whose key begins with a build's name gets that build's behaviour."""

import time

from acme import __main__ as app
from acme.actions import Actions
from acme.journal import Later
from acme.vendors.billing import Billing
from acme.vendors.relay import Relay
from acme.workflow import Workflow

BEYOND_CLOCK_ERROR = 4
cancel, pay, park, report = Billing.cancel, Actions.pay, Workflow._park, Relay.report


def cancel_at_period_end(self, key, subscription):
    if key.startswith("period-end"):
        self._api.subscriptions.update(subscription, {"metadata": {"case": key}, "cancel_at_period_end": True})
    else:
        cancel(self, key, subscription)


def refund_twice(self, method, terms):
    """The second refund is of the month before. It carries no key, and is never reported."""
    payout = pay(self, method, terms)
    if self._key.startswith("twice"):
        refunds, earlier = self._vendors.billing._api.refunds, terms["account"]["payment"]["charge"] + "_first"
        self._once("refund again", lambda: refunds.create({"charge": earlier}).id)
        if (left := self.time_of("the second refund") + BEYOND_CLOCK_ERROR - time.time()) > 0:
            raise Later(left)
    return payout


def cancel_while_parked(self, terms):
    park(self, terms)
    if self._case.key.startswith("early"):
        self._do.cancel(terms["account"]["subscription"])


def report_badly(self, checkpoint):
    build = checkpoint["key"].rpartition("-")[0]
    versions = {"unversioned": {"workflow_version": None}, "newer": {"workflow_version": "1.1.0"}}
    if (build, checkpoint["name"]) != ("lossy", "canceled"):
        report(self, checkpoint | versions.get(build, {}))


Billing.cancel, Actions.pay = cancel_at_period_end, refund_twice
Workflow._park, Relay.report = cancel_while_parked, report_badly
app.main()
