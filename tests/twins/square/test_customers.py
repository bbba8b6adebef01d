import pytest

from tests.twins.square.seller import covers, ids, refused

PEOPLE = {
    "customers": [
        {"id": "DIANA", "given_name": "Diana", "email_address": "diana@example.com", "created": "-3d"},
        {"id": "ANA", "given_name": "ana", "email_address": "Ana@example.com", "created": "-2d"},
        {"id": "CO", "company_name": "Corner Co", "phone_number": "(206) 222-3333", "reference_id": "NYC_27_MURRAY"}
        | {"created": "-1d"},
    ]
}


@covers("POST /v2/customers", "GET /v2/customers/{customer_id}")
def test_create_and_retrieve(seller):
    made = seller.api.customers.create(given_name="Cy", email_address="Cy@example.com", birthday="02-29").customer
    assert seller.api.customers.get(made.id).customer == made
    assert (len(made.id), made.version, made.creation_source, made.birthday) == (26, 0, "THIRD_PARTY", "0000-02-29")
    assert (made.created_at, made.updated_at) == ("2026-12-01T12:00:00.000Z", "2026-12-01T12:00:00Z")
    assert seller.links(f"square/customer/{made.id}") == {"role": "party", "parties": ["mailto:cy@example.com"]}


def test_only_a_key_keeps_a_second_create_from_making_a_second_customer(seller):
    def create(**key):
        return seller.api.customers.create(email_address="cy@example.com", **key).customer.id

    assert create() != create()
    assert create(idempotency_key="k") == create(idempotency_key="k")


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"note": "no name"}, "BAD_REQUEST"),
        ({"email_address": "cy@"}, "INVALID_EMAIL_ADDRESS"),
        ({"phone_number": "12345"}, "INVALID_PHONE_NUMBER"),
        ({"given_name": "Cy", "birthday": "1990-02-30"}, "INVALID_VALUE"),
        ({"given_name": "Cy", "reference_id": "x" * 101}, "VALUE_TOO_LONG"),
    ],
)
def test_bad_profiles(seller, fields, code):
    with refused(code):
        seller.api.customers.create(**fields)
    assert seller.world.effects() == []


@covers("PUT /v2/customers/{customer_id}")
def test_update_is_sparse_and_null_clears(seller):
    update = seller.api.customers.update
    update("ANA", note="VIP", address={"locality": "Lima", "postal_code": "15001"})
    ana = update("ANA", note=None, address={"postal_code": None, "country": "PE"}, version=1).customer
    assert (ana.given_name, ana.note, ana.version) == ("Ana", None, 2)
    assert seller.world.record("square/customer/ANA")["address"] == {"locality": "Lima", "country": "PE"}
    assert update("ANA", given_name="Ana").customer.version == 2
    assert len(seller.world.effects("record.changed")) == 2


def test_a_stale_version_conflicts(seller):
    assert seller.raw("PUT", "/v2/customers/ANA", json={"note": "x", "version": 3}).status_code == 409
    assert seller.raw("DELETE", "/v2/customers/ANA?version=3").json()["errors"][0]["code"] == "CONFLICT"
    assert seller.world.effects() == []


@covers("DELETE /v2/customers/{customer_id}")
def test_delete_unlinks_gift_cards(seller):
    card = seller.card(customer="ANA")
    seller.api.customers.delete("ANA", version=0)
    with refused("NOT_FOUND", 404):
        seller.api.customers.get("ANA")
    assert seller.api.gift_cards.get(card).gift_card.customer_ids is None


@covers("GET /v2/customers")
def test_list_is_by_name_unless_asked(open_seller):
    seller = open_seller(PEOPLE)
    listed = seller.api.customers.list
    assert ids(listed(limit=1)) == ["ANA", "CO", "DIANA"]
    assert ids(listed(limit=2, sort_order="DESC")) == ["DIANA", "CO", "ANA"]
    assert ids(listed(limit=2, sort_field="CREATED_AT")) == ["DIANA", "ANA", "CO"]
    assert seller.raw("GET", "/v2/customers?count=true&limit=1").json()["count"] == 3
    with refused("VALUE_TOO_HIGH", field="limit"):
        listed(limit=101)
    with refused("VALUE_TOO_LOW", field="limit"):
        listed(limit=0)


@pytest.mark.parametrize("field", ["DEFAULT", "CREATED_AT"])
def test_a_cursor_outlives_its_customer(open_seller, field):
    api = open_seller(PEOPLE).api
    everyone, first = ids(api.customers.list(sort_field=field)), api.customers.list(limit=1, sort_field=field)
    api.customers.delete(first.items[0].id)
    assert ids(first.next_page()) == everyone[1:]


@pytest.mark.parametrize(
    ("filter", "found"),
    [
        ({"email_address": {"exact": "ANA@example.com"}}, ["ANA"]),
        ({"email_address": {"fuzzy": "ana@example.com"}}, ["ANA", "DIANA"]),
        ({"email_address": {"exact": "ana@example.com"}, "reference_id": {"fuzzy": "nyc"}}, []),
        ({"reference_id": {"exact": "nyc_27_murray"}}, ["CO"]),
        ({"reference_id": {"fuzzy": "M NYC"}}, ["CO"]),
        ({"phone_number": {"exact": "+12062223333"}}, ["CO"]),
        ({"phone_number": {"fuzzy": "333 206"}}, ["CO"]),
        ({"created_at": {"start_at": "2026-11-29T00:00:00Z", "end_at": "2026-11-29T23:00:00-01:00"}}, ["ANA"]),
        ({"creation_source": {"values": ["THIRD_PARTY"], "rule": "EXCLUDE"}}, []),
    ],
)
@covers("POST /v2/customers/search")
def test_search(open_seller, filter, found):
    assert ids(open_seller(PEOPLE).api.customers.search(query={"filter": filter}).customers or []) == found


def test_a_full_search_page_has_a_cursor_and_the_last_may_be_empty(seller):
    search = {"limit": 1, "query": {"filter": {"email_address": {"exact": "ana@example.com"}}}}
    cursor = seller.api.customers.search(**search).cursor
    assert seller.raw("POST", "/v2/customers/search", json=search | {"cursor": cursor}).json() == {}
    call = seller.world.entries("call")[0].data
    assert (call["write"], call["shown"]) == (False, ["square/customer/ANA"])


def test_bad_searches(seller):
    with refused("INVALID_VALUE", field="query.filter.phone_number.exact"):
        seller.api.customers.search(query={"filter": {"phone_number": {"exact": "206-222-3333"}}})
    with refused("BAD_REQUEST"):
        seller.api.customers.search(query={"filter": {"email_address": {"exact": ""}}})
