"""Every write to a ticket, and what follows from it: the comment, the audit, mail, webhooks and the closing timer."""

from dataclasses import replace
from typing import NamedTuple

from greenroom_core.clock import to_iso
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk import account, attachments, audits, comments, notifications, ticket_rules, triggering, webhooks
from greenroom_zendesk.comments import MOST_COMMENTS, Draft
from greenroom_zendesk.kinds import AUDITS, COMMENTS, DELETED, GROUPS, ORGANIZATIONS, TICKETS, USERS
from greenroom_zendesk.placeholders import Update
from greenroom_zendesk.ticket_params import CommentParams, TicketCreate, TicketParams, TicketUpdate
from greenroom_zendesk.wire.errors import coded, invalid, referred, require

CLOSE_AFTER_SECONDS = 4 * 86400

VIA_API: Record = {"channel": "api", "source": {"from": {}, "to": {}, "rel": None}}
_CLOSING_RULE = {"id": account.FIRST_RULE_ID + 50, "title": "Close ticket 4 days after status is set to solved"}
_VIA_AUTOMATION = {"channel": "rule", "source": {"from": _CLOSING_RULE, "to": {}, "rel": "automation"}}

_SYSTEM: Record = {"id": account.SYSTEM_USER_ID, "name": "System", "email": None, "role": "system"}

_UNSET = ("external_id", "type", "subject", "raw_subject", "priority", "recipient", "due_at", "satisfaction_rating")
_UNSET_IDS = ("assignee_id", "group_id", "organization_id", "forum_topic_id", "problem_id")
_EMPTY = ("collaborator_ids", "follower_ids", "email_cc_ids", "sharing_agreement_ids", "followup_ids")
BLANK: Record = {
    **dict.fromkeys((*_UNSET, *_UNSET_IDS)),
    **{name: [] for name in (*_EMPTY, "tags", "custom_fields")},
    "status": "new",
    "is_public": False,
    "comment_count": 0,
    "has_incidents": False,
    "ticket_form_id": account.FORM_ID,
    "brand_id": account.BRAND_ID,
    "allow_channelback": False,
    "allow_attachments": True,
    "from_messaging_channel": False,
}


class Written(NamedTuple):
    ticket: Record
    audit: Record


def create_ticket(
    tx: Transaction,
    params: TicketCreate,
    actor: Record,
    *,
    via: Record = VIA_API,
    id: int | None = None,
    quiet: bool = False,
) -> Written:
    requester = ticket_rules.person(tx, "requester", params.requester_id, params.requester) or actor
    submitter = ticket_rules.person(tx, "submitter", params.submitter_id, params.submitter) or actor
    comment = draft(tx, params.comment or CommentParams(body=params.description), submitter, public=True)
    if comment is None:
        raise invalid("base", "Description: cannot be blank", "BlankValue", field=("comment",))
    id = account.new_ticket_id(tx, id)
    if params.via_followup_source_id is not None:
        via = _follow_up(tx, params.via_followup_source_id, id, via)
    blank = {"id": id, "encoded_id": notifications.encoded_id(id), **BLANK, "via": via, "created_at": to_iso(tx.now)}
    blank |= {"description": comment.text, "requester_id": requester["id"], "submitter_id": submitter["id"]}
    blank["organization_id"] = ticket_rules.organization_id(tx, requester, params.organization_id)
    blank["group_id"] = _organizations_group(tx, blank["organization_id"])
    ticket = tx.create(TICKETS, ticket_rules.revised(tx, blank, params, comment, actor))
    return write(tx, None, ticket, comment, actor, via, params.metadata, quiet=quiet)


def update_ticket(
    tx: Transaction, before: Record, params: TicketUpdate, actor: Record, *, via: Record = VIA_API
) -> Written:
    if before["status"] == "closed":
        raise invalid("status", "closed prevents ticket update", field=("status",))
    if params.safe_update is not None and params.updated_stamp not in (None, before["updated_at"]):
        raise coded("UpdateConflict")
    comment = _later_comment(tx, before, params, actor)
    ticket = ticket_rules.revised(tx, before, params, comment, actor)
    if requester := _new_requester(tx, before, params):
        ticket["requester_id"] = requester["id"]
    asked = None if params.organization_id == before["organization_id"] else params.organization_id
    if asked or ticket["requester_id"] != before["requester_id"]:
        ticket["organization_id"] = ticket_rules.organization_id(tx, require(tx, USERS, ticket["requester_id"]), asked)
    return write(tx, before, ticket, comment, actor, via, params.metadata)


def close_ticket(tx: Transaction, id: int) -> None:
    """What the stock automation does to a ticket that stayed solved."""
    before = require(tx, TICKETS, id)
    write(tx, before, before | {"status": "closed"}, None, _SYSTEM, _VIA_AUTOMATION)


def release_tickets(tx: Transaction, index: str, id: int) -> None:
    """Take a deleted assignee, group or organization off the tickets that are not closed."""
    for ticket in tx.find(TICKETS, index, id):
        if ticket["status"] != "closed":
            write(tx, ticket, ticket | {f"{index}_id": None}, None, _SYSTEM, quiet=True)


def delete_ticket(tx: Transaction, ticket: Record, actor: Record) -> None:
    tx.delete(TICKETS, ticket["id"])
    tx.cancel_timer(f"close:{ticket['id']}")
    deleted = {"id": ticket["id"], "ticket": ticket, "actor": {"id": actor["id"], "name": actor["name"]}}
    tx.put(DELETED, deleted | {"created_at": to_iso(tx.now)})
    webhooks.send_event(tx, "soft_deleted", ticket, {}, actor["id"])


def restore_ticket(tx: Transaction, id: str, actor: Record) -> None:
    ticket = require(tx, DELETED, id)["ticket"] | {"updated_at": to_iso(tx.now), "generated_timestamp": int(tx.now)}
    tx.delete(DELETED, id)
    _time_closing(tx, None, tx.put(TICKETS, ticket))
    webhooks.send_event(tx, "undeleted", ticket, {}, actor["id"])


def _organizations_group(tx: Transaction, id: int | None) -> int | None:
    organization = tx.get(ORGANIZATIONS, id) if id else None
    group = organization and tx.get(GROUPS, organization["group_id"])
    return group["id"] if group and not group["deleted"] else None


def _new_requester(tx: Transaction, before: Record, params: TicketParams) -> Record | None:
    if params.requester_id == before["requester_id"]:
        return None
    return ticket_rules.person(tx, "requester", params.requester_id, params.requester)


def draft(tx: Transaction, params: CommentParams, author: Record, *, public: bool) -> Draft | None:
    if params.author_id is not None:
        author = referred(tx, USERS, params.author_id, "author", ("comment", "author_id"))
    comment = comments.draft(params, author, public=public)
    return comment and replace(comment, files=tuple(attachments.claim(tx, params.uploads or ())))


def _later_comment(tx: Transaction, ticket: Record, params: TicketParams, actor: Record) -> Draft | None:
    if params.comment is None:
        return None
    if ticket["comment_count"] >= MOST_COMMENTS:
        raise invalid("base", f"Comments: a ticket takes at most {MOST_COMMENTS}", field=("comment",))
    # A comment that does not say is as public as the ticket's first one was.
    public = params.comment.public is None and tx.find(COMMENTS, "ticket", ticket["id"])[0]["public"]
    return draft(tx, params.comment, actor, public=public)


def _follow_up(tx: Transaction, source_id: int, id: int, via: Record) -> Record:
    field = ("via_followup_source_id",)
    source = referred(tx, TICKETS, source_id, "source", field)
    if source["status"] != "closed":
        raise invalid("base", f"Follow-up: ticket {source_id} is not closed", field=field)
    tx.replace(TICKETS, source, followup_ids=[*source["followup_ids"], id])
    origin = {"from": {"ticket_id": source_id, "subject": source["subject"]}, "rel": "follow_up"}
    return via | {"source": via["source"] | origin}


def write(
    tx: Transaction,
    before: Record | None,
    ticket: Record,
    comment: Draft | None,
    actor: Record,
    via: Record = VIA_API,
    custom: Record | None = None,
    *,
    quiet: bool = False,
) -> Written:
    """Store `ticket` with all that follows. A write that makes no event leaves no trace, not even in `updated_at`.

    A `quiet` one runs no trigger, and so sends no mail.
    """
    now = to_iso(tx.now)
    context = {"ticket_id": ticket["id"], "created_at": now, "via": via}
    context["metadata"] = {"system": {}, "custom": custom or {}}
    copied = audits.copy_changes(before, ticket)
    if before is not None and comment is None and not copied and not audits.field_changes(before, ticket):
        return Written(before, {"id": None, **context, "author_id": actor["id"], "events": []})

    audit_id = account.new_id(tx)
    ticket = ticket | {"updated_at": now, "generated_timestamp": int(tx.now)}
    if comment is not None:
        # The count makes each comment a change to the ticket's record, even within one second.
        ticket |= {"comment_count": ticket["comment_count"] + 1, "is_public": ticket["is_public"] or comment.public}
    update = Update(before, ticket, comment, actor)
    update, fired = (update, []) if quiet or tx.seeding else triggering.run(tx, update)
    ticket = tx.put(TICKETS, update.ticket)
    changes = audits.field_changes(before, ticket) + copied
    events = [audits.comment_event(tx, audit_id, comment)] if comment else []
    stored = tx.create(COMMENTS, events[0] | context) if comment else None
    events += [{"id": account.new_id(tx)} | change for change in changes]
    if not quiet:
        events += notifications.notify(tx, update) + triggering.announce(tx, fired)
    audit = tx.create(AUDITS, {"id": audit_id, **context, "author_id": actor["id"], "events": events})
    webhooks.announce(tx, before, ticket, stored, actor["id"])
    _time_closing(tx, before, ticket)
    return Written(ticket, audit)


def _time_closing(tx: Transaction, before: Record | None, ticket: Record) -> None:
    if ticket["status"] != "solved":
        tx.cancel_timer(f"close:{ticket['id']}")
    elif before is None or before["status"] != "solved":
        tx.set_timer(f"close:{ticket['id']}", tx.now + CLOSE_AFTER_SECONDS, "close_ticket", ticket["id"])
