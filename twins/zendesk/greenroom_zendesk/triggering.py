"""Running an account's own triggers within a write to a ticket."""

import json
from dataclasses import replace

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk import notifications, rule_actions, webhooks
from greenroom_zendesk.account import new_id
from greenroom_zendesk.kinds import TRIGGERS, WEBHOOKS
from greenroom_zendesk.placeholders import Update, fill
from greenroom_zendesk.rule_conditions import compiled

RECIPIENTS = ("requester_id", "requester_and_ccs", "assignee_id", "current_user")

Fired = list[tuple[Record, Update]]
"""Each trigger that fired, with the write as it stood then."""


def run(tx: Transaction, update: Update) -> tuple[Update, Fired]:
    """Triggers run in order of position. After one fires the rest start over, and none fires twice."""
    waiting = sorted((t for t in tx.scan(TRIGGERS) if t["active"]), key=lambda trigger: trigger["position"])
    fired = []
    while trigger := next((t for t in waiting if _holds(t["conditions"], update)), None):
        waiting.remove(trigger)
        update = replace(update, ticket=rule_actions.apply(tx, update.ticket, trigger["actions"], update.actor))
        fired.append((trigger, update))
    return update, fired


def _holds(conditions: Record, update: Update) -> bool:
    one = not conditions["any"] or any(compiled(condition)(update) for condition in conditions["any"])
    return one and all(compiled(condition)(update) for condition in conditions["all"])


def announce(tx: Transaction, fired: Fired) -> list[Record]:
    """Send the triggers' mail and webhooks, and return their events."""
    events = []
    for trigger, update in fired:
        for action in trigger["actions"]:
            if action["field"] == "notification_user":
                who, subject, body = action["value"]
                notice = notifications.Trigger(trigger["id"], trigger["title"], subject, body)
                events += notifications.send(tx, notice, update, _recipients(who, update))
            elif action["field"] == "notification_webhook":
                events += _call(tx, trigger, update, *action["value"])
    return events


def _recipients(who: str, update: Update) -> list[int | None]:
    if who == "requester_and_ccs":
        return [update.ticket["requester_id"], *update.ticket["email_cc_ids"]]
    return [update.actor["id"] if who == "current_user" else update.ticket[who] if who in RECIPIENTS else int(who)]


def _call(tx: Transaction, trigger: Record, update: Update, webhook_id: str, template: str) -> list[Record]:
    if (tx.get(WEBHOOKS, webhook_id) or {}).get("status") != "active":
        return []
    body = fill(tx, template, update, lambda value: json.dumps(value, ensure_ascii=False)[1:-1])
    webhooks.send_triggered(tx, webhook_id, body, update.ticket)
    via = notifications.via_trigger(trigger["id"], trigger["title"])
    return [{"id": new_id(tx), "type": "WebhookEvent", "via": via, "resource": webhook_id, "body": template}]
