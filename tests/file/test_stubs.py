import pytest

from tests.file.support import APP

ONE = "scenarios: [{name: one}]\n"


@pytest.mark.parametrize(
    ("stub", "words"),
    [
        ("{when: stripe GET /v1/customers/*, json: {}}", "twin serves GET /v1/customers/"),
        ("{when: stripe GET /v1/**, json: {}}", "twin serves GET"),
        ("{when: slack * /api/users.list, json: {}}", "twin serves"),
        ("{when: zendesk GET /api/v2/tickets.json, json: {}}", "twin serves"),
        ("{when: square POST /v2/orders/search, json: {}}", "twin serves"),
        ("{when: stripe POST /v1/payouts, json: {}}", "is a write"),
        ("{when: stripe * /v1/payouts, json: {}}", "is a write"),
        ("{when: slack * /api/admin.users.remove, json: {}}", "is a write"),
        ("{when: stripe GET /v1/tax_code, json: {}}", "Did you mean '/v1/tax_codes'?"),
        ("{when: strip GET /v1/tax_codes, json: {}}", "Did you mean 'stripe'?"),
        ("{when: effect refund.issued, json: {}}", "SERVICE METHOD PATH"),
        ("{when: webhook stripe a, json: {}}", "SERVICE METHOD PATH"),
        ("{when: stripe GET /v1/tax_codes}", "needs 'json'"),
        ("{when: stripe GET /v1/tax_codes, json: {}, status: 99}", "from 200 to 599"),
        ("{when: stripe GET /v1/tax_codes, json: {a: '${key}'}}", "not filled in"),
        ("&a {when: stripe GET /v1/tax_codes, json: {}}, *a", "already has a stub"),
        ("stripe GET /v1/tax_codes", "must be a mapping"),
    ],
)
def test_a_stub_is_only_for_a_read_that_the_twin_lacks(folder, stub, words):
    folder.refuses(f"{APP}{ONE}stubs: [{stub}]", 3, words)


def test_each_vendor_can_have_one(folder):
    routes = [
        "stripe GET /v1/issuing/**",
        "zendesk GET /api/v2/brands.json",
        "square POST /v2/team-members/search",
        "slack * /api/dnd.info",
    ]
    stubs = ", ".join(f"{{when: {route}, json: {{rate: 1.50}}}}" for route in routes)
    rehearsal = folder.load(f"{APP}{ONE}stubs: [{stubs}]")
    assert [stub.when for stub in rehearsal.stubs] == [route.removesuffix(".json") for route in routes]
    assert rehearsal.stubs[0].response.body == b'{"rate":1.5}'
