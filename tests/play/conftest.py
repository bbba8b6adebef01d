from functools import partial

import pytest

from tests.play import stagehand


@pytest.fixture
def rehearse(tmp_path):
    return partial(stagehand.rehearse, tmp_path)
