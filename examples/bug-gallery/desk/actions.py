"""What changes a customer's account, and what they are told of it."""

import time

from desk import jobs, plans, stripe
from desk.wire import Json

OUTCOMES = {"pending": "under way", "requires_action": "under way", "succeeded": "complete"}


def perform(job: Json, plan: Json) -> None:
    actions = {"refund": refund, "credit": credit, "cancel_now": cancel_now, "cancel_later": cancel_later}
    actions[plan["action"]](job, plan)


def key_for(job: Json, plan: Json) -> str:
    """One idempotency key for each approved operation, the same on every attempt and after a restart."""
    return str(job["id"])


def refund(job: Json, plan: Json) -> None:
    form = {"charge": plan["charge"], "amount": plan["amount"], "metadata[request]": plan["id"]}
    report_refund(plan, jobs.step(job, "refund", lambda: stripe.post("refunds", form, key_for(job, plan))))


def credit(job: Json, plan: Json) -> None:
    path, form = f"customers/{plan['customer']}/balance_transactions", {"amount": -plan["amount"], "currency": "usd"}
    jobs.step(job, "credit", lambda: stripe.post(path, form, key_for(job, plan)))
    tell(plan, "credited", f"We have credited you {plans.dollars(plan['amount'])}")


def cancel_now(job: Json, plan: Json) -> None:
    path = f"subscriptions/{plan['subscription']}"
    jobs.write_once(job, "cancel", lambda: stripe.call("DELETE", path), lambda: bool(stripe.get(path)["ended_at"]))
    tell(plan, "canceled", "Your subscription is canceled")


def cancel_later(job: Json, plan: Json) -> None:
    path, form = f"subscriptions/{plan['subscription']}", {"cancel_at_period_end": "true"}
    ends = jobs.step(job, "cancel", lambda: stripe.post(path, form, key_for(job, plan))["cancel_at"])
    tell(plan, "ending", f"Your subscription ends on {time.strftime('%Y-%m-%d', time.gmtime(ends))}")


def report_refund(plan: Json, refund: Json) -> None:
    outcome = OUTCOMES.get(refund["status"])
    if outcome is None:
        tell(plan, "failed", "Your refund has failed", solves=False)
        jobs.add(f"{plan['id']}-alert", "alert", problem=f"The refund for ticket {plan['ticket']} has failed.")
    else:
        tell(plan, refund["status"], f"Your refund is {outcome}", solves=outcome == "complete")


def tell(plan: Json, outcome: str, news: str, *, solves: bool = True) -> None:
    """One notice for each outcome, however often the desk hears of it."""
    jobs.add(f"{plan['id']}-{outcome}", "notify", plan=plan, news=news, solves=solves)
