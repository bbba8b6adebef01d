"""What the pages make of entries, amounts and other people's text."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from greenroom.pages import markdown
from greenroom.pages.details import differences
from greenroom.pages.mermaid import MAX_LENGTH, sequence_diagram
from greenroom.pages.swimlane import swimlane
from greenroom.pages.words import date, money, priced, span
from greenroom.pages.world.mail import inert_html
from greenroom.pages.world.mrkdwn import Mrkdwn
from greenroom.pages.world.state import State
from greenroom.report.text import printable
from tests.cli.support import greenroom, read_receipt, rehearse_mixed
from tests.pages.support import Html, button, rows

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
PIECES = [
    *"<>&\"'`*_~|[]()#@!:;\\$%-=+.1 \na",
    "<script>",
    "```",
    "&lt;",
    "http://a.b",
    "www.a.b",
    " GH-1",
    "javascript:",
    "%%{",
]
hostile = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)

READ = ("call", {"method": "GET", "path": "/v1/charges", "status": 200}, {"service": "stripe"})
CARD = {
    "record": "slack/message/C:1",
    "op": "create",
    "after": {"blocks": [{"type": "actions", "elements": [button("Yes")]}]},
}


def report(name, key="k"):
    return "checkpoint", {"key": key, "name": name}, {"key": key}


@pytest.mark.parametrize(
    ("amount", "currency", "shown"),
    [
        *((120000, "usd", "$1,200.00"), (-5, "USD", "\N{MINUS SIGN}$0.05"), (4800, "jpy", "¥4,800")),
        *((1500, "kwd", "1.500 KWD"), (99, "cad", "0.99 CAD"), (4800, None, "4,800 minor units")),
    ],
)
def test_money_has_its_currencys_decimals(amount, currency, shown):
    assert money(amount, currency) == shown


def test_times_and_reasons_read_as_people_write_them():
    assert [span(seconds) for seconds in (0.24, 200, 86400 * 8 + 7200)] == ["0.2 s", "3 min 20 s", "8 d 2 h"]
    assert {date(each) for each in (1798192800, "1798192800.0001", "2026-12-25T10:00:00Z")} == {"25 Dec 2026, 10:00"}
    assert priced("refund.issued of 1200 usd on x, 2 for k") == "refund.issued of $12.00 on x, 2 for k"


def test_routine_entries_are_folded_but_never_evidence():
    lines = swimlane(rows(READ, READ, READ, READ), start=0, marks={2: [("violated", "c")]}).lines
    assert [(line.kind, line.folded) for line in lines] == [("fold", "2 reads"), ("beat", ""), ("fold", "1 read")]


def test_a_case_is_parked_from_its_card_to_the_decision_and_the_app_is_down_from_its_kill():
    decision = ("decision", {"decision": "approve", "user": "maria", "request": CARD["record"]}, {"key": "k"})
    life = [("app", {"event": event}) for event in ("started", "killed", "started")]
    trace = rows(life[0], ("change", CARD, {"key": "k"}), report("parked"), *life[1:], decision, report("done"))
    lines = swimlane(trace, start=0, marks={}).lines
    assert [(line.beat.tone if line.beat else line.kind, line.parked, line.down) for line in lines] == [
        *(("life", False, False), ("call", False, False), ("park", True, False), ("reported", True, False)),
        *(("kill", True, True), ("restart", True, False), ("decision", False, False), ("reported", False, False)),
    ]
    assert (lines[2].park.until - lines[2].park.since, lines[2].park.request) == (4, CARD["record"])


def test_a_second_process_is_no_restart_and_a_fault_on_a_step_needs_no_number():
    events = [("setup", None), ("started", None), ("started", "worker"), ("killed", "worker"), ("started", "worker")]
    lines = swimlane(rows(*(("app", {"event": e, "process": p}) for e, p in events)), start=0, marks={}).lines
    assert [(line.beat.tone, line.down) for line in lines] == [
        *[("life", False)] * 3,
        ("kill", True),
        ("restart", False),
    ]
    fired = {"event": "fired", "do": "twice", "when": "step 6", "laid": 0}
    (seed, _), (fault, _) = rows(("seed", {"records": [], "clock": {"pinned": True}}), ("fault", fired))
    state = State(seed)
    state.read(fault)
    assert list(state.faults.values()) == [("twice", "step 6", 1)]


def test_a_park_that_only_the_app_reports_has_no_request_and_ends_with_its_own_case():
    lines = swimlane(rows(report("parked"), report("done", "other"), report("done")), start=0, marks={}).lines
    assert (lines[1].park.request, lines[1].park.until) == (None, 2)


def test_a_failed_refund_is_not_paid_out_and_currencies_are_not_added():
    def effect(name, id, currency):
        return "effect", {"name": name, "id": id, "record": id, "amount": 500, "currency": currency}

    made = [effect("refund.issued", *each) for each in (("a", "usd"), ("b", "usd"), ("c", "eur"))]
    lanes = swimlane(rows(*made, effect("refund.failed", "b", "usd")), start=0, marks={})
    assert dict(lanes.glance)["Paid out"] == "$5.00 + €5.00"


@pytest.mark.parametrize(("voided", "paid"), [(200, "$3.00"), (500, "Nothing"), (900, "Nothing")])
def test_what_is_voided_of_a_credit_is_not_paid_out(voided, paid):
    card = {"id": "a", "record": "a", "currency": "usd", "form": "gift_card"}
    made = [("effect", card | {"name": "credit.issued", "amount": 500})]
    made.append(("effect", card | {"name": "credit.voided", "amount": voided}))
    assert dict(swimlane(rows(*made), start=0, marks={}).glance)["Paid out"] == paid


def test_changed_fields_are_the_leaves_that_differ():
    before = {"status": "active", "items": [{"n": 1}], "metadata": {"a": "1"}, "note": None, "same": 1}
    after = {"status": "canceled", "items": [{"n": 0}], "metadata": {}, "same": 1}
    assert list(differences(before, after)) == [
        *(("status", "active", "canceled"), ("items.0.n", 1, 0), ("metadata.a", "1", None))
    ]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("*a _b_* ~c~ `*d*`", "<strong>a <em>b</em></strong> <s>c</s> <code>*d*</code>"),
        ("sub_erin and cus_erin, 2*3*4", "sub_erin and cus_erin, 2*3*4"),
        ("<@U1> <!here>", '<span class="mention">@maria</span> <span class="mention">@here</span>'),
        ("&gt; a &amp; b\nc", "<blockquote>a &amp; b</blockquote>c"),
        ("<javascript:x|y>", "&lt;javascript:x|y&gt;"),
    ],
)
def test_slacks_formatting_is_drawn(text, html):
    assert Mrkdwn({"U1": "maria"}).text(text) == html


@quick
@given(hostile)
def test_no_slack_text_makes_a_tag_or_a_link_of_its_own(text):
    slack = Mrkdwn({})
    rich = {"type": "rich_text_section", "elements": [{"type": "link", "url": text}, {"type": text, "text": text}, 7]}
    page = Html(slack.text(text) + slack.markdown(text) + slack.rich(rich))
    assert page.tags <= {"strong", "em", "s", "code", "pre", "blockquote", "span", "a", "div"}
    assert {name for _, attributes in page.elements for name in attributes} <= {"class", "href", "title", "rel"}
    assert all(link.startswith("http://") for link in page.values("href"))


def test_a_mail_keeps_its_looks_and_no_address_or_handler():
    mail = '<base href=//a><link rel=preconnect href=//a><p style="color:red" onclick=a()><a href=//a ping=//a>Hi<![x['
    page = Html(inert_html(mail))
    assert page.elements[3:5] == [("p", {"style": "color:red"}), ("a", {"title": "//a"})]
    assert not page.tags & {"base", "link"}


@quick
@given(hostile)
def test_any_text_stays_text_in_markdown(text):
    cell = markdown.text(f"a{text}a")
    page = Html(MarkdownIt().enable(["table", "strikethrough"]).render(f"| h |\n|---|\n| {cell} |\n\n- {cell}"))
    assert page.tags == {"table", "thead", "tbody", "tr", "th", "td", "ul", "li"}
    assert page.text.replace("\N{WORD JOINER}", "").count(" ".join(printable(f"a{text}a").split())) >= 2
    assert not re.search(r"@\w|://|www\.|GH-1", page.text)


@pytest.mark.parametrize("text", ["a@_b.example", ":+1:", "GH-12", "#12"])
def test_what_a_renderer_would_link_or_draw_is_kept_apart(text):
    assert text not in Html(MarkdownIt().render(markdown.text(text))).text


@quick
@given(hostile)
def test_no_text_is_mermaids_syntax(text):
    *_, statement = lines = sequence_diagram(rows(report(text))).splitlines()
    assert len(lines) == 4
    assert re.fullmatch(r"    Note over app: ([\w .,/()→…-]|#\d+;)+", statement)


def test_many_effects_of_one_call_are_counted_and_hide_neither_its_fault_nor_its_evidence():
    call = {"method": "POST", "path": "/v1/refunds", "status": 500, "write": True, "fault": "error_after"}
    effect = (
        "effect",
        {"name": "refund.issued", "id": "re", "record": "r", "amount": 5, "currency": "usd"},
        {"cause": 0},
    )
    trace = rows(("call", call, {"service": "stripe"}), *[effect] * 9)
    diagram = sequence_diagram(trace, marks={9: [("violated", "Once")]})
    assert diagram.endswith("and 3 more effects<br/>Fault#58; error_after<br/>Evidence#58; Once\n")


def test_a_long_diagram_stops_within_mermaids_limit_and_says_so():
    diagram = sequence_diagram(rows(*[report("x" * 80)] * 1000))
    assert MAX_LENGTH * 0.9 < len(diagram) < 50_000 and "The trace goes on" in diagram


@pytest.mark.slow
def test_the_summary_and_the_diagram_tell_a_rehearsal(tmp_path):
    rehearse_mixed(tmp_path)
    receipt, summary = read_receipt(tmp_path / "out"), greenroom(tmp_path, "summary", "out")
    assert summary.status == 0 and summary.out.startswith("## ✗ violated: refunds 1.10\n")
    for words in ("1 held, 1 violated, 1 inconclusive", "| ✗ violated (harm) | Refunds once |", "```mermaid"):
        assert words in summary.out
    assert "Checkpoints are app-reported." in summary.out
    page = Html((tmp_path / "out/receipt.html").read_text())
    assert "Maria approves endings: This gate met no" in page.text.partition("Date and versions")[0]
    assert "made it 2. Amounts here are in minor units" in page.text and "watched 0.0 s" not in page.text
    assert "The scenario completes. Warning. stripe refused" in page.text
    diagram = greenroom(tmp_path, "trace", receipt["runs"][1]["id"], "--mermaid", "--key", "case-2").out
    assert diagram.startswith("sequenceDiagram\n") and "Note over app: App started" in diagram
    assert len(re.findall(r"app->>stripe: POST /v1/refunds → 200<br/>Refunded #36;12.00", diagram)) == 2
    assert greenroom(tmp_path, "trace", "--mermaid").status == 2
    file = tmp_path / "out/receipt.json"
    file.write_text(file.read_text().replace('"verdict": "held"', '"verdict": "<b>"'))
    broken = greenroom(tmp_path, "summary", "out")
    assert (broken.status, broken.out, "greenroom verify" in broken.err) == (2, "", True)
