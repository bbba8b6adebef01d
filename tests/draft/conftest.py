from dataclasses import dataclass

import pytest

from greenroom.cli import execute


@dataclass
class Done:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = execute([str(each) for each in arguments])
        return Done(status, *capfd.readouterr())

    return run
