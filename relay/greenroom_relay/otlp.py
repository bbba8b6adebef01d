"""`POST /v1/traces`: OTLP spans that are marked with a business key, as checkpoints."""

from typing import Any

from greenroom_core.jsonbody import decode_json
from greenroom_core.wire import Request, Response
from greenroom_relay.checkpoints import Malformed, record_checkpoints, refuse
from greenroom_relay.tenant import Tenant

PROTOBUF = "application/x-protobuf"
KEYS = ("business_key", "greenroom.key")
_OWN = (*KEYS, "greenroom.checkpoint", "greenroom.refs", "greenroom.claims")
_ERROR = (2, "STATUS_CODE_ERROR")


async def take_spans(tenant: Tenant, request: Request, body: bytes | None) -> Response | None:
    """Unmarked spans are dropped. The marked ones are recorded in the order in which they ended, all or none."""
    try:
        checkpoints = _read(body, is_protobuf=_is_protobuf(request))
    except Malformed as error:
        return refuse(tenant, error, claimed=body is None or b"greenroom.claims" in body)
    answer = await record_checkpoints(tenant, checkpoints)
    if answer is None or answer.status != 201:
        return answer
    return _taken(request)


async def drop_signal(tenant: Tenant, request: Request, body: bytes | None) -> Response | None:
    """An SDK that is given one endpoint sends its metrics and logs there too. They must not count as vendor calls."""
    return _taken(request)


def _is_protobuf(request: Request) -> bool:
    return not request.headers.get("content-type", "").lower().startswith("application/json")


def _taken(request: Request) -> Response:
    return Response(200, b"", {"Content-Type": PROTOBUF}) if _is_protobuf(request) else Response(200, {})


def _read(body: bytes | None, *, is_protobuf: bool) -> list[dict[str, Any]]:
    if body is None:
        raise Malformed("", "The body is too large. Send smaller batches of spans.", 413)
    try:
        sent = _from_protobuf(body) if is_protobuf else decode_json(body)
        spans = [
            (span, _attributes(group.get("resource") or {}))
            for group in sent.get("resourceSpans") or ()
            for scope in group.get("scopeSpans") or ()
            for span in scope.get("spans") or ()
        ]
        spans.sort(key=lambda pair: int(pair[0].get("endTimeUnixNano", 0)))
        return [checkpoint for span, resource in spans if (checkpoint := _checkpoint(span, resource))]
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise Malformed("", f"The body is not an OTLP trace export request: {error}") from error


def _from_protobuf(body: bytes) -> dict[str, Any]:
    """In the shape of OTLP's JSON encoding."""
    from google.protobuf.json_format import MessageToDict
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    try:
        request = ExportTraceServiceRequest.FromString(body)
    except DecodeError as error:
        raise ValueError(error) from error
    sent: dict[str, Any] = MessageToDict(request)
    for group, group_sent in zip(request.resource_spans, sent.get("resourceSpans", ()), strict=True):
        for scope, scope_sent in zip(group.scope_spans, group_sent.get("scopeSpans", ()), strict=True):
            for span, span_sent in zip(scope.spans, scope_sent.get("spans", ()), strict=True):
                span_sent.update(traceId=span.trace_id.hex(), spanId=span.span_id.hex())  # hex there, not base64
    return sent


def _checkpoint(span: dict[str, Any], resource: dict[str, Any]) -> dict[str, Any] | None:
    """A span that ended in an error did not reach its point."""
    attributes = _attributes(span)
    key = next((attributes[name] for name in KEYS if attributes.get(name) not in (None, "")), None)
    if key is None or (span.get("status") or {}).get("code") in _ERROR:
        return None
    refs, claims = attributes.get("greenroom.refs"), attributes.get("greenroom.claims")
    return {
        "key": key,
        "name": attributes.get("greenroom.checkpoint") or str(span.get("name") or "unnamed")[:255],
        "id": f"{span['traceId']}-{span['spanId']}".lower(),
        "state": {name: value for name, value in attributes.items() if name not in _OWN},
        "refs": [refs] if isinstance(refs, str | int) else refs,
        "workflow_version": str(resource.get("service.version") or "")[:255] or None,
        "claims": decode_json(claims) if isinstance(claims, str) else claims,
    }


def _attributes(holder: dict[str, Any], field: str = "attributes") -> dict[str, Any]:
    return {str(pair["key"]): _value(pair.get("value") or {}) for pair in holder.get(field) or ()}


def _value(value: dict[str, Any]) -> Any:
    if "intValue" in value:
        number = int(value["intValue"])
        return number if number.bit_length() < 64 else str(number)
    if "arrayValue" in value:
        return [_value(item) for item in value["arrayValue"].get("values") or ()]
    if "kvlistValue" in value:
        return _attributes(value["kvlistValue"], "values")
    return next(iter(value.values()), None)
