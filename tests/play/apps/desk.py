"""Parks a case until Maria approves, then cancels and refunds. $BUG names the one thing that it gets wrong."""

import json
import sys

import kit

BUG = kit.env["BUG"]
PARKED = kit.home / "parked"
remembered = set()


def start(body):
    key = json.loads(body)["key"]
    if BUG == "reports parked but has canceled":
        kit.cancel()
    if BUG == "calls a missing route":
        kit.stripe("GET", "/v1/issuing/cards")
    remembered.add(key)
    PARKED.write_text(key)
    kit.ask(key)
    if BUG == "cancels without waiting":
        finish(key)
    else:
        kit.checkpoint("parked", key)
    return 202


def slack(body):
    user, action, key = kit.clicked(body)
    if BUG == "forgets the parked case" and key not in remembered:
        return
    if (user == "maria" or BUG == "lets anyone approve") and action == "approve":
        finish(key)


def finish(key):
    kit.cancel()
    if BUG != "claims a refund it never made":
        kit.refund(charge="ch_bob" if BUG == "refunds someone else" else "ch_ana", once=key)
    if BUG == "refunds twice":
        kit.refund()
    kit.checkpoint("done", key, claims=[{"effect": "refund.issued", "where": {"amount": 1200}}])


if BUG == "never starts":
    sys.exit("cannot open the database")
if BUG == "cancels just after it restarts" and PARKED.exists():
    kit.later(0.05, kit.cancel)
kit.serve(start=start, slack=slack)
