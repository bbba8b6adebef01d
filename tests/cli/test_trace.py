import json
import re

import pytest

from tests.cli.support import ODD_NAME, greenroom


def test_json_lines_are_the_receipts_lines_without_their_digests(mixed):
    run = mixed.runs[0]
    written = [json.loads(line) for line in (mixed.folder / "out" / run["trace"]["file"]).read_text().splitlines()]
    lines = greenroom(mixed.folder, "trace", run["id"][:8], "--json").lines
    assert [line | {"digest": stored["digest"]} for line, stored in zip(lines, written, strict=True)] == written
    assert list(lines[0]) == ["run", "seq", "at", "wall", "kind", "service", "key", "via", "cause", "data"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", lines[0]["at"])


def test_filters_work_together_across_runs(mixed):
    lines = greenroom(
        mixed.folder, "trace", "--key", "case-2", "--service", "stripe", "--kind", "effect", "--json"
    ).lines
    refunds = [line for line in lines if line["data"]["name"] == "refund.issued"]
    assert len(refunds) == 2
    assert {(line["run"], line["kind"], line["data"]["key"]) for line in lines} == {
        (mixed.runs[1]["id"], "effect", "case-2")
    }


def test_an_ambiguous_entry_has_candidates_and_is_under_neither_key(mixed):
    lines = greenroom(mixed.folder, "trace", mixed.runs[0]["id"], "--json").lines
    ambiguous = [line for line in lines if line["via"] == "ambiguous"]
    assert {(line["key"], *line["candidates"]) for line in ambiguous} == {(None, "left-case", "right-case")}
    for key in ("left-case", "right-case"):
        found = greenroom(mixed.folder, "trace", "--key", key, "--json").lines
        assert found == [line for line in lines if line["key"] == key] != []


def test_the_timeline_has_a_heading_for_each_run_and_a_line_for_each_entry(mixed, monkeypatch):
    monkeypatch.setattr("greenroom.cli.trace._PAGE", 7)
    out = greenroom(mixed.folder, "trace").out
    assert out.count("Run ") == 3
    assert f"Run {mixed.runs[1]['id']}  {ODD_NAME}  ✗ violated" in out
    assert len(re.findall(r"^ +\d+ +\d+\.\d\ds", out, re.MULTILINE)) == sum(r["trace"]["entries"] for r in mixed.runs)
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["--service", "strip"], "Did you mean 'stripe'?"),
        (["--kind", "effects"], "Did you mean 'effect'?"),
        (["--effect", "refund"], "Did you mean 'refund."),
        (["--since", "noon"], "such as 30m, 2h or 7d"),
        (["--limit", "0"], "whole number from 1"),
        (["--after", "7"], "not a cursor"),
        (["--key", "\udcff"], "not valid UTF-8"),
        ([""], "There is no run ''."),
    ],
)
def test_an_unknown_name_is_refused(mixed, arguments, hint):
    result = greenroom(mixed.folder, "trace", *arguments)
    assert (result.status, result.out) == (2, "")
    assert hint in result.err


def test_a_mistyped_run_gets_the_nearest(mixed):
    id = mixed.runs[0]["id"]
    result = greenroom(mixed.folder, "trace", f"x{id[1:]}")
    assert result.status == 2
    assert f"Did you mean '{id}'?" in result.err


def test_a_prefix_of_two_runs_is_refused(project, monkeypatch):
    for id in ("ab1", "ab12"):
        monkeypatch.setattr("greenroom.rehearse.new_run_id", lambda id=id: id)
        greenroom(project, "run")
    result = greenroom(project, "trace", "ab")
    assert (result.status, result.err.count("  ab1")) == (2, 2)
    assert {line["run"] for line in greenroom(project, "trace", "ab1", "--json").lines} == {"ab1"}


def test_a_key_without_entries_is_no_error(mixed):
    result = greenroom(mixed.folder, "trace", "--key", "nobody", "--json")
    assert (result.status, result.out, result.err) == (0, "", "No entry matches.\n")


def test_without_a_store_it_says_so_and_makes_none(tmp_path):
    result = greenroom(tmp_path, "trace")
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert "No runs are stored in .greenroom" in result.err


def test_effects_and_records_are_found_by_family_name_or_id(mixed):
    everything = greenroom(mixed.folder, "trace", "--json").lines
    refunds = [line for line in everything if line["kind"] == "effect" and line["data"]["name"] == "refund.issued"]
    assert greenroom(mixed.folder, "trace", "--effect", "money.out", "--json").lines == refunds != []
    record = refunds[0]["data"]["record"]
    expected = [line for line in everything if line["data"].get("record") == record]
    assert {line["kind"] for line in expected} == {"change", "effect"}
    for name in (record, refunds[0]["data"]["id"]):
        assert greenroom(mixed.folder, "trace", "--record", name, "--json").lines == expected


def test_a_time_as_it_is_printed_splits_the_entries_in_two(mixed):
    everything = greenroom(mixed.folder, "trace", "--json").lines
    middle = sorted(line["wall"] for line in everything)[len(everything) // 2]
    later, earlier = (greenroom(mixed.folder, "trace", flag, middle, "--json").lines for flag in ("--since", "--until"))
    assert later == [line for line in everything if line["wall"] >= middle]
    assert earlier == [line for line in everything if line["wall"] < middle] != []
    assert greenroom(mixed.folder, "trace", "--since", "1d", "--json").lines == everything


def test_a_limit_says_how_to_go_on(mixed, monkeypatch):
    monkeypatch.setattr("greenroom.cli.trace._PAGE", 7)
    results = [greenroom(mixed.folder, "trace", "--limit", 10, "--json")]
    while results[-1].err:
        assert len(results[-1].lines) == 10
        results.append(greenroom(mixed.folder, "trace", "--limit", 10, "--json", *results[-1].err.split()[-2:]))
    assert [line for result in results for line in result.lines] == greenroom(mixed.folder, "trace", "--json").lines
