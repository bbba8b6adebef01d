import pytest
import requests
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode

from tests.play import stagehand


def bearer(world):
    return {"Authorization": f"Bearer {world.env['GREENROOM_RELAY_TOKEN']}"}


def post(world, **body):
    return requests.post(f"{world.origin}/v1/traces", headers=bearer(world), **body)


def as_json(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def span(name, id="01", **values):
    attributes = [{"key": key, "value": value} for key, value in values.items()]
    return {"name": name, "traceId": "ab" * 16, "spanId": id * 8, "attributes": attributes}


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_marked_spans_from_the_sdk_become_checkpoints_in_the_order_they_ended(serve, compression):
    world = serve()
    exporter = OTLPSpanExporter(f"{world.origin}/v1/traces", headers=bearer(world), compression=compression)
    provider = TracerProvider(resource=Resource({"service.version": "1.4.0"}))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    outer, inner = provider.get_tracer("outer"), provider.get_tracer("inner")
    outer.start_span("unmarked").end()
    with outer.start_as_current_span("done", attributes={"greenroom.key": 7, "greenroom.refs": ["sub_1"]}):
        inner.start_span("parked", attributes={"business_key": "k1", "amount": 1200, "large": True}).end()
        with inner.start_as_current_span("paid", attributes={"business_key": "k1"}) as failed:
            failed.set_status(StatusCode.ERROR)
    provider.shutdown()
    fields = ("key", "name", "state", "refs", "workflow_version")
    assert [tuple(entry.data[name] for name in fields) for entry in world.entries("checkpoint")] == [
        ("k1", "parked", {"amount": 1200, "large": True}, [], "1.4.0"),
        ("7", "done", {}, ["sub_1"], "1.4.0"),
    ]


def test_json_is_taken_too_and_a_resent_span_counts_once(serve):
    world = serve()
    sent = span("POST /x", business_key={"stringValue": "k1"}, **{"greenroom.checkpoint": {"stringValue": "parked"}})
    assert [post(world, json=as_json(sent)).json() for _ in range(2)] == [{}, {}]
    assert [entry.data["name"] for entry in world.entries("checkpoint")] == ["parked"]


@pytest.mark.parametrize(
    "body",
    [
        {"data": b"\xff\xff not protobuf"},
        {"json": []},
        {"json": {"resourceSpans": [3]}},
        {"json": as_json({"attributes": [{"key": "business_key", "value": {"intValue": "x"}}]})},
        {
            "json": as_json(
                span("ok", business_key={"stringValue": "k"}), span("", "02", business_key={"boolValue": True})
            )
        },
    ],
    ids=range(5),
)
def test_a_malformed_request_is_refused_whole(serve, body):
    world = serve()
    assert (post(world, **body).status_code, world.entries("checkpoint")) == (400, [])


def test_what_otlp_allows_does_not_lose_a_batch(serve):
    world = serve()
    sent = as_json(span("", business_key={"stringValue": "k1"}))
    sent["resourceSpans"][0]["resource"] = {"attributes": [{"key": "service.version", "value": {"doubleValue": 1.4}}]}
    headers = bearer(world) | {"Content-Type": "Application/JSON"}
    assert requests.post(f"{world.origin}/v1/traces", headers=headers, json=sent).status_code == 200
    assert [(e.data["name"], e.data["workflow_version"]) for e in world.entries("checkpoint")] == [("unnamed", "1.4")]


@pytest.mark.parametrize("signal", ["metrics", "logs"])
def test_other_signals_are_dropped_and_are_no_calls_to_a_vendor(serve, signal):
    world = serve()
    assert requests.post(f"{world.origin}/v1/{signal}", headers=bearer(world), data=b"").status_code == 200
    assert world.entries("call") == []


def test_it_needs_the_relay_token(serve):
    assert requests.post(f"{serve().origin}/v1/traces", json=as_json()).status_code == 401


async def test_an_instrumented_app_is_rehearsed_by_settings_alone(tmp_path):
    source = """
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
        provider = TracerProvider()
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        claims = json.dumps([{"effect": "refund.issued"}])
        with provider.get_tracer("app").start_as_current_span("paid") as span:
            span.set_attributes({"business_key": "k1", "greenroom.claims": claims})
            cancel()
    """
    env = {
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "${GREENROOM_RELAY_URL}/v1/traces",
        "OTEL_EXPORTER_OTLP_TRACES_HEADERS": "Authorization=Bearer%20${GREENROOM_RELAY_TOKEN}",
    }
    app, steps = {"command": '"$GREENROOM_PYTHON" app.py', "env": env}, [{"wait": {"checkpoint": "paid"}}]
    run = await stagehand.rehearse(tmp_path, source, app=app, steps=steps, checks=[stagehand.NO_REFUND])
    assert run.violated == {"Claims match the records": "harm"}, run
