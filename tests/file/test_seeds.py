"""Seeds: where they come from, what they build, and their mistakes."""

import datetime

import pytest

from greenroom.errors import InputError
from greenroom.play.file.seed_reading import built_in_seeds
from greenroom.play.seeds import build_inline, load_seed
from greenroom_core.clock import from_iso
from tests.file.support import APP, scenario

REST = APP + "scenarios: [{name: one}]\n"
ANA = "stripe: {customers: [{id: cus_ana}]}\n"


def records(seed):
    return {entry["record"]: entry["after"] for entry in seed["records"]}


@pytest.mark.parametrize("name", built_in_seeds())
def test_each_built_in_seed_builds_with_the_same_ids_every_time(name):
    assert list(records(load_seed(name))) == list(records(load_seed(name))) != []


def test_no_seed_is_the_empty_one(folder):
    seed = folder.first(REST).seed
    assert list(records(seed)) == list(records(load_seed("empty")))
    assert not seed["clock"]["pinned"] and not any(ref.startswith("stripe/customer/") for ref in records(seed))


def test_a_path_starts_at_the_file_that_names_it(folder):
    folder.write("seeds/base.yaml", ANA + "clock: 2026-03-01")
    folder.write("seeds/more.yaml", "extends: base.yaml\nstripe: {customers: [{id: cus_ben}]}")
    seed = folder.first(REST + "seed: seeds/more.yaml").seed
    assert {"stripe/customer/cus_ana", "stripe/customer/cus_ben"} <= records(seed).keys()
    assert seed["clock"] == {"start": from_iso("2026-03-01"), "pinned": True}
    assert load_seed("greenroom.yaml") == load_seed(".") == load_seed("seeds/more.yaml") == seed


def test_a_scenarios_seed_adds_to_the_files_and_equal_seeds_are_built_once(folder):
    folder.write("base.yaml", ANA)
    ben = "{extends: base.yaml, stripe: {customers: [{id: cus_ben}]}}"
    text = f"{APP}seed: base.yaml\nscenarios: [name: a, name: b, {{name: c, seed: {ben}}}, {{name: d, seed: {ben}}}]"
    a, b, c, d = (each.seed for each in folder.load(text).scenarios)
    assert a is b and c is d and a["clock"] == c["clock"]
    assert records(c).keys() - records(a).keys() >= {"stripe/customer/cus_ben"}
    assert "stripe/customer/cus_ana" in records(c)


def test_seeds_that_differ_only_in_time_are_not_shared(folder):
    seeds = [f"{{name: s{n}, seed: {{stripe: {{customers: [{{id: cus_a, created: -{n}d}}]}}}}}}" for n in (1, 2)]
    first, second = (records(each.seed) for each in folder.load(f"{APP}scenarios: [{', '.join(seeds)}]").scenarios)
    assert first["stripe/customer/cus_a"]["created"] - second["stripe/customer/cus_a"]["created"] == 86400


def test_ids_depend_on_the_items_and_not_on_times_paths_or_formatting(folder):
    def ids(name, text):
        return sorted(records(load_seed(str(folder.write(name, text)))))

    plain = ids("a.yaml", "stripe: {customers: [{name: Ana, phone: 12, created: -1d}]}\nslack: {users: [{name: m}]}")
    other = "slack:\n  users:\n  - name: m  # hi\nclock: 2026-01-01\nstripe: {customers: [{phone: '12', name: Ana}]}"
    assert ids("sub/b.yaml", other) == plain != ids("c.yaml", other.replace("Ana", "Ben"))


def test_spellings_of_one_item_give_the_same_ids_and_each_its_own_records(folder):
    users = ["{name: Zo\u00eb R, is_admin: true}", "{name: Zoe\u0308\u00a0R, is_admin: True}"]
    listed = ", ".join(f"{{name: s{n}, seed: {{slack: {{users: [{user}]}}}}}}" for n, user in enumerate(users))
    first, second = (records(each.seed) for each in folder.load(f"{APP}scenarios: [{listed}]").scenarios)
    assert first.keys() == second.keys()
    assert "Zoe\u0308\u00a0R" in [record.get("name") for record in second.values()]


@pytest.mark.parametrize(
    ("created", "moment"),
    [
        ("-20d", "2026-02-09T00:00:00"),
        ("-1h 30m", "2026-02-28T22:30:00"),
        ("-0s", "2026-03-01T00:00:00"),
        ("2026-02-01", "2026-02-01T00:00:00"),
        ("2026-02-01 09:30:00+02:00", "2026-02-01T07:30:00"),
        ("1767225600", "2026-01-01T00:00:00"),
    ],
)
def test_created(folder, created, moment):
    seed = folder.first(
        f"{REST}seed: {{clock: 2026-03-01, stripe: {{customers: [{{id: cus_a, created: {created}}}]}}}}"
    )
    assert records(seed.seed)["stripe/customer/cus_a"]["created"] == from_iso(moment)


def test_text_in_a_twins_model_keeps_its_spelling(folder):
    text = """
    stripe:
      customers: [{id: cus_a, name: 007, phone: +15550100, description: true, metadata: {v: 1.10, n: 5, 1: True}}]
    square: {customers: [{id: 12, given_name: 2026-03-01, address: {postal_code: 02134}}]}
    zendesk: {users: [{id: 0500, name: 1.10}]}
    slack: {channels: [{id: C1, name: 2026}], messages: [{channel: C1, ts: 1767225600.000100, text: 1e3}]}
    """
    seeded = records(load_seed(str(folder.write("seed.yaml", text))))
    stripe, square = seeded["stripe/customer/cus_a"], seeded["square/customer/12"]
    assert (stripe["name"], stripe["phone"], stripe["description"]) == ("007", "+15550100", "true")
    assert stripe["metadata"] == {"v": "1.10", "n": "5", "1": "True"}
    assert (square["given_name"], square["address"]["postal_code"]) == ("2026-03-01", "02134")
    assert seeded["zendesk/user/500"]["name"] == "1.10"
    (message,) = (record for ref, record in seeded.items() if ref.startswith("slack/message/"))
    assert (message["ts"], message["text"]) == ("1767225600.000100", "1e3")


@pytest.mark.parametrize(
    ("seed", "words"),
    [
        ("acm", "Did you mean 'acme'?"),
        ("greenroom.yam", "Did you mean 'greenroom.yaml'?"),
        ("[a]", "not a list"),
        ("{extends: [a]}", "one seed"),
        ("{lag: {serch: 1m}}", "Did you mean 'search'"),
        ("{lag: {search: 60}}", "not a duration"),
        ("{lag: 1m}", "Write {search: 1m"),
        ("{strpe: {}}", "Did you mean 'stripe'?"),
        ("{customers: []}", "belongs to a service"),
        ("{clock: 03/01/2026}", "not an ISO date"),
        ("{clock: 1900-01-01}", "from 1980"),
        ("{stripe: {custmers: []}}", "Did you mean 'customers'?"),
        ("{stripe: {customers: {id: a}}}", "must be a list"),
        ("{stripe: {customers: [cus_a]}}", "must be a mapping"),
        ("{stripe: {customers: [{emial: a}]}}", "Did you mean 'email'?"),
        ("{stripe: {customers: [{creatd: -1d}]}}", "Did you mean 'created'?"),
        ("{stripe: {customers: [{created: 20d}]}}", "Write -20d"),
        ("{stripe: {customers: [{created: -20}]}}", "not a duration"),
        ("{stripe: {customers: [{created: 2026}]}}", "would be before 1980"),
        ("{stripe: {customers: [{created: 01/02/2026}]}}", "not a time in a form"),
        ("{stripe: {customers: [{created: -30000d}]}}", "before 1980"),
        ("{stripe: {customers: [{created: 1767225600000}]}}", "count seconds"),
        ("{clock: 2026-03-01, stripe: {customers: [{created: 2026-03-02}]}}", "after the start"),
        ("{stripe: {customers: [{id: cus_a}, {id: cus_a}]}}", "already"),
        ("{stripe: {customers: [{id: cus_a}], charges: [{customer: cus_b, amount: 99, currency: usd}]}}", "'cus_a'?"),
        ("{stripe: {customers: [{id: cus_a}], charges: [{customer: cus_a, amount: 99.00, currency: usd}]}}", "minor"),
        ("{square: {payments: [{amount_money: {amount: 48.00, currency: USD}}]}}", "minor units"),
        ("{square: {payments: [{amount_money: {amont: 48, currency: USD}}]}}", "Did you mean 'amount'?"),
    ],
)
def test_a_mistaken_seed(folder, seed, words):
    folder.refuses(f"{REST}seed: {seed}", 3, words)


def test_a_mistake_names_the_seed_file_and_is_not_repeated_by_what_depends_on_it(folder):
    folder.write("base.yaml", "stripe:\n  customers:\n    - {id: cus_ben, nme: Ben}\n")
    seed = "{extends: base.yaml, stripe: {charges: [{id: ch_ben, customer: cus_ben, amount: 100, currency: usd}]}}"
    folder.refuses(scenario(f"key: k\nrefs: [ch_ben]\nseed: {seed}"), 3, "Did you mean 'name'?", file="base.yaml")


def test_every_item_that_a_twin_refuses_is_reported(folder):
    charges = "".join(f"\n    - {{customer: cus_{n}, amount: 100, currency: usd}}" for n in "xy")
    mistakes = folder.mistakes(f"{REST}seed:\n  stripe:\n    charges:{charges}")
    assert [(m.split(":")[1], f"cus_{n}" in m) for m, n in zip(mistakes, "xy", strict=True)] == [
        ("6", True),
        ("7", True),
    ]


def test_an_item_older_than_what_it_needs(folder):
    customer, charge = "{id: cus_a, created: -1d}", "{customer: cus_a, amount: 100, currency: usd, created: -2d}"
    text = f"{REST}seed:\n  stripe:\n    customers: [{customer}]\n    charges: [{charge}]"
    folder.refuses(text, 6, "'cus_a' (greenroom.yaml:5) does not exist yet")


def test_seeds_that_extend_each_other(folder):
    folder.write("a.yaml", "extends: b.yaml")
    folder.write("b.yaml", "\nextends: ./a.yaml")
    folder.refuses(REST + "seed: a.yaml", 2, "a.yaml -> b.yaml -> a.yaml", file="b.yaml")


def test_a_chain_of_seeds_has_a_limit(folder):
    for n in range(25):
        folder.write(f"{n}.yaml", f"extends: {n + 1}.yaml")
    folder.refuses(REST + "seed: 0.yaml", 1, "limit of 20 files", file="19.yaml")


def test_an_empty_seed_file(folder):
    folder.write("a.yaml", "")
    folder.refuses(REST + "seed: a.yaml", 1, "seed file is empty", file="a.yaml")


def test_plain_data_builds_what_a_file_would(folder):
    seed = build_inline({"clock": datetime.date(2026, 3, 1), "stripe": {"customers": ({"id": "cus_ana"},)}})
    assert seed == load_seed(str(folder.write("a.yaml", ANA + "clock: 2026-03-01")))


def test_a_mistake_in_plain_data_is_named_by_its_path(folder):
    with pytest.raises(InputError, match=r"^seed\.stripe\.customers\[1\]\.nme: unknown key"):
        build_inline({"stripe": {"customers": [{}, {"nme": "Ana"}]}})
    with pytest.raises(InputError, match="not plain data"):
        build_inline({"stripe": {"customers": {1, 2}}})


def test_plain_data_reads_no_file(folder):
    folder.write("a.yaml", ANA)
    with pytest.raises(InputError, match="no built-in seed"):
        build_inline({"extends": "a.yaml"})
