import hashlib
import json
from contextlib import contextmanager

import pytest

from greenroom.receipts.lines import line_digest
from tests.cli.support import greenroom, read_receipt


@contextmanager
def editing(folder):
    receipt = read_receipt(folder)
    yield receipt
    (folder / "receipt.json").write_text(json.dumps(receipt))


@contextmanager
def editing_trace(folder, *, cover_up):
    """The lines of the violated run. `cover_up` puts the file's new sha256 into the receipt."""
    with editing(folder) as receipt:
        trace = receipt["runs"][1]["trace"]
        lines = (folder / trace["file"]).read_bytes().splitlines(keepends=True)
        yield lines
        (folder / trace["file"]).write_bytes(b"".join(lines))
        if cover_up:
            trace["sha256"] = hashlib.sha256(b"".join(lines)).hexdigest()


def resealed(encoded, **fields):
    line = json.loads(encoded) | fields
    return json.dumps(line | {"digest": line_digest(line)}).encode() + b"\n"


def last_refund(lines):
    return max(n for n, line in enumerate(lines) if json.loads(line)["data"].get("name") == "refund.issued")


def changes(folder):
    result = greenroom(folder.parent, "verify", folder, "--json")
    assert (result.status, result.json["intact"]) == (1, False), result
    return result.json["changes"]


def once(run):
    return next(check for check in run["checks"] if check["name"] == "Refunds once")


@pytest.mark.parametrize("path", ["a copy", "a copy/receipt.json"])
def test_a_copy_is_intact_whatever_its_verdict_and_needs_no_home(copy, path):
    result = greenroom(copy.parent, "verify", path, GREENROOM_DATABASE_URL="unused")
    assert result.status == 0, result
    assert result.out.startswith("✓ intact")
    assert "verdict: ✗ violated" in result.out
    assert "consistent, not who made it" in result.out
    assert list(copy.parent.iterdir()) == [copy]


def test_reformatting_the_json_or_leaving_out_the_page_changes_nothing(copy):
    with editing(copy):
        (copy / "receipt.html").unlink()
    answer = greenroom(copy, "verify", ".", "--json").json
    assert (answer["intact"], answer["verdict"], answer["changes"]) == (True, "violated", [])
    assert "receipt.html is not in the folder" in answer["notes"][0]


@pytest.mark.parametrize("cover_up", [False, True])
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda lines, n: lines.__setitem__(n, lines[n].replace(b"1200", b"1201")), "was edited"),
        (lambda lines, n: lines.__setitem__(n, lines[n].replace(b'"seq":', b'"seq":9')), "was edited"),
        (lambda lines, n: lines.__setitem__(n, lines[n].replace(b'"case-2"', b'"case-9"')), "was edited"),
        (lambda lines, n: lines.__setitem__(n, lines[n][:40] + b"\xff\n"), "was edited: it is not a trace entry"),
        (lambda lines, n: lines.__setitem__(n, b"[" * 600 + b"]" * 600 + b"\n"), "was edited"),
        (lambda lines, n: lines.__setitem__(n, resealed(lines[n], run="other")), "of the run 'other'"),
        (lambda lines, n: lines.pop(n), "a line was removed"),
        (lambda lines, n: lines.__delitem__(slice(n, None)), "lines were removed"),
        (lambda lines, n: lines.insert(n, lines[n - 1]), "was added: it repeats"),
        (lambda lines, n: lines.insert(n, lines[-1]), "was added: it repeats"),
        (lambda lines, n: lines.insert(n, lines[n].replace(b"1200", b"1")), "was added"),
        (lambda lines, n: lines.insert(n, b"\n"), "was added"),
        (lambda lines, n: lines.insert(n, lines.pop(2)), "was moved"),
        (lambda lines, n: lines.insert(n, lines.pop()), "was moved"),
    ],
)
def test_the_very_line_is_named(copy, edit, words, cover_up):
    with editing_trace(copy, cover_up=cover_up) as lines:
        n = last_refund(lines)
        edit(lines, n)
    run = read_receipt(copy)["runs"][1]
    (change,) = (change for change in changes(copy) if change["line"])
    assert (change["run"], change["file"], change["line"]) == (run["id"], run["trace"]["file"], n + 1)
    assert change["message"].startswith(f"{run['trace']['file']}, line {n + 1}: ")
    assert words in change["message"]


def test_a_line_added_at_the_end_is_named(copy):
    with editing_trace(copy, cover_up=True) as lines:
        lines.append(resealed(lines[-1], seq=len(lines)))
    assert changes(copy)[0]["line"] == len(lines)


def test_with_every_digest_made_anew_judging_again_still_finds_the_edit(copy):
    with editing_trace(copy, cover_up=True) as lines:
        n = last_refund(lines)
        lines[n] = resealed(lines[n].replace(b'"charge":"ch_ana"', b'"charge":"ch_bo"'))
    assert ("Refunds once", "verdict") in [(change["check"], change["field"]) for change in changes(copy)]


@pytest.mark.parametrize(
    ("n", "fields", "field"), [(0, {"data": {}}, None), (1, {"key": "mine"}, "key"), (0, None, "seed_sha256")]
)
def test_a_resealed_line_is_held_against_what_depends_on_it(copy, n, fields, field):
    with editing_trace(copy, cover_up=True) as lines:
        lines[n] = resealed(lines[n], **fields) if fields else resealed(lines[n].replace(b"Ruiz", b"Diaz"))
    found = [change["field"] for change in changes(copy)]
    assert field is None or found == [field]


def test_other_line_endings_break_only_the_files_digest(copy):
    with editing_trace(copy, cover_up=False) as lines:
        lines[:] = [line.replace(b"\n", b"\r\n") for line in lines]
    assert [change["field"] for change in changes(copy)] == ["sha256"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("verdict", "held"),
        ("failure", None),
        ("basis", ["runner"]),
        ("evidence", []),
        ("definition", {"name": "Refunds once", "exactly": 2}),
        ("reason", "All is well."),
    ],
)
def test_an_edited_check_is_named_with_its_run_and_field(copy, field, value):
    with editing(copy) as receipt:
        once(receipt["runs"][1])[field] = value
    (change,) = changes(copy)
    assert (change["run"], change["check"], change["field"]) == (receipt["runs"][1]["id"], "Refunds once", field)
    assert f"check 'Refunds once': {field} is " in greenroom(copy, "verify", ".").out


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda r: r.update(verdict="held"), 'verdict is "held" in the receipt, but the evidence gives "violated"'),
        (lambda r: r.pop("verdict"), "verdict was removed"),
        (lambda r: r["workflow"].update(version="2"), "workflow is "),
        (lambda r: r["limits"].pop(), "limits is "),
        (lambda r: r.update(scenarios="3"), "scenarios is not a number"),
        (lambda r: r.update(created="2030-01-01T00:00:00Z"), "the date was edited"),
        (lambda r: r.pop("page"), "does not name a page"),
        (lambda r: r["runs"][1].update(verdict="held"), 'verdict is "held"'),
        (lambda r: r["runs"][0].update(scenario="thrice"), 'scenario is "thrice"'),
        (lambda r: r["runs"][0].update(watched=60), "watched is 60"),
        (lambda r: r["runs"][0].update(warnings=[]), "warnings is []"),
        (lambda r: r["runs"][0].update(seed_sha256="0"), "seed_sha256 is "),
        (lambda r: r["runs"][0].update(schedule=[{}]), "schedule is "),
        (lambda r: r["runs"][1]["checks"].remove(once(r["runs"][1])), "the check 'Refunds once' was removed"),
        (lambda r: r["runs"][0]["checks"].append({"name": "Safe"}), "the check 'Safe' was added"),
        (lambda r: r["runs"][0]["checks"].append(once(r["runs"][0])), "the check 'Refunds once' was added"),
        (lambda r: once(r["runs"][0])["definition"].update(exactly=True), "definition is "),
        (lambda r: r["runs"].append(r["runs"][0]), "was added: the receipt lists it 2 times"),
        (lambda r: r["runs"].pop(2), "was removed: its trace is here"),
    ],
)
def test_any_other_edit_is_named_once(copy, edit, words):
    with editing(copy) as receipt:
        edit(receipt)
    (change,) = changes(copy)
    assert words in change["message"]


def test_failed_runs_cannot_be_dropped_with_their_traces(copy):
    with editing(copy) as receipt:
        for run in receipt["runs"][1:]:
            (copy / run["trace"]["file"]).unlink()
        receipt.update(runs=receipt["runs"][:1], verdict="held", scenarios=1)
    (change,) = changes(copy)
    assert "a run was removed" in change["message"]
    assert "held" not in greenroom(copy, "verify", ".").out


def test_an_edited_page_is_named(copy):
    page = copy / "receipt.html"
    page.write_text(page.read_text().replace("violated", "held"))
    assert [change["file"] for change in changes(copy)] == ["receipt.html"]


def test_another_versions_wording_is_no_edit_but_its_verdicts_are(copy):
    with editing(copy) as receipt:
        receipt.update(greenroom_version="0.0.1", limits=["Other words."])
        once(receipt["runs"][1])["reason"] = "Other words."
    result = greenroom(copy, "verify", ".")
    assert result.status == 0
    assert "Greenroom 0.0.1 wrote this receipt" in result.out
    with editing(copy) as receipt:
        once(receipt["runs"][1])["verdict"] = "held"
    assert [change["field"] for change in changes(copy)] == ["verdict"]


@pytest.mark.parametrize("way", ["up", "absolute", "link", "nul", "missing"])
def test_a_trace_must_be_inside_the_folder(copy, way):
    with editing(copy) as receipt:
        trace = receipt["runs"][0]["trace"]
        outside = (copy / trace["file"]).rename(copy.parent / "outside.jsonl")
        if way == "link":
            (copy / trace["file"]).symlink_to(outside)
        trace["file"] = {"up": "../outside.jsonl", "absolute": str(outside), "nul": "a\0b"}.get(way, trace["file"])
    (change,) = changes(copy)
    assert ("is missing" if way == "missing" else "outside the receipt's folder") in change["message"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "there is no such file"),
        ('{\n"format": 1,', "receipt.json:2: this is not JSON"),
        ("[]", "not a Greenroom receipt"),
        ("[" * 900 + "]" * 900, "nested too deeply"),
        ('{"format": 2}', "has format 2, and this Greenroom reads up to format 1"),
        ('{"format": 1, "greenroom_version": "1", "runs": [{"id": "a"}]}', "runs[0].trace is missing"),
    ],
)
def test_an_unreadable_receipt_is_status_2(tmp_path, text, cause):
    if text is not None:
        (tmp_path / "receipt.json").write_text(text)
    result = greenroom(tmp_path, "verify", ".")
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_a_file_over_the_limit_is_refused_unread(copy, monkeypatch):
    monkeypatch.setattr("greenroom.receipts.reading.MAX_BYTES", 100)
    result = greenroom(copy, "verify", ".")
    assert result.status == 2
    assert "larger than the limit" in result.err
