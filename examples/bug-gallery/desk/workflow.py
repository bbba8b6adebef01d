"""The jobs. One thread does them, in the order in which they came."""

import os
import traceback

from desk import actions, intake, jobs, mail, plans, slack, stripe, wire, zendesk
from desk.wire import Json

SUPPORT, APPROVALS = os.environ["DESK_SUPPORT_CHANNEL"], os.environ["DESK_APPROVALS_CHANNEL"]
ON_CALL, AUDIT = "oncall@example.com", "audit@example.com"


def ask(job: Json) -> None:
    plan = jobs.step(job, "plan", lambda: plans.make(job["message"]))
    explain(job, plan)
    if plan["gated"]:
        seek_approval(job, plan)
    else:
        actions.perform(job, plan)


def explain(job: Json, plan: Json) -> None:
    note(job, plan["ticket"], f"Internal: the plan is to {plan['summary']} for {plan['customer']} ({plan['id']}).")


def seek_approval(job: Json, plan: Json) -> None:
    jobs.step(job, "park", lambda: intake.park(plan))  # first, because a click can overtake Slack's answer
    request, text = plan["id"], f"Ticket {plan['ticket']}: {plan['summary']} for {plan['email']}?"
    jobs.write_once(
        job, "card", lambda: slack.post_card(APPROVALS, text, request), lambda: slack.has_card(APPROVALS, request)
    )


def settle(job: Json) -> None:
    plan = job["plan"]
    if job["verdict"] == "approved":
        carry_out(job, plan)
    slack.close_card(APPROVALS, job["card"], f"Ticket {plan['ticket']}: {plan['summary']}: {job['verdict']}.")


def carry_out(job: Json, plan: Json) -> None:
    actions.perform(job, plan)


def notify(job: Json) -> None:
    plan, news = job["plan"], job["news"]
    subject = f"{news} (ticket {plan['ticket']})"
    jobs.step(job, "mail", lambda: mail.send(job["id"], plan["email"], subject, f"{news}.", blind=[AUDIT]))
    if job["solves"]:
        zendesk.solve(plan["ticket"])


def follow_refund(job: Json) -> None:
    if asked := jobs.state["jobs"].get(job["event"]["data"]["object"]["metadata"].get("request")):
        actions.report_refund(asked["steps"]["plan"], current("refunds", job["event"]))


def follow_subscription(job: Json) -> None:
    """A subscription that names a ticket in its metadata has each change noted there."""
    event = job["event"]
    if ticket := event["data"]["object"]["metadata"].get("ticket"):
        ending = jobs.step(job, "read", lambda: current("subscriptions", event)["cancel_at_period_end"])
        note(job, ticket, f"Internal: the subscription {'is ending' if ending else 'goes on'} ({event['id']}).")


def current(collection: str, event: Json) -> Json:
    """Events come in any order, so one only says where to look."""
    return stripe.get(f"{collection}/{event['data']['object']['id']}")


def catch_up(job: Json) -> None:
    """Find what was never delivered. What was is known by its id."""
    catch_up_with_stripe()
    bot = wire.retrying(lambda: slack.call("auth.test"))["user_id"]
    for message in reversed(list(slack.history(SUPPORT))):
        if f"<@{bot}>" in message["text"]:
            intake.on_mention(message)


def catch_up_with_stripe() -> None:
    for event in reversed(list(stripe.each("events", {"types[]": list(intake.STRIPE_EVENTS)}))):
        intake.on_stripe_event(event)


def alert(job: Json) -> None:
    mail.send(job["id"], ON_CALL, f"The desk needs a person ({job['id']})", job["problem"])


def note(job: Json, ticket: str, text: str) -> None:
    jobs.write_once(job, "note", lambda: zendesk.add_note(ticket, text), lambda: zendesk.has_note(ticket, text))


def run(job: Json) -> None:
    """A job that cannot be done goes to a person. An alert that cannot be sent waits for the next start."""
    kinds = (ask, settle, notify, follow_refund, follow_subscription, catch_up, alert)
    try:
        {kind.__name__: kind for kind in kinds}[job["do"]](job)
    except Exception as error:
        traceback.print_exc()
        if job["do"] == "alert":
            return
        jobs.add(f"{job['id']}-alert", "alert", problem=f"The job {job['do']} stopped. {error}")
    jobs.record(job, "finished", True)


def work() -> None:
    while True:
        run(jobs.due.get())
