from tests.cli.support import ODD_NAME, greenroom


def test_json_has_the_twins_totals_beside_what_the_app_reported(mixed):
    (summary,) = greenroom(mixed.folder, "case", "case-2", "--json").json
    assert (summary["run"], summary["verdict"]) == (mixed.runs[1]["id"], "violated")
    assert summary["money"]["totals"]["usd"]["refunded"] == 2400
    assert [(fact["name"], fact["basis"]) for fact in summary["checkpoints"]] == [("done", "app-reported")]


def test_the_text_labels_the_apps_word_and_keeps_it_text(mixed):
    result = greenroom(mixed.folder, "case", "case-2", "--run", mixed.runs[1]["id"][:8])
    assert result.status == 0
    assert f"{ODD_NAME}  ✗ violated" in result.out
    assert "Total  usd: 2400 refunded\n" in result.out
    assert "Checkpoints (app-reported)" in result.out
    assert "[bold]x[/bold] \\x1b[2J" in result.out


def test_money_that_may_be_of_another_case_is_shown_apart(mixed):
    out = greenroom(mixed.folder, "case", "left-case").out
    assert "refund.issued" in out.partition("Perhaps of another case")[2]
    assert "Total" not in out


def test_an_unknown_key_is_no_error_and_an_unknown_run_is(mixed):
    result = greenroom(mixed.folder, "case", "case-1", "--run", mixed.runs[1]["id"], "--json")
    assert (result.status, result.json, result.err) == (0, [], "That run has no key 'case-1'.\n")
    for arguments in (["case-1", "--run", "nothing"], ["\udcff"]):
        assert greenroom(mixed.folder, "case", *arguments).status == 2
