"""Steps and faults, as they are loaded."""

import pytest

from greenroom.play.file import resolve_step
from tests.file.support import scenario, step

JOB = "app: {command: ./job}\n"


def test_shorthands_become_long_forms_with_numbers_and_lines(folder):
    body = """
    steps:
      - restart
      - kill:
      - mark: 1.10
      - advance: 2h
      - together:
          - start
          - wait: {quiet: 1s, settle: False}
      - together: {steps: [kill], timeout: 3s}
    recover:
      - http: {post: /resume}
    """
    planned = folder.first(scenario(body))
    steps = [*planned.steps, *planned.steps[4].children, *planned.recover]
    assert [(each.do, each.number, each.line, each.fields) for each in steps] == [
        ("restart", "1", 5, {}),
        ("kill", "2", 6, {}),
        ("mark", "3", 7, {"name": "1.10"}),
        ("advance", "4", 8, {"by": "2h"}),
        ("together", "5", 9, {}),
        ("together", "6", 12, {"timeout": "3s"}),
        ("start", "5.1", 10, {}),
        ("wait", "5.2", 11, {"quiet": "1s", "settle": False}),
        ("http", "recover.1", 14, {"post": "/resume"}),
    ]


def test_the_key_of_a_together_is_its_steps_default(folder):
    (together,) = folder.first(step("together: {key: '${key}-b', steps: [restart, kill: {key: c}]}")).steps
    assert [resolve_step(child, {}, "case-1")[0].key for child in together.children] == ["case-1-b", "c"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("restrat", "Did you mean 'restart'?"),
        ("mark done", "Put a colon and a space after 'mark'"),
        ("{post: /a}", "a field of the step 'http'"),
        ("{http: {post: /a}, save: it}", "'save' stands beside 'http', and belongs inside it"),
        ("{restart: , command: ./new}", "'command' stands beside 'restart'"),
        ("{ticket: 1, reply: {body: a}}", "'ticket' stands beside 'reply'"),
        ("{mark: a, settle: false}", "'mark: {name: ..., settle: ...}'"),
        ("{kill: , start: }", "two steps in one item"),
        ("3", "a step is 3"),
        ("wait: parked", "{checkpoint: done}"),
        ("mark", "'mark' needs 'name'"),
        ("mark: 'checkpoint:a'", "read this mark as a checkpoint"),
        ("exec: {}", "'exec' needs 'command'"),
        ("exec: {command: a, expect: 256}", "from 0 to 255"),
        ("exec: {command: a, until: {headers.a: b}}", "has no 'headers'"),
        ("email: {from: ana@example.com, to: support, body: Hi}", "not an e-mail address"),
        ("say: {user: maria, channel: aprovals, text: Hi}", "Did you mean 'approvals'"),
        ("say: {user: maria, channel: approvals, text: Hi, thread: '1.1', message: Hi}", "Keep one"),
        ("command: {user: maria, command: refund}", "Write '/refund'"),
        ("submit: {user: mario}", "Did you mean 'maria'"),
        ("fault: {when: webhook sqare payment.created, do: drop}", "Did you mean 'square'"),
        ("http: {get: /a, until: {}}", "'until' is empty"),
        ("http: {get: /a, until: {state: done}}", "write 'json.state'"),
        ("http: {get: /a, until: {text: {matches: '('}}}", "regular expression"),
        ("http: {post: /a, until: {status: 200}, decision: approve, user: maria}", "a decision is made once"),
        ("kill: {process: worker}", "has no process 'worker'"),
        ("http: {pots: /a}", "Did you mean 'post'?"),
        ("http: {json: {}}", "needs one of: get, post"),
        ("http: {get: /a, post: /a}", "not both"),
        ("http: {get: a}", "Write '/a'"),
        ("http: {get: //a}", "starts with one /"),
        ("http: {get: '/a#b'}", "Percent-encode"),
        ("http: {post: /a, json: {}, form: {}}", "one body"),
        ("http: {get: /a, headers: {a b: c}}", "not a header's name"),
        ('http: {get: /a, headers: {a: "b\\nc"}}', "line break"),
        ("http: {get: /a, expect: ok}", "must be a whole number or a list, not 'ok'"),
        ("http: {get: /a, expect: [200, ok]}", "'expect[1]' must be a whole number"),
        ("http: {get: /a, expect: 2020}", "from 100 to 599"),
        ("http: {get: /a, expect: []}", "from 100 to 599"),
        ("http: {get: /a, timeout: 0s}", "longer than zero"),
        ("http: {get: /a, settle: 1}", "with its unit"),
        ("http: {get: /a, save: a.b}", "cannot stand in"),
        ("http: {get: /a, save: key}", "already has a meaning"),
        ("http: {get: /a, save: PORT}", "already has a meaning"),
        ("http: {post: /a, decision: approve}", "needs 'user'"),
        ("http: {post: /a, user: ben}", "part of a decision"),
        ("http: {post: /a, decision: aprove, user: ben}", "Did you mean 'approve'?"),
        *(
            (f"click: {{user: maria, button: Go, {field}}}", "part of a decision")
            for field in ("amount: 1", "target: sub_ana", "reject_button: No")
        ),
        ("click: {user: maria, button: Go, decision: approve, amount: 48.00}", "minor units"),
        ("click: {user: maria, button: Go, decision: approve, amount: -1}", "negative"),
        ("click: {user: maria, button: Go, decision: approve, amount: }", "'amount' has no value"),
        ("click: {user: maria, button: Go, decision: approve, target: sub_anna}", "Did you mean 'sub_ana'?"),
        ("click: {user: mria, button: Go}", "Did you mean 'maria'?"),
        ("ticket: {from: Ana}", "not an e-mail address"),
        ("ticket: {form: ana@example.com}", "Did you mean 'from'?"),
        ("reply: {body: a}", "needs 'from' or 'ticket'"),
        ("wait: {}", "needs one of: checkpoint"),
        ("wait: {checkpoint: a, where: {}}", "narrows an 'effect'"),
        ("wait: {effect: refund.isued}", "Did you mean 'refund.issued'?"),
        ("wait: {effect: refund.issued, where: {amuont: 1}}", "Did you mean 'amount'?"),
        ("wait: {effect: refund.issued, where: {charge: ch_anna}}", "Did you mean 'ch_ana'?"),
        ("wait: {exit: 0}", "only a job exits"),
        ("wait: {exit: 256}", "from 0 to 255"),
        ("advance: 5", "not a duration"),
        ("advance: {by: 1d, to: {next_billing: sub_ana}}", "not both"),
        ("advance: {to: {next_billing: sub_anna}}", "Did you mean 'sub_ana'?"),
        ("advance: {to: {next_billing: cus_ana}}", "is a customer, not a subscription"),
        ("call: {service: strpe, post: /v1/refunds}", "Did you mean 'stripe'?"),
        ("call: {service: stripe, post: /v1/refund}", "Did you mean '/v1/refunds'?"),
        ("call: {service: stripe, put: /v1/refunds}", "That path takes GET, POST"),
        ("together: []", "has no steps"),
        ("together: [together: [kill]]", "cannot hold another"),
        ("together: [http: {get: /a, save: a}, http: {get: /b, save: a}]", "two steps of one 'together'"),
        ("mark: a, mark: a", "already set on line 5"),
    ],
)
def test_a_mistaken_step(folder, text, words):
    folder.refuses(step(text), 5, words)


@pytest.mark.parametrize(
    "text",
    [
        "click: {user: '@Maria', button: Go}",
        "click: {user: UMARIA, button: Go, decision: reject, target: stripe/subscription/sub_ana}",
        "advance: {to: {next_billing: sub_ana}}",
        "call: {service: zendesk, put: /api/v2/tickets/1.json, json: {}}",
        "call: {service: stripe, get: '/v1/charges?limit=1'}",
        "ticket: {from: a@example.com, save: t}, call: {service: zendesk, put: '/api/v2/tickets/${t.id}.json'}",
        "http: {get: /a, save: r}, http: {get: '${r.json.url}', expect: '${r.status}', headers: '${r.json.headers}'}",
        "http: {get: /a, save: r}, advance: {to: {next_billing: '${r.json.id}'}}",
        "http: {get: /a, save: r}, wait: {effect: '${r.json.a}', where: {amount: '${r.json.b}'}}",
        "http: {get: /a, save: r}, fault: {when: 'stripe POST /v1/refunds/${r.json.id}', do: slow}",
    ],
)
def test_a_sound_step(folder, text):
    assert len(folder.first(step(text)).steps) == 1 + text.count("save: ")


def test_a_click_needs_a_slack_webhook_and_a_job_may_be_awaited(folder):
    folder.refuses(step("click: {user: maria, button: Go}", head=JOB), 5, "webhooks: {slack: /path}")
    assert folder.first(step("wait: {exit: 3}", head=JOB)).steps[0].fields == {"exit": 3}


def test_a_target_names_one_record(folder):
    body = """
    steps: [click: {user: maria, button: Go, decision: approve, target: ch_ana}]
    seed: {square: {customers: [{id: ch_ana, given_name: Ana}]}}
    """
    folder.refuses(scenario(body), 4, "several records", "stripe/charge/ch_ana")


def test_a_mistake_is_on_the_line_of_its_field(folder):
    folder.refuses(scenario("steps:\n- http:\n    post: /a\n    expect:\n      - 200\n      - ok"), 9, "'expect[1]'")


def test_a_mistaken_step_still_saves_and_marks(folder):
    body = "steps: [htp: {save: r}, http: {get: '/${r.json}'}]\nchecks: [{name: a, saved: r, has: {status: 200}}]"
    folder.refuses(scenario(body), 4, "Did you mean 'http'?")


@pytest.mark.parametrize("text", ["kill", "start", "restart", "mark: a", "together: [kill]"])
def test_recovery_holds_no_restart_or_mark(folder, text):
    folder.refuses(scenario(f"recover: [{text}]"), 4, "'recover' plays after every restart")


@pytest.mark.parametrize(
    ("when", "spelled"),
    [
        ("stripe POST /v1/refunds", None),
        ("stripe * /v1/subscriptions/*", None),
        ("stripe DELETE /v1/subscriptions/sub_ana", None),
        ("stripe * **", None),
        ("square POST /v2/gift-cards/**", None),
        ("square GET /v2/refunds/*", None),
        ("slack POST /api/chat.postMessage", None),
        ("effect money.out", None),
        ("zendesk POST /api/v2/tickets.json", "zendesk POST /api/v2/tickets"),
        ("zendesk PUT /api/v2/tickets/*.json", "zendesk PUT /api/v2/tickets/*"),
    ],
)
def test_a_fault_is_spelled_as_calls_are(folder, when, spelled):
    fault = f"{{when: '{when}', do: slow}}"
    planned = folder.first(scenario(f"faults: [{fault}]\nsteps: [fault: {fault}]"))
    assert planned.faults[0].when == resolve_step(planned.steps[0], {}, None)[0].when == (spelled or when)


@pytest.mark.parametrize("shape", ["faults: [{%s}]", "steps: [fault: {%s}]"])
@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ("when: strpe POST /v1/refunds, do: slow", "Did you mean 'stripe'?"),
        ("when: stripe POST /v1/refund, do: slow", "Did you mean '/v1/refunds'?"),
        ("when: stripe * /v9/**, do: slow", "has no route"),
        ("when: stripe PATCH /v1/refunds, do: slow", "That path takes"),
        ("when: 'stripe GET /v1/refunds/{id}', do: slow", "Write * for any one segment"),
        ("when: smtp, do: slow", "takes defer"),
        ("when: effect money.out, do: rate_limt", "Did you mean 'rate_limit'?"),
        ("when: effect money.out, do: slow, times: alway", "a whole number or 'retries' or 'always'"),
        ("when: effect money.out, do: refuse", "needs the vendor's error 'code'"),
    ],
)
def test_a_mistaken_fault(folder, shape, fields, words):
    folder.refuses(scenario(shape % fields), 4, words)
