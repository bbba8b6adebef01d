import pytest

from tests.twins.stripe.account import ANA, START, ids, refused

CUSTOMERS = [
    ANA | {"metadata": {"case": "c-1"}},
    {"id": "cus_mariana", "name": "Mariana O'Neil", "email": "mariana@example.com"},
    {"id": "cus_new", "created": "-1d"},
]


def test_queries(open_account):
    api = open_account(customers=CUSTOMERS)
    expected = {
        'email:"ANA@example.com"': ["cus_ana"],
        'email~"ana@"': ["cus_mariana", "cus_ana"],
        "name:'ana'": ["cus_ana"],
        r"name:'Mariana O\'Neil'": ["cus_mariana"],
        "metadata['case']:'c-1'": ["cus_ana"],
        "metadata['case']:'c'": [],
        "-metadata['case']:null": ["cus_ana"],
        "email:null": ["cus_new"],
        f"created>{START - 100_000}": ["cus_new"],
        "name~'ana' AND -email:'ana@example.com'": ["cus_mariana"],
        "name~'ana' email:'ana@example.com'": ["cus_ana"],
        "email:null OR name:'ruiz'": ["cus_new", "cus_ana"],
    }
    assert {query: ids(api.customers.search({"query": query})) for query in expected} == expected


def test_search_pages_and_counts(open_account):
    api = open_account(customers=CUSTOMERS)
    found = api.customers.search({"query": "created>0", "limit": 2, "expand": ["total_count"]})
    assert (found.object, found.has_more, found.total_count) == ("search_result", True, 3)
    assert [each.id for each in found.auto_paging_iter()] == ["cus_new", "cus_mariana", "cus_ana"]
    assert refused(api.customers.search, {"query": "created>0", "page": "x"}).param == "page"


def test_bad_queries_are_refused(api):
    mixed, long = "name:'a' OR name:'b' AND name:'c'", " ".join(["name:'a'"] * 11)
    for query in ("ana", " ", "name:ana", "name~'an'", "name>'a'", "created:'x'", "(name:'a')", "id:'a'", mixed, long):
        error = refused(api.customers.search, {"query": query})
        assert (error.status, error.param) == (400, "query"), query
    assert "unsupported search field" in refused(api.subscriptions.search, {"query": "customer:'cus_ana'"}).message


@pytest.mark.parametrize(
    ("service", "hit", "miss", "count"),
    [
        ("subscriptions", "status:'active'", "canceled_at>0", 1),
        ("charges", "payment_method_details.card.last4:4242 refunded:'false'", "amount<4800", 2),
        ("payment_intents", "customer:'cus_ana' amount>=4800", "status:'canceled'", 2),
        ("invoices", "subscription:'sub_ana' total=4800", "status:'open'", 1),
        ("prices", "product:'prod_pro' active:'true'", "type:'one_time'", 1),
        ("products", "name:'pro'", "active:'false'", 1),
    ],
)
def test_each_resource_has_its_fields(api, service, hit, miss, count):
    assert [len(getattr(api, service).search({"query": query}).data) for query in (hit, miss)] == [count, 0]
