"""The ids of a run's trace and spans. They derive from the run's id, so the app can be told them beforehand."""

import hashlib
import os
from collections.abc import Callable

ROOT = "run"


def is_exporting() -> bool:
    """Whether the standard variables ask for traces to go to an OTLP receiver."""
    exporters = [name.strip() for name in os.environ.get("OTEL_TRACES_EXPORTER", "").lower().split(",") if name]
    endpoint = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    disabled = os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true"
    return not disabled and ("otlp" in exporters if exporters else bool(endpoint))


def trace_id(run: str) -> str:
    return hashlib.sha256(f"greenroom/{run}".encode()).hexdigest()[:32]


def span_id(run: str, name: str) -> str:
    return hashlib.sha256(f"greenroom/{run}/{name}".encode()).hexdigest()[:16]


def trace_headers(run: str) -> Callable[[str], dict[str, str]]:
    """Gives the headers that put the app's work under the span of that name, if runs are exported."""
    if not is_exporting():
        return lambda name: {}
    return lambda name: {"traceparent": f"00-{trace_id(run)}-{span_id(run, name)}-01"}
