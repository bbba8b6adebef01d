"""A twin's `secret_marks` may make scrubbing quicker, and never different."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.twins import installed_twins
from greenroom_core.scrub import Scrubber
from greenroom_core.twin import scrubber_for

MARKED = [twin for twin in installed_twins().values() if getattr(twin, "secret_marks", ())]


@pytest.mark.parametrize("twin", MARKED, ids=lambda twin: twin.service)
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(data=st.data())
def test_whatever_the_pattern_finds_is_still_blanked(twin, data):
    text = data.draw(st.from_regex(twin.secret_pattern, alphabet=st.characters(max_codepoint=127))).encode()
    assert scrubber_for([twin])(text) == Scrubber([twin.secret_pattern])(text) != text
