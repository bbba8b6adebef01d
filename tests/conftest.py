import logging
import os

import pytest

from tests.support.served import Served


@pytest.fixture
def serve(caplog):
    """Opens worlds behind real relays: `serve(seed, webhooks)`. A twin that raised fails the test."""
    caplog.set_level(logging.DEBUG, "greenroom.relay")
    worlds = []

    def open_world(*args, **kwargs):
        worlds.append(Served(*args, **kwargs))
        return worlds[-1]

    yield open_world
    for world in worlds:
        world.close()
    for world in worlds:
        assert "itself failed" not in (world.halted() or "")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI: {report.longrepr}"
    return report
