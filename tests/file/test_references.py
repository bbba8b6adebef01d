"""What checks name is held against the scenario and the seed."""

import pytest

from tests.file.support import APP, scenario

STEPS = (
    "steps: [mark: parked, http: {post: /a, save: answer, decision: approve, user: ops@example.com},"
    " call: {service: stripe, post: /v1/products, form: {id: prod_new, name: New}}]"
)


def check(fields):
    return scenario(f"checks: [{{name: it, {fields}}}]\n{STEPS}")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ("never: refund.isued", "Did you mean 'refund.issued'?"),
        ("never: money.out, before: prked", "Did you mean 'parked'?"),
        ("any: [{never: money.out, after: prked}]", "Did you mean 'parked'?"),
        ("saved: anser, has: {status: 200}", "Did you mean 'answer'?"),
        ("saved: answer.json, has: {a: 1}", "put the path in 'has'"),
        ("never: money.out, where: {customer: '${anser.json}'}", "Did you mean 'answer'?"),
        ("never: money.out, where: {customer: cus_anna}", "Did you mean 'cus_ana'?"),
        ("never: money.out, where: {customer: {in: [cus_ana, cus_ben]}}", "no customer 'cus_ben'"),
        ("never: money.out, where: {customer: 12}", "no customer '12'"),
        ("never: money.out, where: {customer: sub_ana}", "is a subscription, not a customer"),
        ("never: money.out, where: {amount: 48.00}", "minor units"),
        ("never: money.out, where: {id: ch_anna}", "Did you mean 'ch_ana'?"),
        ("gate: [{effect: refund.issued, where: {charge: ch_anna}}]", "Did you mean 'ch_ana'?"),
        ("record: stripe/subscription/sub_anna, unchanged: true", "Did you mean 'sub_ana'?"),
        ("record: stripe/subscriptions/sub_ana, unchanged: true", "Did you mean 'subscription'?"),
        ("record: stripe/customer/sub_ana, unchanged: true", "Did you mean 'stripe/subscription/sub_ana'?"),
        ("record: stripe/subscription/sub_ana, has: {staus: active}", "Did you mean 'status'?"),
        ("record: stripe/subscription/sub_ana, has: {zzz: 1}", "has no field 'zzz'"),
        ("record: square/payment/pay_ana, has: {amount_money.amont: 1}", "Did you mean 'amount'?"),
        ("never: message.posted, where: {channel: '#aprovals'}", "Did you mean 'approvals'?"),
        ("never: message.posted, where: {channel: CAPPROVALS}", "Write 'approvals'"),
        ("never: message.posted, where: {channel: '@maria'}", "Write 'maria'"),
        ("gate: money.out, approvers: [mria]", "Did you mean 'maria'?"),
    ],
)
def test_an_unknown_name_is_refused(folder, fields, words):
    folder.refuses(check(fields), 4, words)


@pytest.mark.parametrize(
    "fields",
    [
        "never: money.out, after: parked, before: 'checkpoint:anything'",
        "never: refund.issued, where: {charge: pay_ana}",
        "never: money.out, where: {customer: '${answer.json.id}', amount: '${answer.json.amount}'}",
        "never: money.out, where: {customer: cus_NffrFeUfNV2Hib}",
        "record: zendesk/ticket/12, has: {status: solved}",
        "record: 'zendesk/ticket/${answer.json.id}', has: {anything: 1}",
        "record: 'square/gift_card/gftc:00113070ba5745f0b2377c1b9570cb03', has: {state: ACTIVE}",
        "record: stripe/product/prod_new, has: {name: New}",
        "record: stripe/subscription/sub_ana, has: {metadata.case: a, items.data.0.quantity: 1}",
        "record: square/payment/pay_ana, has: {refunded_money.amount: 900}",
        "never: message.posted, where: {channel: {in: ['#Approvals', maria]}}",
        "gate: money.out, approvers: [maria, UMARIA, ops@example.com]",
    ],
)
def test_what_is_seeded_or_can_come_to_exist_is_accepted(folder, fields):
    assert [each["name"] for each in folder.first(check(fields)).checks] == ["it"]


def test_a_slip_in_a_seeded_id_that_looks_generated(folder):
    body = """
    checks: [{name: it, never: money.out, where: {customer: cus_NffrFeUfNV2Hbi}}]
    seed: {stripe: {customers: [{id: cus_NffrFeUfNV2Hib}]}}
    """
    folder.refuses(scenario(body), 4, "Did you mean 'cus_NffrFeUfNV2Hib'?")


def test_an_id_longer_than_any_vendors_is_not_taken_for_a_generated_one(folder):
    folder.refuses(check(f"never: money.out, where: {{customer: cus_{'A1' * 200}}}"), 4, "the seed has no customer")


def test_a_file_check_whose_mark_one_scenario_lacks_names_both_lines(folder):
    text = f"{APP}checks:\n- {{name: it, never: money.out, before: m}}\nscenarios:\n- {{name: a, steps: [mark: m]}}\n"
    folder.refuses(text + "- name: b", 3, "in the scenario 'b' (line 6), no step sets the mark 'm'")


def test_a_file_checks_own_mistake_is_told_once(folder):
    folder.refuses(
        f"{APP}checks: [{{name: it, never: mony.out}}]\nscenarios: [name: a, name: b]", 2, ": Unknown effect"
    )


def test_check_names_differ_within_a_scenario(folder):
    head = APP + "checks: [{name: it, never: money.out}]\n"
    folder.refuses(scenario("checks: [{name: it, never: mail.sent}]", head=head), 5, "on line 2 is also named 'it'")


def test_a_checks_name_is_known_before_the_run(folder):
    folder.refuses(scenario(f"checks: [{{name: '${{answer.text}}', never: money.out}}]\n{STEPS}"), 4, "before the run")
