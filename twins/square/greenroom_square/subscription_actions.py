"""What is scheduled for a subscription. Each action has a timer of its own, so it is judged at the call that set it."""

from typing import Any

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square import subscription_billing as billing
from greenroom_square.dates import midnight
from greenroom_square.kinds import ENDED, SUBSCRIPTIONS, new_uuid, present
from greenroom_square.wire.errors import SquareError, require

ACT = "subscription_action"


def pending(subscription: Record, *types: str) -> list[Record]:
    return [action for action in subscription.get("actions", ()) if action["type"] in types]


def check_changeable(subscription: Record) -> None:
    if subscription["status"] in ENDED:
        raise SquareError("BAD_REQUEST", f"The subscription is {subscription['status']}.")
    if "canceled_date" in subscription:
        detail = f"The subscription already has a pending cancel date of `{subscription['canceled_date']}`."
        raise SquareError("BAD_REQUEST", detail)


def schedule(tx: Transaction, id: str, type: str, day: str, reason: str | None = None, **fields: Any) -> Record:
    """Add an action, and return it."""
    subscription = require(tx, SUBSCRIPTIONS, id)
    action = present({"id": new_uuid(tx, "action"), "type": type, "effective_date": day} | fields)
    ending = {"canceled_date": day} if type == "CANCEL" else {}
    billing.revise(tx, subscription, actions=[*subscription.get("actions", ()), action], **ending)
    due = {"subscription": id, "action": action["id"], "reason": reason}
    if type == "RESUME" and day <= billing.today(tx, subscription):
        act(tx, due)
    else:
        tx.set_timer(f"action/{action['id']}", midnight(day, subscription["timezone"]), ACT, due)
    return action


def drop(tx: Transaction, subscription: Record, actions: list[Record]) -> Record:
    for action in actions:
        tx.cancel_timer(f"action/{action['id']}")
    undone = {"canceled_date": None} if any(action["type"] == "CANCEL" for action in actions) else {}
    kept = [action for action in subscription.get("actions", ()) if action not in actions]
    return billing.revise(tx, subscription, actions=kept, **undone)


def cancel(tx: Transaction, subscription: Record) -> Record:
    """Schedule the end for when the current cycle is over. Nothing else that was scheduled happens."""
    check_changeable(subscription)
    drop(tx, subscription, subscription.get("actions", []))
    return schedule(tx, subscription["id"], "CANCEL", billing.period_end(tx, subscription))


def act(tx: Transaction, due: Record) -> None:
    subscription = require(tx, SUBSCRIPTIONS, due["subscription"])
    action = next(each for each in subscription["actions"] if each["id"] == due["action"])
    if action["type"] == "CANCEL":
        return billing.end(tx, subscription, "CANCELED")
    subscription = drop(tx, subscription, [action])
    if action["type"] == "SWAP_PLAN":
        plan = {"plan_variation_id": action["new_plan_variation_id"], "phases": action.get("phases")}
        billing.note(tx, billing.revise(tx, subscription, **plan), "PLAN_CHANGE")
        billing.restart_phases(tx, subscription)
    elif action["type"] == "PAUSE":
        info = {"code": "USER_PROVIDED", "detail": due["reason"]} if due["reason"] else None
        billing.note(tx, billing.revise(tx, subscription, status="PAUSED"), "PAUSE_SUBSCRIPTION", info=info)
    elif subscription["status"] != "ACTIVE":
        _resume(tx, billing.revise(tx, subscription, status="ACTIVE"))
    return None


def _resume(tx: Transaction, subscription: Record) -> None:
    billing.note(tx, subscription, "RESUME_SUBSCRIPTION")
    if max(billing.today(tx, subscription), subscription.get("charged_through_date", "")) < billing.period_end(
        tx, subscription
    ):
        billing.bill(tx, subscription)
