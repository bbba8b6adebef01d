"""Steps that send a request: `http` to the app, and `call` to a vendor."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, urlencode

import aiohttp
import orjson
from multidict import CIMultiDict
from yarl import URL

from greenroom.play.file.steps import Call, Http, Sending
from greenroom.play.outcomes import Stalled, Unknown
from greenroom.play.steps.cue import Cue, Played
from greenroom.play.steps.polling import ask_until
from greenroom_core.jsonbody import decode_json
from greenroom_core.wire import Request
from greenroom_relay.exchange import Exchange

MAX_ANSWER = 8 * 1024 * 1024
_CONNECT_EVERY = 0.05


async def http(cue: Cue, step: Http) -> Played:
    if step.decision is not None or "settle" in step.model_fields_set:
        await cue.settle()
    if cue.stage.app.deaf:
        raise Unknown("The app is not running. Start it first.")
    cue.record_decision(step, (step.user or "",), None)
    if step.until is not None:
        last = await ask_until(cue, lambda: _request(cue, step, cue.stage.watch.wake), step.until)
        hold_to_expect(step, last, "The app", status=last["status"])
        return Played(last, {"status": last["status"]})
    answer = await _ask(cue, step)
    if answer is None and step.resend:
        answer = await cue.repeat_after_restart(lambda later: _ask(later, step))
    if answer is None:
        return Played(data={"reason": "A kill cut the request, so it has no answer."})
    return Played(answer, {"status": answer["status"]})


async def call(cue: Cue, step: Call) -> Played:
    tenant = cue.stage.tenant
    twin, site = tenant.apis[step.service], tenant.sites[step.service]
    method, target, headers, body = _encode(step)
    path, _, query = target.partition("?")
    headers.setdefault("Authorization", f"Bearer {twin.credentials(site)[0]}")
    request = Request(site, method, path, query, {name.lower(): value for name, value in headers.items()}, body)
    response = Exchange(tenant, request, "person", cue.seq).perform()
    sent = response.body if isinstance(response.body, bytes) else orjson.dumps(response.body)
    answer = {"status": response.status, "json": json_or_none(sent)}
    if step.expect is None and response.refused is not None and step.save is None:
        raise Unknown(f"{step.service} refused the call: {response.refused} If that is meant, say so with 'expect'.")
    hold_to_expect(step, answer, step.service)
    return Played(answer)


async def _ask(cue: Cue, step: Http) -> dict[str, Any] | None:
    """The app's answer, as expected, or None if a kill cut the request."""
    answer = await _request(cue, step, cue.stage.watch.stir)
    if answer is not None:
        hold_to_expect(step, answer, "The app", status=answer["status"])
    return answer


async def _request(cue: Cue, step: Http, note: Callable[[], None]) -> dict[str, Any] | None:
    """`note` tells the watch of the request, and of its end."""
    app = cue.stage.app
    kills = app.kills
    method, path = step.request_line
    note()
    sending = asyncio.create_task(_send(cue, step))
    sending.add_done_callback(lambda _: note())
    try:
        await cue.until(lambda: sending.done() or None, f"{method} {path} was not answered")
        return sending.result()
    except (aiohttp.ClientError, OSError) as error:
        if app.kills > kills:
            return None
        raise Stalled(f"{method} {path} got no answer: the app broke off the connection.") from error
    finally:
        sending.cancel()


async def _send(cue: Cue, step: Http) -> dict[str, Any]:
    app = cue.stage.app
    kills = app.kills
    method, target, headers, body = _encode(step)
    if "traceparent" not in headers:
        headers.update(cue.stage.tenant.host.trace_headers(str(cue.seq)))
    url = URL(app.url + target, encoded=True)
    await cue.stage.tenant.stored()  # the request may tell of a record or a decision
    while True:
        try:
            sent = cue.stage.client.request(method, url, data=body or None, headers=headers, allow_redirects=False)
            async with sent as response:
                return await _read(response)
        except aiohttp.ClientConnectorError:
            # Nothing was sent. An app that is ready by a checkpoint may not be listening quite yet.
            if app.kills > kills:
                raise
            await asyncio.sleep(_CONNECT_EVERY)
        except ValueError as error:
            raise Unknown(f"The request cannot be sent: {error}") from error


async def _read(response: aiohttp.ClientResponse) -> dict[str, Any]:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_ANSWER:
            raise Unknown(f"The app's answer is larger than the limit of {MAX_ANSWER:,} bytes.")
    return {
        "status": response.status,
        "headers": {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in response.raw_headers},
        "json": json_or_none(bytes(body)),
        "text": body.decode(errors="replace"),
    }


def hold_to_expect(step: Sending, answer: dict[str, Any], who: str, **data: object) -> None:
    expected = [step.expect] if isinstance(step.expect, int) else step.expect
    if expected is not None and answer["status"] not in expected:
        method, path = step.request_line
        wanted = " or ".join(map(str, expected))
        raise Stalled(f"{who} answered {answer['status']} to {method} {path}, not {wanted}.", saved=answer, **data)


def _encode(step: Sending) -> tuple[str, str, CIMultiDict[str], bytes]:
    """The method, the percent-encoded path and query, the headers and the body."""
    method, path = step.request_line
    headers, body = CIMultiDict(step.headers), b""
    if step.form is not None:
        body = urlencode([pair for name, value in step.form.items() for pair in _flatten(name, value)]).encode()
        headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
    elif "json_body" in step.model_fields_set:
        body = orjson.dumps(step.json_body)
        headers.setdefault("Content-Type", "application/json; charset=utf-8")
    return method, quote(path, safe="%/?&=:@!$'()*+,;[]"), headers, body


def _flatten(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Nested values in the bracket form, `items[0][price]`."""
    if isinstance(value, dict | list):
        for part, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flatten(f"{name}[{part}]", inner)
    else:
        yield name, "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def json_or_none(body: bytes) -> Any:
    try:
        return decode_json(body)
    except ValueError:
        return None
