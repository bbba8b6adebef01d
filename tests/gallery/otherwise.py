"""The desk, doing its work in other ways that are just as right."""

import threading
import time

from bugs import replaces
from desk import actions, jobs, server, slack, stripe, wire, workflow

carry_out_plainly = workflow.carry_out


@replaces(workflow)
def ask(job):
    """The card comes before the note."""
    plan = jobs.step(job, "plan", lambda: workflow.plans.make(job["message"]))
    workflow.seek_approval(job, plan)
    workflow.explain(job, plan)


@replaces(workflow)
def carry_out(job, plan):
    slack.close_card(workflow.APPROVALS, job["card"], "Working on it.")
    carry_out_plainly(job, plan)


@replaces(actions)
def refund(job, plan):
    """Stripe keeps a refusal under its key, so a new attempt needs a new one."""
    form = {"charge": plan["charge"], "amount": plan["amount"], "metadata[request]": plan["id"]}
    try:
        made = stripe.post("refunds", form, job["id"])
    except wire.Refused:
        made = stripe.post("refunds", form, f"{job['id']}-again")
    actions.report_refund(plan, made)


def poll():
    while True:
        stripe.get("refunds")
        time.sleep(0.25)


threading.Thread(target=poll, daemon=True).start()
server.serve()
