import subprocess
import sys

import pytest

from greenroom.errors import InputError
from greenroom.settings import load_settings

FLOOD = """
from greenroom.telemetry.logs import log_run, logging_to_stderr
with logging_to_stderr("info", "text"):
    for number in range(2000):
        log_run("started", "run", "line\\nbreak\\x1b[2J" + "x" * 100)
"""


def test_a_reader_that_never_reads_blocks_nothing_and_a_key_stays_on_its_line():
    with subprocess.Popen([sys.executable, "-c", FLOOD], stderr=subprocess.PIPE, text=True) as process:
        assert process.wait(60) == 0
        assert r"key='line\nbreak\x1b[2J" in process.stderr.readline()


def test_an_unknown_level_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("GREENROOM_LOG_LEVEL", "loud")
    with pytest.raises(InputError, match=r"GREENROOM_LOG_LEVEL.*'debug'"):
        load_settings()
