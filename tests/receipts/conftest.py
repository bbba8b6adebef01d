import shutil

import pytest

from tests.cli.support import rehearse_mixed


@pytest.fixture(scope="session")
def rehearsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rehearsed")
    result = rehearse_mixed(folder)
    assert result.status == 1, result
    return folder


@pytest.fixture
def copy(rehearsed, tmp_path):
    """The receipt's folder, far from its store."""
    return shutil.copytree(rehearsed / "out", tmp_path / "a copy")
