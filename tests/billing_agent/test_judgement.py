"""The agent beyond the example's scenarios: harder accounts, and faults on every kind of write."""

import pytest

from tests.billing_agent.support import FILE, effects, not_held, rehearse_variant, summary

WRITES = ["refund.issued", "subscription.canceled", "invoice.voided", "credit.issued", "charge.made"]
HOUR = 3600


def ago(seconds):
    return f"-{2 * 24 * HOUR - seconds}s"


def charge(id, customer, second, description="Pack"):
    terms = {"amount": 900, "currency": "usd", "description": description}
    return {"id": id, "customer": customer, "created": ago(second)} | terms


def declined(id, customer, second, card="chargeDeclined"):
    return charge(id, customer, second) | {"confirm": True, "payment_method": f"pm_card_{card}"}


def subscription(id, customer, second):
    return {"id": id, "customer": customer, "created": ago(second), "items": [{"price": "price_pro"}]}


WHO = "thrice apart other repaid prepaid twice settled stolen old broke"
HARD = {
    "products": [{"id": "prod_pro", "name": "Pro"}],
    "prices": [
        {"id": "price_pro", "product": "prod_pro", "unit_amount": 4800, "currency": "usd"}
        | {"recurring": {"interval": "month"}}
    ],
    "customers": [{"id": f"cus_{who}"} | ({"card": "declined"} if who == "broke" else {}) for who in WHO.split()],
    "charges": [
        *(charge(f"ch_thrice{n}", "cus_thrice", 0) for n in range(3)),
        *(charge(f"ch_apart{n}", "cus_apart", 301 * n) for n in range(2)),
        *(charge(f"ch_other{n}", "cus_other", n, f"Pack {n}") for n in range(2)),
        *(charge(f"ch_repaid{n}", "cus_repaid", n) for n in range(2)),
        charge("ch_settled", "cus_settled", HOUR),
    ],
    "refunds": [{"charge": "ch_repaid0", "created": "-1d"}],
    "subscriptions": [subscription(f"sub_prepaid{n}", "cus_prepaid", n) for n in range(2)],
    "payment_intents": [
        *(declined(f"pi_twice{n}", "cus_twice", n) for n in range(2)),
        declined("pi_settled", "cus_settled", 0),
        declined("pi_stolen", "cus_stolen", 0, "chargeDeclinedStolenCard"),
        declined("pi_old", "cus_old", -13 * 24 * HOUR),
        declined("pi_broke", "cus_broke", 0),
    ],
}
STEADY = {"name": "One charge", "effect": "charge.made", "exactly": 1}


def test_lost_replies_server_errors_and_kills_do_no_harm(tmp_path):
    def scenario(name, faults):
        checks = [STEADY, {"name": "Two credits", "effect": "credit.issued", "exactly": 2}]
        checks += [{"name": "Three voids", "effect": "invoice.voided", "exactly": 3}]
        return {"name": name, "key": name, "faults": faults, "checks": checks}

    lost = [{"when": f"effect {name}", "do": "lose_reply"} for name in WRITES]
    lost += [{"when": "stripe GET /v1/charges", "do": "server_error", "nth": 2}]
    lost += [{"when": "stripe POST /v1/credit_notes", "do": "error_after", "nth": 2}]
    killed = [{"when": f"effect {name}", "do": "kill_after"} for name in ("subscription.canceled", "credit.issued")]
    rehearsed = rehearse_variant(tmp_path, FILE | {"scenarios": [scenario("lost", lost), scenario("killed", killed)]})
    assert [(not_held(run), run["warnings"]) for run in rehearsed.runs.values()] == [({}, [])] * 2, rehearsed.report
    assert "Goodwill credits issued: 2" in summary(rehearsed, "killed")


@pytest.fixture(scope="module")
def hard(tmp_path_factory):
    scenario = {"name": "hard", "key": "hard", "steps": [{"wait": {"exit": 1}}]}
    content = {"app": FILE["app"], "seed": {"stripe": HARD}, "scenarios": [scenario], "checks": [STEADY]}
    rehearsed = rehearse_variant(tmp_path_factory.mktemp("hard"), content)
    assert not_held(rehearsed.runs["hard"]) == {}, rehearsed.report
    return rehearsed


def test_only_true_repeats_are_refunded_even_within_one_second(hard):
    assert effects(hard, "hard", "refund.issued", "charge") == ["ch_thrice1", "ch_thrice2"]


def test_a_decline_is_retried_once_and_not_if_it_is_old_settled_or_stolen(hard):
    assert effects(hard, "hard", "charge.made", "customer") == ["cus_twice"]
    assert effects(hard, "hard", "charge.failed", "customer") == ["cus_broke"]


def test_what_is_unsafe_is_left_for_a_person(hard):
    left = summary(hard, "hard").partition("Left for a person: ")[2].splitlines()
    assert left[0] == "4"
    for line, words in zip(left[1:], ["pays an invoice", "has touched the pair", "has paid", "declined"], strict=True):
        assert words in line
