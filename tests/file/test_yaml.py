"""How the bytes and the YAML of a file are read."""

import codecs
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from greenroom.errors import InputError
from greenroom.play.file import resolve_step
from greenroom.play.file.source import LARGEST_FILE

PLAIN = """\
app:
  command: ./app
scenarios:
  - name: Zoë cancels
    steps:
      - ticket:
          from: zoe@example.com
          body: |
            Two
            lines\twith a tab
"""
HEAD = "app: {command: ./app}\nscenarios: [{name: one}]\n"


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"),
        PLAIN.encode("utf-16-le"),
        PLAIN.encode("utf-32"),
        PLAIN.replace("name: ", "name:\t").replace("./app", "./app\t# starts it").encode(),
        PLAIN.replace("steps:", "steps:\t").encode(),
        (PLAIN + "...\n---\n").encode(),
    ],
)
def test_each_way_of_saving_gives_the_same_scenario(folder, data):
    rehearsal = folder.load(data)
    (scenario,) = rehearsal.scenarios
    assert (rehearsal.app.command, scenario.name, scenario.steps[0].line) == ("./app", "Zoë cancels", 6)
    assert scenario.steps[0].fields["body"] == "Two\nlines\twith a tab\n"


def test_json_is_yaml(folder):
    written = {"app": {"command": "./app"}, "scenarios": [{"name": "smile \U0001f600"}]}
    assert folder.first(json.dumps(written, indent="\t")).name == "smile \U0001f600"


def test_yaml_1_1_words_are_text_even_under_its_directive(folder):
    text = f"%YAML 1.1\n---\n{HEAD}vars: {{a: no, b: on, c: 1:30, d: !!str 12}}"
    assert folder.first(text).vars == {"a": "no", "b": "on", "c": "1:30", "d": "12"}


@pytest.mark.parametrize(
    ("tail", "line", "words"),
    [
        ("vars:\n\ta: 1", 4, "indented with a tab"),
        ("vars:\n\u00a0\u00a0a: 1", 4, "non-breaking"),
        ("vars:\n  a:\u00a01\n  b: 2", 4, "non-breaking"),
        ("vars:\n  a: \u201cPlease cancel\u201d", 4, "curly quotes"),
        ("vars:\n  a: \u201cnote: this\u201d", 4, "curly quotes"),
        ("vars:\n  a: 1\n  a: 2", 5, "'a' is already on line 4"),
        ("vars: {1: a, '1': b}\n", 3, "already on line 3"),
        ("---\nvars: {}", 4, "second YAML document"),
        ("vars: {a: Hello, world}", 3, "'world' stands alone"),
        ("vars: {a: 1,200}", 3, "write numbers without them"),
        ("vars: {a:1}", 3, "space after the colon"),
        ("vars:\n  channel: #approvals\n", 4, 'Write "#approvals"'),
        ("vars: {a: ${key}}", 3, "needs quotes"),
        ("vars: {a: 1\nchecks: []", 3, "not closed"),
        ("vars:\n  a: 'open\n  b: 2\n", 4, "never closed"),
        ('vars:\n  a: "C:\\work"', 4, "backslash"),
        ("vars:\n  a: Re: cancel", 4, "in quotes"),
        ("vars:\n  a: @maria", 4, "in quotes"),
        ("vars:\n  a: &first 1\n  b: *frist", 5, "Did you mean 'first'?"),
        ("vars: &all {a: *all}", 3, "contains itself"),
        ("vars:\n  a: !!python/name:os.getcwd ''", 4, "tags are not supported"),
        ("vars:\n  a: {<<: 1}", 4, "merges mappings"),
        ("vars:\n  [a]: 1", 4, "a key must be text"),
        ("vars:\n  a: \x07", 4, "U+0007"),
        ('vars:\n  a: "\\ud83d"', 4, "half of a character"),
        ('vars:\n  a: "\\UFFFFFFFF"', 4, "beyond Unicode"),
        ("...\n%YAML 1.7\n---\na: 1", 4, "not valid YAML 1.2"),
        ("<<<<<<< HEAD\nvars: {}\n=======\n", 3, "merge conflict"),
        ("vars:\n  a: " + "[" * 60 + "]" * 60, 4, "deeper than the limit"),
        ("vars:\n  a: " + "[" * 20_000, 4, "deeper than the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_slip_in_the_yaml_is_named_with_its_line(folder, tail, line, words):
    assert any(m.startswith(f"greenroom.yaml:{line}: ") and words in m for m in folder.mistakes(HEAD + tail))


def test_another_encoding_is_not_guessed(folder):
    folder.refuses(PLAIN.encode("cp1252"), 4, "0xEB", "Save the file as UTF-8")


@pytest.mark.parametrize("text", ["", "# only a comment\n", "---\n"])
def test_an_empty_file(folder, text):
    folder.refuses(text, 1, "the file is empty")


def test_a_file_over_the_limit(folder):
    assert "larger than the limit of 4 MiB" in folder.mistakes(b"#" * (LARGEST_FILE + 1))[0]


def test_merge_keys_give_way_to_own_keys_and_to_earlier_merges(folder):
    text = """
    x-first: &first {post: /first, expect: 200}
    x-second: &second {post: /second, expect: 201, save: it}
    app: {command: ./app}
    scenarios: [{name: one, steps: [{http: {expect: 202, <<: [*first, *second]}}]}]
    """
    assert resolve_step(folder.first(text).steps[0], {}, None)[1] == {"post": "/first", "expect": 202, "save": "it"}


def test_a_mistake_in_an_anchor_is_reported_once_where_it_is_written(folder):
    text = "x-a: &a {mark: {name: m, sav: x}}\napp: {command: a}\nscenarios:\n"
    folder.refuses(text + "- {name: a, steps: [*a]}\n- {name: b, steps: [*a]}", 1, "Did you mean 'save'?")


def test_aliases_cannot_grow_without_bound(folder):
    lines = ["x-0: &a0 [x]", *(f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12))]
    folder.refuses("\n".join(lines), 7, "over the limit of 1,000,000 values")


def test_aliases_cannot_nest_without_bound(folder):
    lines = ["x-0: &a0 [x]", *(f"x-{n}: &a{n} [*a{n - 1}]" for n in range(1, 2000))]
    folder.refuses("\n".join(lines), 51, "deeper than the limit")


_WORDS = """name key refs vars seed extends clock faults steps recover checks when do http post json form headers save
expect wait effect where exit mark together advance to next_billing click user button decision call service fault never
any record has gate approvers before saved stripe slack users customers id created command ready env webhooks
/x ${key} ${a} ${a.b} ${ money.out 1.10 007 -1d empty a b"""
_SCALARS = st.sampled_from([*_WORDS.split(), "", None, True, 0, 1.5, -1])
_VALUES = st.recursive(
    _SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_WORDS.split()), inner, max_size=3),
    max_leaves=8,
)


def _sound_file():
    steps = [
        {"http": {"post": "/x", "json": {}, "headers": {"a": "b"}, "save": "a", "key": "k", "expect": [200]}},
        {"wait": {"effect": "money.out", "where": {"amount": 1}, "settle": False}},
        {"together": [{"mark": "m"}, {"advance": {"to": {"next_billing": "${a.json.id}"}}}]},
        {"call": {"service": "stripe", "post": "/v1/refunds", "form": {"a": 1}}},
        {"click": {"user": "maria", "button": "Yes", "decision": "approve", "target": "UM"}},
        {"fault": {"when": "stripe * **", "do": "slow"}},
    ]
    checks = [{"name": "c", "any": [{"gate": ["money.out"], "approvers": ["maria"], "before": "m"}]}]
    one = {"name": "s", "key": "k", "refs": ["UM"], "vars": {"b": 1}, "steps": steps, "checks": checks}
    seed = {
        "extends": "empty",
        "clock": "2026-01-01",
        "slack": {"users": [{"id": "UM", "name": "maria", "created": "-1d"}]},
    }
    app = {"command": "a", "ready": "/", "webhooks": {"slack": "/"}, "env": {"A": "${b}"}}
    faults = [{"when": "effect money.out", "do": "slow"}]
    return {"workflow": {"name": "w"}, "seed": seed, "app": app, "scenarios": [one | {"faults": faults}]}


def _slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


def test_the_file_that_is_mangled_below_is_sound(folder):
    assert len(folder.first(json.dumps(_sound_file())).steps) == 6


@settings(max_examples=100, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(range(len(list(_slots(_sound_file()))))), _VALUES)
def test_any_value_anywhere_loads_or_is_refused_with_a_line(folder, slot, value):
    written = _sound_file()
    holder, key = list(_slots(written))[slot]
    holder[key] = value
    try:
        assert folder.load(json.dumps(written)).scenarios
    except InputError as error:
        assert str(error).startswith("greenroom.yaml:1: ")
