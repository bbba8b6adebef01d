import gzip

import pytest

from greenroom.errors import InputError
from greenroom.receipts import reading

LINES = [b"one\n", b"two\n", b"three\n"]


@pytest.fixture
def packed(tmp_path):
    file = tmp_path / "run.jsonl.gz"
    file.write_bytes(gzip.compress(b"".join(LINES * 100)))
    return file


@pytest.mark.parametrize("at_once", [7, 1400, 2000])
def test_a_packed_trace_is_read_whole_whatever_its_size(packed, monkeypatch, at_once):
    monkeypatch.setattr(reading, "_UNPACKED_AT_ONCE", at_once)
    monkeypatch.setattr(reading, "MAX_BYTES", 1400)
    with reading.open_trace(packed) as lines:
        assert list(lines) == LINES * 100


def test_a_trace_that_unpacks_beyond_the_limit_is_refused_and_not_cut_short(packed, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 1399)
    with pytest.raises(InputError, match="larger than the limit"):
        reading.open_trace(packed)


@pytest.mark.parametrize("at_once", [7, 2000])
def test_a_damaged_end_spoils_the_whole_trace(packed, monkeypatch, at_once):
    monkeypatch.setattr(reading, "_UNPACKED_AT_ONCE", at_once)
    packed.write_bytes(packed.read_bytes()[:-4])
    with reading.open_trace(packed) as lines:
        assert list(lines) == [b"damaged\n"]
