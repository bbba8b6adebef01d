from tests.acme.support import rehearsal_file, rehearse, variant

SCENARIOS = [
    "a phone request opens a ticket",
    "a second payout is refused",
    "a restart while parked",
    "two cases parked together and decided in reverse",
]


def outcome(rehearsed, scenario):
    effects = [
        (entry["at"], entry["data"] | {"idempotency_key": None}) for entry in rehearsed.entries(scenario, "effect")
    ]
    return effects, [entry["data"]["record"] for entry in rehearsed.entries(scenario, "change")]


def test_two_runs_make_the_same_ids_and_effects(tmp_path):
    content = rehearsal_file()
    content["seed"] = {"extends": "acme", "clock": "2028-03-06T09:00:00Z"}
    content["scenarios"] = [scenario for scenario in content["scenarios"] if scenario["name"] in SCENARIOS]
    first, second = (rehearse(variant(tmp_path / name, content), ".") for name in ("first", "second"))

    assert (first.status, second.status) == (0, 0), first.report + second.report
    for scenario in SCENARIOS:
        assert outcome(first, scenario) == outcome(second, scenario)
    services = {effect["service"] for scenario in SCENARIOS for _, effect in outcome(first, scenario)[0]}
    assert services == {"stripe", "zendesk", "square", "slack", "mailbox"}
