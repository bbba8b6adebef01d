import pytest
from pydantic import TypeAdapter, ValidationError

from greenroom_core.jsonbody import MAX_DEPTH, decode_json
from greenroom_core.routes import RouteTable
from greenroom_core.values import Whole, format_duration, parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"), [("500ms", 0.5), ("30s", 30), ("1.5m", 90), ("2 h", 7200), ("20d", 1728000), ("1h 30m", 5400)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds
    assert parse_duration(format_duration(seconds)) == seconds


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("30 seconds", "30s"),
        ("30S", "30s"),
        ("250 msec", "250ms"),
        ("5min", "5m"),
        ("1 Hour 30 Minutes", "90m"),
        ("1h30m", "90m"),
        ("1\u00a0day", "24h"),
        ("2 weeks", "14d"),
    ],
)
def test_a_unit_may_be_spelled_out(text, plain):
    assert parse_duration(text) == parse_duration(plain)


@pytest.mark.parametrize("text", [30, "30", "", "-1s", "1M", "1 month", "1mo", "1,5h", "1:30", "s", "1s!", "999999d"])
def test_what_is_no_duration_is_refused(text):
    with pytest.raises(ValueError, match=r"duration|100 years"):
        parse_duration(text)


@pytest.mark.parametrize("value", [48.0, "48.00", True, "4,800"])
def test_money_in_major_units_is_never_read_as_minor_ones(value):
    with pytest.raises(ValidationError, match="minor units"):
        TypeAdapter(Whole).validate_python(value)


def test_json_is_refused_beyond_its_depth():
    deepest = "[" * MAX_DEPTH + "1" + "]" * MAX_DEPTH
    assert str(decode_json(deepest)) == deepest
    for text in (f"[{deepest}]", "[" * 300 + "]" * 300):
        with pytest.raises(ValueError, match="nested"):
            decode_json(text)


def test_a_literal_segment_beats_a_variable_but_only_on_a_route_that_exists():
    table = RouteTable({"GET /a/{id}": [], "GET /a/search": ["query"], "GET /a/{id}/b": [], "* /any": []})
    table.serve("GET", "/a/{other}", "handler")

    def match(method, path):
        found = table.match(method, path)
        return found and (found[0].template, found[0].handler, found[1])

    assert match("GET", "/a/x%2Fy") == ("/a/{id}", "handler", ["x/y"])
    assert match("GET", "/a/search") == ("/a/search", None, [])
    assert match("GET", "/a/search/b") == ("/a/{id}/b", None, ["search"])
    assert match("PUT", "/any") == ("/any", None, [])
    assert match("POST", "/a/x") is None
    with pytest.raises(ValueError, match="catalog"):
        table.serve("GET", "/elsewhere", "handler")
