"""`${...}`, at load and at play."""

import subprocess

import orjson
import pytest

from greenroom.play.file import PlannedStep, Unresolved, resolve_check, resolve_env, resolve_step
from greenroom.play.file.templates import Filler, Names, literal
from tests.file.support import APP, scenario, step

SAVED = {"r": {"status": 200, "headers": {"location": "/b"}, "json": {"items": [{"id": 7}, {"id": 8}], "none": None}}}


def filled(do, fields, names=SAVED):
    return resolve_step(PlannedStep(do, "1", 1, fields), names, "case-1")


def played(folder, text, variables="{}"):
    planned = folder.first(scenario(f"key: case-1\nvars: {variables}\nsteps: [{text}]"))
    return resolve_step(planned.steps[0], planned.vars, planned.key)


def test_a_lone_name_keeps_its_type_and_one_in_text_becomes_text():
    body = ["${r.json.items.0.id}", "#${r.json.items[-1].id}", "${ r.json.items.1 }", "${r.headers.Location}"]
    assert filled("http", {"post": "/a", "json": body})[0].json_body == [7, "#8", {"id": 8}, "/b"]


def test_filled_in_text_is_not_read_again(folder):
    fields = {"post": "/a", "json": ["${a}", "x${a}", "${b}", "$${key} $5"]}
    names = {"a": "${key}", "b": {"${key}": "$${"}}
    assert filled("http", fields, names)[0].json_body == ["${key}", "x${key}", {"${key}": "$${"}, "${key} $5"]
    assert played(folder, "http: {post: /a, json: '${b}'}", "{a: '$${key}', b: '${a}'}")[0].json_body == "${key}"


def test_key_is_the_steps_own():
    own, fields = filled("http", {"post": "/a", "json": {"${key}": "${key}"}, "key": "${key}-b"})
    assert (own.key, fields["json"]) == ("case-1-b", {"case-1-b": "case-1-b"})
    assert filled("restart", {})[0].key == "case-1"


def test_numbers_are_numbers_in_json_and_keep_their_spelling_in_text(folder):
    text = "http: {post: '/${v}', json: {a: 1.10, b: '${v}', c: 'v${v}', d: True}, headers: {X-V: '${v}', X-N: 007}}"
    request, fields = played(folder, text, "{v: 1.10}")
    assert orjson.dumps(fields["json"]) == b'{"a":1.1,"b":1.1,"c":"v1.10","d":true}'
    assert (request.post, request.headers) == ("/1.10", {"X-V": "1.10", "X-N": "007"})


def test_a_form_is_all_text(folder):
    request, _ = played(folder, "http: {post: /a, form: {a: 1.10, b: [1, true], c: {d: +1555, e: null}}}")
    assert request.form == {"a": "1.10", "b": ["1", "true"], "c": {"d": "+1555", "e": ""}}


def test_where_and_has_keep_a_spelling_that_a_number_would_lose(folder):
    wait, _ = played(folder, "wait: {effect: message.posted, where: {thread: 1767225600.000100, text: 12}}")
    assert wait.where == {"thread": "1767225600.000100", "text": 12}
    (check,) = folder.first(scenario("checks: [{name: true, checkpoint: 2, has: {a: 007, b: 7, c: True}}]")).checks
    assert (
        orjson.dumps(resolve_check(check, {})) == b'{"name":"true","checkpoint":"2","has":{"a":"007","b":7,"c":true}}'
    )


def test_a_saved_value_takes_the_type_of_its_field():
    reply, fields = filled("reply", {"ticket": "${a}", "body": "${b}"}, {"a": "12", "b": 34})
    assert (reply.ticket, reply.body, fields) == (12, "34", {"ticket": 12, "body": "34"})


@pytest.mark.parametrize(
    ("path", "value", "sent"),
    [
        ("/cases/${v}/close", "a/b?c#d e%", "/cases/a%2Fb%3Fc%23d%20e%25/close"),
        ("/cases?email=${v}&x=1", "a+b@example.com&admin=1", "/cases?email=a%2Bb@example.com%26admin%3D1&x=1"),
        ("/cases/${v}/close", "..", "/cases/%2E%2E/close"),
        ("${v}", "/cases/1?page=2", "/cases/1?page=2"),
        ("${v}/close", "/cases/1", "/cases/1/close"),
    ],
)
def test_a_value_cannot_change_the_shape_of_a_path(path, value, sent):
    assert filled("http", {"get": path}, {"v": value})[0].get == sent


@pytest.mark.parametrize("word", ["${v}", '"${v}"', "'${v}'", "''${v}", '"it\'s"${v}'])
def test_a_value_stays_one_word_of_a_command(word):
    value = "a b; echo 'c' \"$HOME\" `pwd` \\"
    command = filled("start", {"command": f"printf %s {word}"}, {"v": value})[0].command
    assert subprocess.run(command, shell=True, capture_output=True, text=True).stdout.removeprefix("it's") == value


@pytest.mark.parametrize(
    ("do", "fields", "words"),
    [
        ("mark", {"name": "${gone}"}, "nothing is named 'gone'"),
        ("mark", {"name": "${r.json.itmes}"}, "Did you mean 'items'?"),
        ("mark", {"name": "${r.json.items.2}"}, "has no item 2"),
        ("mark", {"name": "${r.status.code}"}, "is 200, so it has no 'code'"),
        ("mark", {"name": "a ${r.json}"}, "cannot stand inside text"),
        ("mark", {"name": "a ${r.json.none}"}, "cannot stand inside text"),
        ("reply", {"ticket": "${r.headers.location}", "body": "a"}, "comes from '${r.headers.location}'"),
        ("reply", {"ticket": "${r.json.none}", "body": "a"}, "'ticket' has no value"),
        ("http", {"get": "${r.status}"}, "not a path"),
        ("http", {"post": "/", "json": {"200": 1, "${r.status}": 2}}, "repeats the key"),
        ("wait", {"effect": "money.out", "where": {"customer": "${r.json.none}"}}, "nothing to match"),
    ],
)
def test_a_saved_value_that_does_not_fit(do, fields, words):
    with pytest.raises(Unresolved) as refusal:
        filled(do, fields)
    assert words in str(refusal.value)


@pytest.mark.parametrize("where", [{"charge": "${r.json.none}"}, {"amount": "${r.json}"}, {"charge": "${r.json.id}"}])
def test_a_check_that_could_never_match_is_unresolved(where):
    with pytest.raises(Unresolved, match=r"\$\{r\.json"):
        resolve_check({"name": "a", "never": "refund.issued", "where": where}, SAVED)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("http: {get: '/${kye}'}", "Did you mean 'key'?"),
        ("http: {get: '/${key'}", "with no }"),
        ("http: {get: '/${}'}", "does not hold a name"),
        ("http: {get: '/${r.json}'}, http: {get: /a, save: r}", "used before the step on line 5 saves it"),
        ("together: [http: {get: /a, save: r}, http: {get: '/${r.status}'}]", "used before"),
        ("http: {get: /a, save: r}, http: {get: '/${r.jsno.id}'}", "Did you mean 'json'?"),
        ("http: {get: /a, save: r}, http: {get: 'a/${r.status}'}", "not a path"),
        ("http: {get: /a, save: r}, http: {get: '/${r.status}', expect: ok}", "whole number"),
        ("http: {get: /a, save: r}, http: {get: '/${r.status}', jsno: '${r.json}'}", "Did you mean 'json'?"),
        ("http: {get: /a, save: r}, mark: '${r.text}'", "known before the run"),
        ("advance: '${key}'", "not a duration"),
    ],
)
def test_what_is_known_is_checked_at_load(folder, text, words):
    folder.refuses(step(text), 5, words)


def test_vars_and_the_key_use_each_other_and_a_scenario_overrides_the_file(folder):
    head = APP + "vars: {n: 1, url: '/cases/${key}', do: slow}\n"
    body = "key: 'case-${n}'\nvars: {n: 007}\nfaults: [{when: effect money.out, do: '${do}'}]"
    planned = folder.first(scenario(body, head=head))
    assert (planned.key, planned.vars["url"], planned.faults[0].do) == ("case-007", "/cases/case-007", "slow")


def test_a_var_that_needs_the_key_troubles_only_a_scenario_that_uses_it(folder):
    head = APP + "vars: {url: '/cases/${key}'}\n"
    assert folder.first(scenario("steps: [restart]", head=head)).vars == {}
    folder.refuses(scenario("steps: [http: {get: '${url}'}]", head=head), 5, "${url} needs ${key}")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("vars: {a: '${b}', b: '${a}'}", "need each other"),
        ("vars: {key: a}", "already has a meaning"),
        ("vars: {a.b: c}", "cannot stand in"),
        ("vars: {a: '${PORT}'}", "until a run starts"),
        ("steps: [mark: '${key}']", "has no 'key'"),
        ("faults: [{when: effect money.out, do: slow, nth: '${PORT}'}]", "armed before the run"),
        ("seed: {slack: {users: [{name: '${a}'}]}}\nvars: {a: b}", "not filled in within a seed"),
    ],
)
def test_a_mistake_with_vars(folder, body, words):
    folder.refuses(scenario(body), 4, words)


@pytest.mark.parametrize("double", ["'${v%d}${v%d}'", "['${v%d}', '${v%d}']"])
def test_vars_cannot_double_without_bound(folder, double):
    lines = ["vars:", f"  v0: {'x' * 1000}", *(f"  v{n + 1}: {double % (n, n)}" for n in range(40))]
    assert "over the limit of 4 MiB" in folder.mistakes(scenario("\n".join(lines)))[0]


def test_env_uses_the_wiring_vars_and_the_environment(folder, monkeypatch):
    monkeypatch.setenv("TEAM", "billing")
    head = "app: {command: a, env: {A: '${PORT}', B: '${TEAM}-${v}', C: '$${HOME}', D: '${v}'}}\n"
    rehearsal = folder.load(scenario("vars: {v: 1.10}", head=head))
    env = resolve_env(rehearsal.app.env, {**rehearsal.scenarios[0].vars, "PORT": 80})
    assert env == {"A": "80", "B": "billing-1.10", "C": "${HOME}", "D": "1.10"}


def test_env_cannot_pass_on_a_real_credential(folder, monkeypatch):
    secret = "xoxb-" + "1234567890" * 2
    monkeypatch.setenv("REAL", secret)
    (mistake,) = folder.mistakes(scenario("key: k", head="app: {command: a, env: {A: '${REAL}'}}\n"))
    assert "real credential" in mistake and secret not in mistake
    with pytest.raises(Unresolved, match="real credential"):
        resolve_env({"A": "${REAL}"}, {})


def test_literal_data_is_the_same_once_it_is_filled_in_keys_too():
    data = {"${a}": ["${b}", "$${c}", 1, None], "plain": {"x": "cost ${"}}
    filler = Filler(Names({"a": "other", "b": "other"}))
    assert (filler.fill(literal(data)), filler.problems) == (data, [])
