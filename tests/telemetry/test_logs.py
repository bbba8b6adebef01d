import json
import logging
import re
import subprocess
import sys

import pytest

from greenroom.errors import InputError
from greenroom.settings import load_settings
from greenroom.telemetry.logs import log_run, logging_to_stderr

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


def log_a_run_and_a_failure(form):
    with logging_to_stderr("info", form):
        log_run("opened", "r1", None, entries=2)
        logging.getLogger("greenroom.service").error("Run %s failed", "r1", exc_info=ValueError("why"))


def test_a_json_line_has_the_event_its_fields_and_any_exception(capfd):
    log_a_run_and_a_failure("json")
    opened, failed = map(json.loads, capfd.readouterr().err.splitlines())
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", opened.pop("timestamp"))
    assert opened == {"event": "opened", "level": "info", "run": "r1", "key": None, "entries": 2}
    assert (failed["event"], failed["level"], failed["exception"]) == ("Run r1 failed", "error", "ValueError: why")


def test_a_text_line_has_the_same(capfd):
    log_a_run_and_a_failure("text")
    opened, failed, cause = capfd.readouterr().err.splitlines()
    assert opened.split()[1:] == ["[info", "]", "opened", "entries=2", "key=None", "run='r1'"]
    assert failed.endswith("Z [error    ] Run r1 failed") and cause == "ValueError: why"


def test_a_setting_is_read_in_any_letter_case_and_an_empty_one_is_unset(monkeypatch):
    monkeypatch.setenv("greenroom_log_level", " Debug")
    monkeypatch.setenv("GREENROOM_DATABASE_URL", "")
    assert (load_settings().log_level, load_settings().database_url) == ("debug", None)


def test_an_unknown_level_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("GREENROOM_LOG_LEVEL", "loud")
    with pytest.raises(InputError, match=r"GREENROOM_LOG_LEVEL.*'debug'"):
        load_settings()
