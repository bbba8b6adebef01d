import shutil
from pathlib import Path

import pytest

from tests.docs.manual import example
from tests.docs.terminal import Terminal


@pytest.fixture
def project(tmp_path):
    """A reader's project: a small app, and the README's rehearsal file for it."""
    shutil.copy(Path(__file__).with_name("shop.py"), tmp_path / "app.py")
    (tmp_path / "greenroom.yaml").write_text(example("README.md", "workflow:").text)
    return tmp_path


@pytest.fixture
def terminal(tmp_path):
    opened = Terminal(tmp_path)
    yield opened
    opened.close()
