"""A world's pages: its money, tickets, mail and Slack. In one that this service holds, a person can act."""

import re
import time
from collections.abc import Callable
from typing import Any, get_args

from aiohttp import web

from greenroom.errors import InputError
from greenroom.pages.beats import fact_of
from greenroom.pages.world.buttons import fingerprint
from greenroom.pages.world.mail import inert_html
from greenroom.pages.world.money import TYPES, money_counts, money_rows
from greenroom.pages.world.slack import Workspace
from greenroom.pages.world.state import State
from greenroom.pages.world.tickets import Desk
from greenroom.service.errors import Refused
from greenroom.service.web import acts
from greenroom.service.web.visit import Table, Visit, redirect
from greenroom.store import Query, Run, StoreError
from greenroom_core.records import Record
from greenroom_relay.faults.spec import Do
from greenroom_relay.tenant import Closed

pages = Table()

ROWS = 100
_FAULTS = [do for do in get_args(Do) if not do.startswith("kill")]
_MAIL_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
_DONE = {
    "click": "Clicked",
    "submit": "Submitted",
    "say": "Sent",
    "ticket": "The ticket is open",
    "reply": "The reply is sent",
    "advance": "The clock is advanced",
    "fault": "The fault is armed",
}
Context = dict[str, Any]


@pages.add("GET /runs/{run}/world/{tab}")
async def world_page(visit: Visit) -> web.Response:
    run = await visit.run()
    return await _page(visit, run, notice=await _notice(visit, run))


@pages.add("POST /runs/{run}/world/{tab}")
async def act(visit: Visit) -> web.Response:
    run, form, service = await visit.run(), await visit.form(), visit.site.service
    try:
        if service is None:
            raise Refused(409, "These pages only read. Start 'greenroom serve' to act in a world.")
        done = await acts.play(await service.held(run.id), await visit.site.states.of(run.id), form)
    except StoreError:
        raise
    except (Refused, InputError, Closed) as error:
        message = re.sub(r"steps\[0\][\w.]*: ", "", str(error)) or "This world takes no more work. Open another."
        status = error.status if isinstance(error, Refused) else 400
        return await _page(visit, run, notice=("violated", message), sent=form, status=status)
    return redirect(visit.again(done=done.seq, **({"show": None} if done.data["do"] == "ticket" else {})))


@pages.add("GET /runs/{run}/world/mail/{id}")
async def mail_html(visit: Visit) -> web.Response:
    message = (await visit.site.states.of((await visit.run()).id)).of("mailbox/message").get(visit.parts["id"])
    if message is None or message["html"] is None:
        raise Refused(404, "This mailbox has no such HTML mail.")
    headers = {"Content-Security-Policy": _MAIL_POLICY, "Referrer-Policy": "no-referrer"}
    return web.Response(text=inert_html(message["html"]), content_type="text/html", headers=headers)


async def _page(
    visit: Visit, run: Run, *, notice: tuple[str, str] | None, sent: acts.Form | None = None, status: int = 200
) -> web.Response:
    tab, store, service = visit.parts["tab"], visit.site.store, visit.site.service
    if tab not in _TABS:
        raise Refused(404, f"A world has these pages: {', '.join(_TABS)}.")
    length = await store.browse.length(run.id)
    last = await store.browse.before(run.id, length, limit=1)
    state, start = await visit.site.states.of(run.id), visit.number("from") or 0
    if run.open:
        now = (state.start if state.pinned else time.time()) + state.advanced
    else:
        now = last[0].entry.at if last else state.start
    return visit.page(
        f"world/{tab}.html",
        status=status,
        run=run,
        length=length,
        state=state,
        tab=tab,
        now=now,
        start=start,
        size=ROWS,
        acting=service is not None and run.id in service.worlds.open,
        notice=notice,
        sent={name: values[0] for name, values in (sent or {}).items()},
        recent=[fact_of(entry) for entry in state.recent],
        faults=_FAULTS,
        counts=money_counts(state),
        **_TABS[tab](visit, state, start),
    )


async def _notice(visit: Visit, run: Run) -> tuple[str, str] | None:
    """What came of the step that `done` names. The trace says so, and a link cannot put words on the page."""
    if (seq := visit.number("done")) is None:
        return None
    rows = await visit.site.store.browse.before(run.id, seq + 1, limit=1)
    done = rows[0].entry if rows else None
    if done is None or done.data.get("event") != "done" or done.data.get("do") not in _DONE:
        return None
    if done.data["outcome"] != "ok":
        return "violated", f"That was not done. {done.data['reason']}"
    query = Query(run=run.id, kind="delivery", after_seq=done.cause)
    for row in (await visit.site.store.entries(query, limit=50)).rows if done.data["do"] in ("click", "submit") else ():
        data = row.entry.data
        if row.entry.seq < seq and data["type"] in ("block_actions", "view_submission") and not data["ok"]:
            answer = f"answered {data['status']}" if data.get("status") else "did not answer"
            return "inconclusive", f"{_DONE[done.data['do']]}, but the app {answer}. Check that it runs, and its log."
    decided = await visit.site.store.browse.before(run.id, seq, kind="decision", limit=1)
    decision = next((row.entry.data["decision"] for row in decided if row.entry.cause == done.cause), None)
    recorded = {"approve": ", and recorded as an approval", "reject": ", and recorded as a rejection", None: ""}
    return "held", f"{_DONE[done.data['do']]}{recorded[decision]}."


def _money(visit: Visit, state: State, start: int) -> Context:
    type, changed = visit.asked("type"), bool(visit.asked("changed"))
    rows, total = money_rows(state, type=type, changed=changed, start=start, most=ROWS)
    return {"rows": rows, "total": total, "type": type, "changed": changed, "types": TYPES}


def _listed(visit: Visit, records: list[Record], start: int) -> Context:
    shown = records[start : start + ROWS]
    chosen = next((record for record in records if str(record["id"]) == visit.asked("show")), None)
    return {"items": shown, "total": len(records), "chosen": chosen or next(iter(shown), None)}


def _tickets(visit: Visit, state: State, start: int) -> Context:
    return {"desk": Desk(state)} | _listed(visit, Desk(state).tickets(), start)


def _mail(visit: Visit, state: State, start: int) -> Context:
    return _listed(visit, [*reversed(state.of("mailbox/message").values())], start)


def _slack(visit: Visit, state: State, start: int) -> Context:
    slack = Workspace(state, visit.asked("user"))
    channel = slack.channel(visit.asked("channel"))
    threads = slack.threads(channel.id) if channel else []
    shown = {"threads": threads[start : start + ROWS], "total": len(threads)}
    return {"slack": slack, "channel": channel, "fingerprint": fingerprint, **shown}


_TABS: dict[str, Callable[[Visit, State, int], Context]] = {
    "money": _money,
    "tickets": _tickets,
    "mail": _mail,
    "slack": _slack,
}
