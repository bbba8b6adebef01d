"""Sending judged runs to an OTLP receiver, on a thread that nothing else waits for."""

import logging
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Self

from greenroom.judge import Judgement
from greenroom.telemetry.context import is_exporting
from greenroom_core.trace import Entry

if TYPE_CHECKING:
    from opentelemetry.sdk.trace.export import SpanExporter

BATCH = 512
REST_AFTER_FAILURE = 60.0
"""Seconds in which runs are not sent after a failure, so that a dead receiver costs one time-out and not one a run."""

log = logging.getLogger("greenroom.telemetry")


class Exporter:
    """Does nothing unless the standard `OTEL_*` variables ask for it. Leaving its `with` block sends what is left."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="greenroom-export") if is_exporting() else None
        self._rest_until = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._thread is not None:
            self._thread.shutdown()

    def export(self, run: str, entries: Sequence[Entry], judgement: Judgement) -> None:
        if self._thread is not None:
            self._thread.submit(self._export, run, entries, judgement)

    def _export(self, run: str, entries: Sequence[Entry], judgement: Judgement) -> None:
        if time.monotonic() < self._rest_until:
            return
        try:
            self._send(run, entries, judgement)
        except Exception as error:
            self._rest_until = time.monotonic() + REST_AFTER_FAILURE
            rest = f"Those of the next {REST_AFTER_FAILURE:.0f} s are left out too"
            log.warning("Run %s was not exported: %s. %s.", run, error, rest, extra={"run": run})

    def _send(self, run: str, entries: Sequence[Entry], judgement: Judgement) -> None:
        from opentelemetry.sdk.resources import OTELResourceDetector, Resource
        from opentelemetry.sdk.trace.export import SpanExportResult

        from greenroom.telemetry.spans import spans_of

        resource = Resource.create({"service.name": "greenroom"}).merge(OTELResourceDetector().detect())
        spans = spans_of(run, entries, judgement, resource)
        for start in range(0, len(spans), BATCH):
            if self._exporter.export(spans[start : start + BATCH]) is not SpanExportResult.SUCCESS:
                raise ConnectionError("the receiver at OTEL_EXPORTER_OTLP_ENDPOINT did not take it")

    @cached_property
    def _exporter(self) -> "SpanExporter":
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        if (
            os.environ.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
        ) == "grpc":
            raise ValueError("Greenroom sends OTLP over HTTP only. Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf")
        logging.getLogger("opentelemetry").addHandler(logging.NullHandler())  # it would report each attempt
        return OTLPSpanExporter()
