"""Tools for a world that stays open, and an app that the agent runs."""

import asyncio
from typing import Any

import orjson
from pydantic import Field

from greenroom.errors import InputError
from greenroom.judge import judge
from greenroom.judge.patterns import MISSING, lookup
from greenroom.mcp import answers
from greenroom.mcp.table import Call, Json, Tools
from greenroom.play.file.seed_reading import built_in_seeds
from greenroom.report.records import outline
from greenroom.report.text import clip
from greenroom.service import reading
from greenroom.service.interim import with_names
from greenroom.service.script import count_played
from greenroom.service.setup import Opening, read_setup
from greenroom_core.effects import EFFECTS, FAMILIES
from greenroom_core.errors import did_you_mean
from greenroom_core.values import Model

tools = Tools()

_LONGEST_SAVED = 2000
_STEPS = """Steps, by example:
{"http": {"post": "/refunds", "json": {"key": "${key}"}, "expect": 202, "save": "asked"}} calls the app
{"ticket": {"from": "ana@example.com", "subject": "Hi", "body": "Please cancel", "save": "ticket"}}; also reply, email
{"click": {"user": "maria", "button": "Approve", "decision": "approve", "amount": 1200}}; also say, command, submit
{"call": {"service": "stripe", "post": "/v1/refunds", "form": {"charge": "ch_1"}}} is a person at the vendor's dashboard
{"wait": {"checkpoint": "done"}}, {"wait": {"effect": "refund.issued"}}, {"wait": {"quiet": "1s"}}
{"fault": {"when": "stripe POST /v1/refunds", "do": "lose_reply"}} arms a fault that must then fire; \
also rate_limit, server_error, timeout_after, or {"when": "webhook stripe *", "do": "duplicate"}
{"advance": "30d"}, {"mark": "name"}, {"together": [steps]}
${key}, and saved values such as ${ticket.id}, are filled in. Money is in minor units."""
_CHECKS = f"""Checks, by example. Each may have a "name", and "after" a mark:
{{"effect": "refund.issued", "where": {{"charge": "ch_1"}}, "exactly": 1}}; also at_most, at_least, "sum": "amount"
{{"never": "money.out"}}
{{"record": "stripe/subscription/sub_1", "has": {{"status": "canceled"}}}}, or "unchanged": true
{{"gate": ["money.out"], "approvers": ["maria"]}}: nothing listed happens without that person's approval
{{"order": [effects]}}, {{"only": [effects]}}, {{"checkpoint": "done"}}
Effects: {", ".join([*EFFECTS, *FAMILIES])}."""


class NewWorld(Opening):
    seed: str | Json | None = Field(
        None,
        description=f"{', '.join(built_in_seeds())}; over stdio, a file; or records by service, such as "
        '{"stripe": {"customers": [{"id": "cus_1"}], "charges": [{"id": "ch_1", "customer": "cus_1", "amount": 4800, '
        '"currency": "usd"}]}, "slack": {"users": [{"name": "maria"}], "channels": [{"name": "approvals"}]}}',
    )


class InWorld(Model):
    world: str = Field(description="The id that open_world gave.")


class Steps(InWorld):
    steps: list[str | Json]


class Checks(InWorld):
    checks: list[Json]
    mark: str | None = Field(None, description="A name for this point, such as 'before approval'.")


class Records(InWorld):
    name: str | None = Field(None, description="A kind, such as stripe/refund; or one record's id or full name.")
    fields: list[str] = Field([], description="Only these, as dotted paths, such as status or metadata.case.")
    limit: int = Field(20, ge=1, le=200, description="Of a kind, the newest so many.")


class Ending(InWorld):
    checks: list[Json] = Field([], description="Judged over the whole run. As for check_world.")


@tools.add()
async def open_world(call: Call, asked: NewWorld) -> Json:
    """Open an isolated world of Stripe, Zendesk, Square and Slack twins and a mailbox, and get its wiring.
    You start the app yourself, with that environment. Choose its port now: `http` steps need `app_url`, and clicks
    need `webhooks`, such as {"slack": "/slack/events"}."""
    seed = await asyncio.to_thread(call.seed, asked.seed or {})
    served = await call.service.add(await asyncio.to_thread(read_setup, asked, seed, call.service.reach), seed)
    return await get_wiring(call, InWorld(world=served.id))


@tools.add(reads_only=True)
async def get_wiring(call: Call, asked: InWorld) -> Json:
    """Get an open world's environment variables again, to start or restart the app."""
    served = await call.world(asked.world)
    where = f", listening at {served.setup.app_url}" if served.setup.app_url else ""
    then = f"Start the app with all of `env`{where}. Its SDKs must use the *_BASE_URL values. Then play_steps."
    return {"world": served.id, "env": served.env, "next": then}


@tools.add(more=_STEPS)
async def play_steps(call: Call, asked: Steps) -> Json:
    """Play what people, vendors and the clock do, in order, until a step fails. A list with a mistake plays nothing.
    A step that fails counts in the verdict. To rehearse a crash, restart the app yourself between two calls."""
    served = await call.world(asked.world)
    async with served.turn() as player:
        entries = await player.play(asked.steps)
    done, played = [entry.data for entry in entries], count_played(entries)
    answer: Json = {"ok": played == len(asked.steps), "played": played}
    if saved := {step["save"]: _brief(step["saved"]) for step in done if "save" in step}:
        answer["saved"] = saved
    if answer["ok"]:
        return answer | {"next": "check_world verifies the state now. Or play more steps."}
    failed = next((step for step in done if step["outcome"] in ("stalled", "unknown")), {})
    answer["failed"] = {name: failed.get(name) for name in ("do", "outcome")}
    answer["failed"]["reason"] = served.script.halted or failed.get("reason")
    return answer | {"next": "This world can no longer hold. query_trace shows why. Mend that, and open another."}


@tools.add(more=_CHECKS)
async def check_world(call: Call, asked: Checks) -> Json:
    """Verify the state so far from the twins' records, once the app is quiet. The world stays open.
    Each check is kept, as of this point, for the receipt: one that is violated stays so. To look without judging, use
    read_records."""
    served = await call.world(asked.world)
    async with served.turn() as player:
        checked = await player.check(asked.checks, asked.mark)
    verdict = checked.judgement.verdict
    if verdict == "held":
        return {"verdict": verdict, "next": "Play more steps, or finish_world for the receipt."}
    return {"verdict": verdict, **answers.explained(checked.entries, checked.judgement), "next": answers.NEXT[verdict]}


@tools.add(reads_only=True)
async def read_records(call: Call, asked: Records) -> Json:
    """Read what an open world's twins hold just now, in the vendors' own shapes.
    Without `name`: how many of each kind. With a kind: its records in outline. With an id: that record, whole."""
    served = await call.world(asked.world)
    known, kinds = reading.records(served), dict[str, list[str]]()
    await served.tenant.stored()
    for name in known:
        kinds.setdefault("/".join(name.split("/")[:2]), []).append(name)
    if asked.name is None:
        counts = {kind: len(names) for kind, names in sorted(kinds.items())}
        return {"kinds": counts, "next": "Give a kind as `name` to list its records."}
    if asked.name.count("/") != 1:
        name = reading.record_name(asked.name, known)
        whole = _picked(known[name], asked.fields) or known[name]
        return {"records": {name: whole}, "next": "check_world puts what you expect of it in the receipt."}
    if asked.name not in kinds:
        hint = did_you_mean(asked.name[:200], kinds)
        raise InputError(f"This world has no {asked.name[:200]!r} just now.{hint} It has: {', '.join(sorted(kinds))}.")
    names = kinds[asked.name]
    shown = {name: _picked(known[name], asked.fields) or outline(known[name]) for name in names[-asked.limit :]}
    return {"total": len(names), "records": shown, "next": "Give one as `name` to read it whole."}


@tools.add()
async def finish_world(call: Call, asked: Ending) -> Json:
    """Watch the app to the end, close the world, and write its receipt, with every check of check_world and these.
    Keep the app running until this returns. A world with no check at all is inconclusive."""
    id = call.service.id_of(asked.world)
    if not (id.isascii() and id.isprintable()) or await call.service.store.run(id) is None:
        await call.world(id)
    receipt = await call.service.finish(id, with_names(asked.checks) if asked.checks else [])
    answer = answers.receipt_summary(receipt, call.service.home)
    if answer.pop("not_held", None):
        entries = await call.service.store.trace(id)
        answer |= answers.explained(entries, await asyncio.to_thread(judge, entries))
    return answer | {"next": answers.NEXT[receipt["verdict"]]}


def _picked(record: Json, fields: list[str]) -> Json:
    found = {field: lookup(record, field) for field in fields}
    return {field: "(no such field)" if value is MISSING else value for field, value in found.items()}


def _brief(saved: Any) -> Any:
    """An HTTP answer's headers, and its text where that is JSON too, are left for ${...} to use."""
    if isinstance(saved, dict) and {"status", "json"} <= saved.keys():
        body = "json" if saved["json"] is not None or "text" not in saved else "text"
        saved = {"status": saved["status"], body: saved[body]}
    text = orjson.dumps(saved).decode()
    return saved if len(text) <= _LONGEST_SAVED else clip(text, _LONGEST_SAVED)
