from types import SimpleNamespace

import pytest

from tests.cli.support import read_receipt, rehearse_mixed, scenario, write_rehearsal


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """A finished rehearsal that tests only read."""
    folder = tmp_path_factory.mktemp("mixed")
    result = rehearse_mixed(folder)
    assert result.status == 1, result
    receipt = read_receipt(folder / "out")
    return SimpleNamespace(folder=folder, result=result, receipt=receipt, runs=receipt["runs"])


@pytest.fixture
def project(tmp_path):
    return write_rehearsal(tmp_path / "a project", scenario("once", "refund"))
