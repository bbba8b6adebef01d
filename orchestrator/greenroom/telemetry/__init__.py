"""Logs, and runs as OpenTelemetry traces. Nothing here can change a verdict."""
