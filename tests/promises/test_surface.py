"""A program written against one release keeps working in every later one."""

import pytest

from tests.promises.surface import promised, surface


@pytest.fixture(scope="module")
def today():
    return surface()


def test_nothing_that_was_promised_has_gone(today):
    assert sorted(promised() - today) == []


def test_each_new_name_is_listed(today):
    assert sorted(today - promised()) == [], "These will last for ever. If so: python -m tests.promises.surface"
