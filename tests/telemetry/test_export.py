"""Runs as OpenTelemetry traces, and logs, through the real command line."""

import json
import queue
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.cli.support import GREENROOM, environment
from tests.play.stagehand import ONE_REFUND, write_rehearsal
from tests.service.harness import Service

THEIR_TRACE, THEIR_SPAN = "ab" * 16, "cd" * 8
APP = f"""
    def go(_):
        form = {{"Content-Type": "application/x-www-form-urlencoded"}}
        form["traceparent"] = "00-{THEIR_TRACE}-{THEIR_SPAN}-01"
        send("POST", "/v1/refunds", "STRIPE_API_KEY", "charge=ch_ana&amount=700&metadata[note]=private", form)
        checkpoint("done", state={{"step": request.headers["traceparent"], "start": env.get("TRACEPARENT")}})
    serve(go=go, hook=lambda _: first_time("hook") and checkpoint("told", state=request.headers["traceparent"]))
"""


@pytest.fixture
def receiver():
    """An OTLP/HTTP receiver: its address, and a queue of the requests that it got, with their headers."""
    received = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.put((self.path, self.headers, ExportTraceServiceRequest.FromString(body)))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def greenroom_run(folder, **env):
    write_rehearsal(
        folder, APP, {"steps": [{"http": {"post": "/go"}}], "checks": [ONE_REFUND]}, {"webhooks": {"stripe": "/hook"}}
    )
    command = [*GREENROOM, "run", "--json", "--out", "receipt"]
    done = subprocess.run(
        command, cwd=folder, env=environment(GREENROOM_HOME="home", **env), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    [run] = json.loads(done.stdout)["runs"]
    entries = map(json.loads, (folder / "receipt" / run["trace"]["file"]).read_text().splitlines())
    return run["id"], {e["data"]["name"]: e["data"]["state"] for e in entries if e["kind"] == "checkpoint"}, done.stderr


def attributes(holder):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in holder.attributes}


def traceparent(span):
    return f"00-{span.trace_id.hex()}-{span.span_id.hex()}-01"


def test_a_run_arrives_as_a_trace_that_is_joined_to_the_apps_both_ways(tmp_path, receiver):
    url, received = receiver
    run, states, _ = greenroom_run(tmp_path, OTEL_EXPORTER_OTLP_ENDPOINT=url, OTEL_EXPORTER_OTLP_HEADERS="team=billing")
    path, headers, request = received.get_nowait()
    [group] = request.resource_spans
    assert (path, headers["team"], attributes(group.resource)["service.name"]) == ("/v1/traces", "billing", "greenroom")
    spans = {span.name: span for span in reversed(group.scope_spans[0].spans)}
    root, refund = spans["rehearse it"], spans["stripe POST /v1/refunds"]
    assert {"greenroom.run": run, "greenroom.verdict": "held"}.items() <= attributes(root).items()
    assert (refund.trace_id.hex(), refund.parent_span_id.hex()) == (THEIR_TRACE, THEIR_SPAN)
    assert (refund.links[0].span_id, attributes(refund)["greenroom.key"]) == (root.span_id, "k1")
    assert (refund.events[0].name, attributes(refund.events[0])["greenroom.amount"]) == ("refund.issued", 700)
    assert states["done"] == {"step": traceparent(spans["step http"]), "start": traceparent(root)}
    assert states["told"] == traceparent(spans["stripe delivers refund.created"])
    assert b"private" not in request.SerializeToString()


@pytest.mark.parametrize("off", [{"OTEL_SDK_DISABLED": "true"}, {"OTEL_TRACES_EXPORTER": "none"}])
def test_the_standard_switches_turn_it_off(tmp_path, receiver, off):
    url, received = receiver
    _, states, _ = greenroom_run(tmp_path, OTEL_EXPORTER_OTLP_ENDPOINT=url, **off)
    assert (received.empty(), states["done"]) == (True, {"step": None, "start": None})


def test_a_dead_receiver_is_reported_and_changes_no_verdict(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        run, _, stderr = greenroom_run(tmp_path, OTEL_EXPORTER_OTLP_ENDPOINT=url, OTEL_EXPORTER_OTLP_TIMEOUT="1")
    assert (f"Run {run} was not exported" in stderr, "Traceback" in stderr) == (True, False)


def test_logs_carry_run_and_key(tmp_path):
    run, _, stderr = greenroom_run(tmp_path, GREENROOM_LOG_LEVEL="INFO")
    lines = [json.loads(line) for line in stderr.splitlines() if line.startswith("{")]
    assert {line["run"] for line in lines} == {run}
    keyed = [(line["event"], line["level"]) for line in lines if line["key"] == "k1"]
    assert keyed == [("started", "info"), ("checkpoint", "info"), ("checkpoint", "info"), ("judged", "info")]


def test_a_served_run_is_logged_and_is_exported_when_it_finishes(tmp_path, receiver, monkeypatch):
    url, received = receiver
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{url}/elsewhere")
    monkeypatch.setenv("OTEL_SERVICE_NAME", "rehearsals")
    service = Service(tmp_path)
    try:
        world = service.open(key="k1")
        world.checkpoint("parked", key="k1")
        world.finish({"name": "none", "never": "money.out"})
    finally:
        assert service.stop() == 0
    path, _, request = received.get_nowait()
    [group] = request.resource_spans
    assert (path, attributes(group.resource)["service.name"]) == ("/elsewhere", "rehearsals")
    assert "checkpoint parked" in [span.name for span in group.scope_spans[0].spans]
    lines = [json.loads(line) for line in service.log.splitlines()]
    assert [line["event"] for line in lines if (line["run"], line["key"]) == (world.id, "k1")] == [
        "opened",
        "checkpoint",
        "judged",
    ]
