"""What a recorded call of Zendesk's shows, whatever JSON it holds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from greenroom_core.clock import from_iso
from greenroom_core.fidelity import CURSOR, Recorded
from greenroom_core.jsontree import objects
from greenroom_zendesk.attachments import KEPT_SECONDS

_TICKET_ID = re.compile(r"(^|\.)(ticket_id|via_followup_source_id|followup_ids|(ticket|request)s?\.id)$")
_TICKET_PATHS = ("path.tickets", "path.deleted_tickets", "path.requests")
_ID = re.compile(r"(^|[._])(ids?|recipients|created_by|updated_by)$|^path\.|events\.(previous_)?value$")
_TOKEN = re.compile(r"(^|\.)(token|uploads)$")
_NAMED_ID = re.compile(r"V3-[0-9a-f]{32}|[0-9a-f]{32}|01[0-9A-Z]{24}")
_SMALLEST_ID = 1000


def id_kind(field: str, value: str | int) -> str | None:
    """Tickets count from 1 and every other id is far larger, so the two never collide and one kind serves both."""
    text = str(value)
    if field.endswith(("cursor", "page.after", "page.before")):
        return CURSOR
    if _TOKEN.search(field) and ".authentication." not in field:  # a webhook's token is the caller's own text
        return "token" if text.isalnum() else None
    if not _ID.search(field) or field.endswith(("external_id", "external_ids", "locale_id", "revision_id")):
        return None
    if _NAMED_ID.fullmatch(text):
        return "id"
    small = _TICKET_ID.search(field) or field in (*_TICKET_PATHS, "ids", "job_status.results.id")
    return "id" if re.fullmatch("[0-9]{1,19}", text) and (small or int(text) >= _SMALLEST_ID) else None


def records(body: Any) -> list[Any]:
    """What an answer holds under its keys: the one record, or those of a list or of a job's results."""
    found: list[Any] = []
    for key, value in body.items() if isinstance(body, dict) else ():
        if key == "job_status" and isinstance(value, dict):
            found += records({"results": value.get("results")})
        elif key not in ("meta", "links", "count") and isinstance(value, dict | list):
            found += value if isinstance(value, list) else [value]
    return found


def times(body: Any, *names: str) -> list[float]:
    found = []
    for each in objects(body):
        for name in names:
            with suppress(ValueError, OverflowError):
                text = re.sub(r"^Completed at (\S+) (\S+) \+0000$", r"\1T\2Z", str(each.get(name)))
                found.append(from_iso(text))
    return found


def moment(call: Recorded) -> float | None:
    """The latest time that the answer shows."""
    shown = times(call.answer.body, "created_at", "updated_at", "message")
    return max([*shown, *(expiry - KEPT_SECONDS for expiry in times(call.answer.body, "expires_at"))], default=None)


def births(calls: Sequence[Recorded]) -> dict[str, str | None]:
    """The id of each record that the answers show, with its `created_at`. A comment is an event of an audit."""
    found: dict[str, str | None] = {}
    for call in calls:
        for record in (each for each in records(call.answer.body) if isinstance(each, dict)):
            for each in [record, *records({name: record.get(name) for name in ("events", "attachments")})]:
                if isinstance(each, dict) and (id := each.get("id") or each.get("token")) and not found.get(str(id)):
                    found[str(id)] = str(each["created_at"]) if each.get("created_at") else None
    return found


def made(calls: Sequence[Recorded]) -> dict[str, str | None]:
    """The births of what these calls created: by a POST, by a job that one began, or as a ticket's update."""
    posts = [call for call in calls if call.ask.method == "POST"]
    jobs = {str(each.get("id")) for call in posts for each in objects(call.answer.body) if "progress" in each}
    polls = [call for call in calls if is_poll(call) and not jobs.isdisjoint(named(call))]
    updates = [call for call in calls if call.ask.method == "PUT"]
    older = {id for call in updates for id in named(call)}
    return {id: at for id, at in births(updates).items() if id not in older} | births(polls + posts)


def named(call: Recorded) -> list[str]:
    """What may be ids in a request's path, its `ids` and its body."""
    ask = call.ask
    sent = [(key, value) for each in objects(ask.json) for key, value in each.items() if type(value) in (str, int)]
    in_body = [str(value) for key, value in sent if id_kind(key, value)]
    return [*ask.path.removesuffix(".json").split("/"), *dict(ask.query).get("ids", "").split(","), *in_body]


def is_poll(call: Recorded) -> bool:
    return "/job_statuses/" in call.ask.path


def cuts(call: Recorded) -> dict[str, int]:
    """The true length of each list that the recording cut short, by its dotted path."""
    cut = call.raw.get("cut")
    return {name: n for name, n in cut.items() if type(n) is int and n <= 10_000} if isinstance(cut, dict) else {}
