"""What reaches the desk from outside becomes a job. Nothing here calls anyone, so the sender is answered at once."""

import os

from desk import jobs
from desk.wire import Json

STRIPE_EVENTS = {
    "refund.created": "follow_refund",
    "refund.updated": "follow_refund",
    "customer.subscription.updated": "follow_subscription",
}
APPROVAL_LASTS = 24 * 3600


def on_mention(message: Json) -> None:
    jobs.add(message["ts"], "ask", message=message)


def on_stripe_event(event: Json) -> None:
    if event["type"] in STRIPE_EVENTS:
        jobs.add(event["id"], STRIPE_EVENTS[event["type"]], event=event)


def on_click(click: Json) -> None:
    button = click["actions"][0]
    plan = waiting_for(button["value"])
    if plan is not None and may_decide(click["user"]["id"]):
        verdict = "lapsed" if is_late(click) else "approved" if button["action_id"] == "approve" else "rejected"
        decide(plan, verdict, click["message"]["ts"])


def park(plan: Json) -> None:
    jobs.record(jobs.state["waiting"], plan["id"], plan)


def waiting_for(request: str) -> Json | None:
    return jobs.state["waiting"].get(request)


def may_decide(user: str) -> bool:
    return user in os.environ["DESK_APPROVERS"].split(",")


def is_late(click: Json) -> bool:
    """By Slack's clock, at both ends."""
    return float(click["actions"][0]["action_ts"]) - float(click["message"]["ts"]) > APPROVAL_LASTS


def decide(plan: Json, verdict: str, card: str) -> None:
    """The first decision takes the job's id, so a later one changes nothing."""
    jobs.add(f"{plan['id']}-decided", "settle", plan=plan, verdict=verdict, card=card)
