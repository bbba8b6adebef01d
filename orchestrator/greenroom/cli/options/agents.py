"""The options of `greenroom mcp`."""


def mcp() -> int:
    """Serve a coding agent over the Model Context Protocol, on standard input and output."""
    from contextlib import suppress

    from greenroom.cli.exits import OK, Stopped
    from greenroom.cli.loop import run_until_stopped
    from greenroom.mcp.stdio import serve_stdio
    from greenroom.settings import load_settings
    from greenroom.store import Home
    from greenroom.telemetry.logs import logging_to_stderr

    settings = load_settings()
    with logging_to_stderr(settings.log_level or "warning", settings.log_format), suppress(Stopped):
        run_until_stopped(lambda: serve_stdio(Home(settings.home)))
    return OK
