"""The routes that schedule a change to a subscription. None of them ends or pauses it now."""

from typing import Literal

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.values import Whole
from greenroom_square import subscription_actions as actions
from greenroom_square import subscription_billing as billing
from greenroom_square.kinds import CATALOG, SUBSCRIPTIONS
from greenroom_square.locations import active_location
from greenroom_square.subscriptions import Template, check_billable, phases_for, plan_on_sale, shown
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, require
from greenroom_square.wire.params import Day, Id, Params

routes = Routes()


class Resume(Params):
    resume_effective_date: Day | None = None
    resume_change_timing: Literal["IMMEDIATE", "END_OF_BILLING_CYCLE"] | None = None


class Pause(Resume):
    pause_effective_date: Day | None = None
    pause_cycle_duration: Whole | None = Field(None, ge=1, le=400)
    pause_reason: str | None = Field(None, max_length=255)


class Swap(Params):
    new_plan_variation_id: Id
    phases: list[Template] = Field(default_factory=list, max_length=100)


class BulkSwap(Params):
    new_plan_variation_id: Id
    old_plan_variation_id: Id
    location_id: Id


@routes("POST /v2/subscriptions/{subscription_id}/cancel")
def cancel(tx: Transaction, id: str) -> Record:
    return _answer(tx, id, actions.cancel(tx, require(tx, SUBSCRIPTIONS, id)))


@routes("POST /v2/subscriptions/{subscription_id}/pause", Pause)
def pause(tx: Transaction, id: str, params: Pause) -> Record:
    subscription = _changeable(tx, id)
    if subscription["status"] != "ACTIVE" or actions.pending(subscription, "PAUSE"):
        raise SquareError("BAD_REQUEST", "Only an ACTIVE subscription with no pending pause can be paused.")
    if params.pause_cycle_duration and params.given(*Resume.model_fields):
        detail = "pause_cycle_duration cannot go with resume_effective_date or resume_change_timing."
        raise SquareError("CONFLICTING_PARAMETERS", detail, "pause_cycle_duration")
    day = max(params.pause_effective_date or "", billing.period_end(tx, subscription))
    back = None
    if params.pause_cycle_duration:
        back = billing.cycle_start(tx, subscription, day, params.pause_cycle_duration)
    elif params.resume_effective_date:
        back = _resume_day(tx, subscription, params)
        if back < billing.cycle_start(tx, subscription, day, 1):
            detail = "resume_effective_date must be at least one billing cycle after the pause."
            raise SquareError("INVALID_DATE", detail, "resume_effective_date")
    scheduled = [actions.schedule(tx, id, "PAUSE", day, params.pause_reason)]
    return _answer(tx, id, *scheduled, *([actions.schedule(tx, id, "RESUME", back)] if back else ()))


@routes("POST /v2/subscriptions/{subscription_id}/resume", Resume)
def resume(tx: Transaction, id: str, params: Resume) -> Record:
    subscription = _changeable(tx, id)
    day = _resume_day(tx, subscription, params)
    if pauses := actions.pending(subscription, "PAUSE"):
        if day <= pauses[0]["effective_date"]:
            detail = "The pause has not begun. Resume after it does, or delete its action."
            raise SquareError("INVALID_DATE", detail, "resume_effective_date")
    elif subscription["status"] not in ("PAUSED", "DEACTIVATED"):
        raise SquareError("BAD_REQUEST", "Only a paused or deactivated subscription can be resumed.")
    check_billable(tx, subscription)
    actions.drop(tx, subscription, actions.pending(subscription, "RESUME"))
    return _answer(tx, id, actions.schedule(tx, id, "RESUME", day))


@routes("POST /v2/subscriptions/{subscription_id}/swap-plan", Swap)
def swap_plan(tx: Transaction, id: str, params: Swap) -> Record:
    subscription = _changeable(tx, id)
    if actions.pending(subscription, "SWAP_PLAN"):
        raise SquareError("BAD_REQUEST", "The subscription already has a pending swap.")
    return _answer(tx, id, _swap(tx, subscription, params.new_plan_variation_id, params.phases))


@routes("POST /v2/subscriptions/bulk-swap-plan", BulkSwap)
def bulk_swap_plan(tx: Transaction, params: BulkSwap) -> Record:
    location, old = active_location(tx, params.location_id, "location_id"), params.old_plan_variation_id
    require(tx, CATALOG, old, "old_plan_variation_id")
    plan_on_sale(tx, params.new_plan_variation_id, location["id"], "new_plan_variation_id")
    affected = [
        each
        for each in tx.find(SUBSCRIPTIONS, "variation", old)
        if (each["plan_variation_id"], each["location_id"], each["status"]) == (old, location["id"], "ACTIVE")
        and not actions.pending(each, "CANCEL", "SWAP_PLAN")
    ]
    for each in affected:
        kept = [
            Template(ordinal=phase["ordinal"], order_template_id=phase["order_template_id"])
            for phase in each.get("phases", ())
        ]
        _swap(tx, each, params.new_plan_variation_id, kept)
    return {"affected_subscriptions": len(affected)}


@routes("DELETE /v2/subscriptions/{subscription_id}/actions/{action_id}")
def delete_action(tx: Transaction, id: str, action_id: str) -> Record:
    subscription = require(tx, SUBSCRIPTIONS, id)
    doomed = [action for action in subscription.get("actions", ()) if action["id"] == action_id]
    if not doomed:
        raise SquareError("NOT_FOUND", f"The subscription has no scheduled action with id `{action_id}`.")
    if doomed[0]["type"] == "PAUSE":
        doomed += actions.pending(subscription, "RESUME")
    return {"subscription": actions.drop(tx, subscription, doomed)}


def _changeable(tx: Transaction, id: str) -> Record:
    subscription = require(tx, SUBSCRIPTIONS, id)
    actions.check_changeable(subscription)
    return subscription


def _answer(tx: Transaction, id: str, *scheduled: Record) -> Record:
    return {"subscription": shown(require(tx, SUBSCRIPTIONS, id)), "actions": list(scheduled)}


def _resume_day(tx: Transaction, subscription: Record, params: Resume) -> str:
    today = billing.today(tx, subscription)
    day = params.resume_effective_date or today
    if day < today:
        raise SquareError("INVALID_DATE", "resume_effective_date must not be in the past.", "resume_effective_date")
    return billing.cycle_start(tx, subscription, day) if params.resume_change_timing == "END_OF_BILLING_CYCLE" else day


def _swap(tx: Transaction, subscription: Record, id: str, templates: list[Template]) -> Record:
    variation = plan_on_sale(tx, id, subscription["location_id"], "new_plan_variation_id")
    if id == subscription["plan_variation_id"]:
        raise SquareError("BAD_REQUEST", "The subscription is on this plan variation already.", "new_plan_variation_id")
    day, phases = billing.period_end(tx, subscription), phases_for(tx, variation, templates)
    return actions.schedule(tx, subscription["id"], "SWAP_PLAN", day, new_plan_variation_id=id, phases=phases)
