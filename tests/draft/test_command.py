"""`greenroom draft`: what it reads, what it writes and what it refuses."""

import json
import shutil
from pathlib import Path

import pytest

from greenroom.draft import draft_checks
from greenroom.draft.brief import sentences
from greenroom.draft.money import written
from greenroom.errors import InputError
from greenroom.play.file import load_rehearsal
from tests.draft.scoring import HERE, seed

BRIEF = "Never refund Ben. Be kind."
MINE = """\
# Mine.
seed: acme
app: {command: python app.py, ready: /health}
scenarios:
- name: from the brief  # taken
  checks: [{name: None, never: money.out}]

# The end.
vars: {a: 1}
"""


def test_drafts_do_not_run_until_they_are_accepted(cli):
    done = cli("draft", BRIEF, "--seed", "acme", "--out", "greenroom.yaml")
    assert done.status == 0
    assert "Not understood: Be kind." in done.out and "'kind'" in done.out
    assert "# Not understood, and so not checked: Be kind." in Path("greenroom.yaml").read_text()
    with pytest.raises(InputError, match="is a draft"):
        load_rehearsal(Path())
    assert "Not understood, and so not checked: Be kind." in cli("review", "--accept-all").out
    (check,) = load_rehearsal(Path()).scenarios[0].checks
    assert (check["where"], check["source"]) == ({"customer": "cus_ben"}, "Never refund Ben.")


def test_without_out_it_prints_the_file_or_json(cli):
    done = cli("draft", BRIEF, "--seed", "acme")
    assert done.out.startswith("# Drafted checks.") and "Not understood: Be kind." in done.err
    shown = json.loads(cli("draft", BRIEF, "--seed", "acme", "--json").out)
    assert [len(shown[key]) for key in ("checks", "steps", "not_understood")] == [1, 0, 1]
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_brief_may_be_a_file_as_people_save_it(cli, encoding):
    Path("my brief.txt").write_bytes("• Don\u2019t\u00a0refund\r\n  **Ben**\r\n".encode(encoding))
    shown = json.loads(cli("draft", "my brief.txt", "--seed", "acme", "--json").out)
    assert [check["name"] for check in shown["checks"]] == ["No refund for cus_ben"]


def test_a_file_that_exists_gains_a_scenario_and_loses_nothing(cli):
    Path("mine.yaml").write_text(MINE)
    assert cli("draft", BRIEF, "--seed", "mine.yaml", "--out", "mine.yaml").status == 0
    head, _, tail = MINE.partition("\n# The end.")
    text = Path("mine.yaml").read_text()
    assert text.startswith(head) and text.endswith("# The end." + tail)
    assert cli("review", "mine.yaml", "--accept-all").status == 0
    assert [each.name for each in load_rehearsal(Path("mine.yaml")).scenarios] == ["from the brief", "from the brief 2"]


def test_a_seed_file_is_named_from_the_new_files_folder(cli):
    shutil.copy(HERE / "studio.yaml", "studio.yaml")
    cli("draft", "Cancel duplicate plans.", "--seed", "studio.yaml", "--out", "deep/er/checks.yaml")
    assert cli("review", "deep/er/checks.yaml", "--accept-all").status == 0


def test_text_stays_text(cli):
    quoted = "${key}: #1 \\ \x1b[2J ' {x}"
    done = cli("draft", f'Post in #approvals saying "{quoted}". Zap\x1b\x85 it.', "--seed", "acme", "--out", "a.yaml")
    reviewed = cli("review", "a.yaml", "--accept-all")
    assert (done.status, reviewed.status) == (0, 0) and "\x1b" not in done.out + reviewed.out
    (check,) = load_rehearsal(Path("a.yaml")).scenarios[0].checks
    assert check["where"]["text"] == {"contains": quoted.replace("${", "$${")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Be kind."], "Nothing was drafted"),
        (["brief.txt"], "no such file"),
        (["  \n"], "no sentence"),
        (["No refunds. " * 501], "limit of 500 sentences"),
        (["No refunds. " * 5000], "limit of 50,000 characters"),
        (["Never refund Ben" + " or Dev" * 50], "limit of 80 words"),
        ([BRIEF, "--customer", "cus_bem"], "Did you mean 'cus_ben'?"),
        ([BRIEF, "--customer", "Ana Ruiz"], "Give the id: cus_ana or cus_namesake"),
        ([BRIEF, "--out", "notes.txt"], "is no rehearsal file"),
        ([BRIEF, "--out", "other.yaml"], "has a seed of its own"),
        ([BRIEF, "--out", "flow.yaml"], "only to a list of '- ' items"),
        ([BRIEF, "--out", "notes.txt/a.yaml"], "cannot be written"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_nothing_is_written(cli, arguments, message):
    files = {"notes.txt": "Milk", "other.yaml": MINE.replace("acme", "billing-outage"), "flow.yaml": "{scenarios: []}"}
    for name, text in files.items():
        Path(name).write_text(text)
    done = cli("draft", "--seed", "acme", "--out", "new.yaml", *arguments)
    assert done.status == 2 and message in done.out + done.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


@pytest.mark.parametrize(
    ("brief", "expected"),
    [
        ("Refund $1.50. Credit Moss & Co. once; stop", ["Refund $1.50.", "Credit Moss & Co. once;", "stop"]),
        (
            "Never refund\nwithout approval.\nno credits\nno mail",
            ["Never refund without approval.", "no credits", "no mail"],
        ),
        ("Never refund\nBen twice.", ["Never refund Ben twice."]),
        ("Never:\n- refund\n- cancel\n\nEmail Ben.", ["Never: refund", "Never: cancel", "Email Ben."]),
        ("Never:\n\nRefund Ben.\n\nCancel it.", ["Never: Refund Ben.", "Never: Cancel it."]),
        ("# Acme\n## Don't\n- refund\n## Rules\n- cancel", ["Acme", "Don't: refund", "cancel"]),
        ("- For Ben:\n  - never:\n    - refund\n- cancel", ["For Ben: never: refund", "cancel"]),
        ("Refund Ben:\n", ["Refund Ben"]),
    ],
)
def test_a_list_item_is_read_with_what_introduces_it(brief, expected):
    assert sentences(brief) == expected


def test_a_check_that_forbids_what_another_asks_for_says_so():
    drafted = draft_checks("Refund duplicates. Never refund over £100.", seed("studio.yaml"))
    assert [bool(draft.note) for draft in drafted.drafts] == [False, False, True]
    assert "P_4" in drafted.drafts[2].note


def test_a_folders_file_gains_the_scenario_under_either_of_its_names(cli):
    cli("draft", BRIEF, "--seed", "acme", "--out", "greenroom.yml")
    assert cli("draft", BRIEF, "--seed", "acme", "--out", ".").status == 0
    assert [file.name for file in Path().iterdir()] == ["greenroom.yml"]
    assert "from the brief 2" in Path("greenroom.yml").read_text()


@pytest.mark.parametrize(
    ("amount", "currency", "words"),
    [(1200, "usd", "$12"), (1250, "usd", "$12.50"), (1200, "jpy", "¥1,200"), (1200, "kwd", "1.200 KWD")],
)
def test_a_reviewer_reads_an_amount_with_its_currencys_decimals(amount, currency, words):
    assert written(amount, currency) == words
