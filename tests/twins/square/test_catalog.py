import pytest

from tests.twins.square.seller import covers, ids, phase, plan, refused, usd, variation

pytestmark = pytest.mark.filterwarnings("ignore:The `__fields__` attribute")  # the SDK's own use of pydantic


def upsert(seller, sent):
    return seller.api.catalog.object.upsert(idempotency_key=seller.key(), object=sent)


def item(id, *sizes, **more):
    variations = [
        {"type": "ITEM_VARIATION", "id": size, "item_variation_data": {"name": size, "price_money": usd(250)}}
        for size in sizes
    ]
    return {"type": "ITEM", "id": id, "item_data": {"name": "Green tea", "variations": variations}} | more


@covers("POST /v2/catalog/object", "GET /v2/catalog/object/{object_id}")
def test_square_replaces_temporary_ids(seller):
    answer = upsert(seller, plan("#club", variation("#monthly", phase(100))))
    club, monthly = (mapping.object_id for mapping in answer.id_mappings)
    assert [mapping.client_object_id for mapping in answer.id_mappings] == ["#club", "#monthly"] and len(club) == 24
    found = seller.api.catalog.object.get(monthly, include_related_objects=True)
    assert found.object.subscription_plan_variation_data.subscription_plan_id == club
    assert found.related_objects == [answer.catalog_object]


def test_an_update_needs_the_version_and_changes_only_prices(club):
    version = club.api.catalog.object.get("MONTHLY").object.version
    club.subscribe()
    dearer = variation("MONTHLY", phase(4000), subscription_plan_id="CLUB")
    with refused("VERSION_MISMATCH"):
        upsert(club, dearer)
    with refused("BAD_REQUEST"):
        upsert(club, variation("MONTHLY", phase(1, "DAILY"), subscription_plan_id="CLUB") | {"version": version})
    assert upsert(club, dearer | {"version": version}).catalog_object.version > version
    club.world.advance(31 * 86400)
    assert [effect["amount"] for effect in club.world.effects("charge.made")] == [3100, 4000]


@pytest.mark.parametrize(
    ("sent", "code", "status"),
    [
        (plan("#a", variation("#b", phase(1), phase(2))), "INVALID_VALUE", 400),
        (plan("#a", variation("#a", phase(1))), "INVALID_VALUE", 400),
        (plan("#a", variation("#b", {"cadence": "DAILY"})), "MISSING_REQUIRED_PARAMETER", 400),
        (variation("#b", phase(1)), "MISSING_REQUIRED_PARAMETER", 400),
        (variation("#b", phase(1), subscription_plan_id="WEEKLY"), "INVALID_VALUE", 400),
        (plan("UNKNOWN"), "NOT_FOUND", 404),
    ],
)
def test_a_refused_upsert_stores_nothing(club, sent, code, status):
    with refused(code, status):
        upsert(club, sent)
    assert club.world.entries("change") == []


@covers("POST /v2/catalog/batch-upsert", "GET /v2/catalog/list", "POST /v2/catalog/search")
def test_items_are_listed_found_and_sold(club):
    catalog = club.api.catalog
    (tea,) = catalog.batch_upsert(idempotency_key="k", batches=[{"objects": [item("#tea", "#small")]}]).objects
    (small,) = ids(tea.item_data.variations)
    assert ids(catalog.list()) == ["CLUB", tea.id]
    assert ids(catalog.list(types="subscription_plan_variation,ITEM_VARIATION")) == ["MONTHLY", "WEEKLY", small]
    assert ids(catalog.search(query={"text_query": {"keywords": ["gre"]}}).objects) == [tea.id]
    named = {"exact_query": {"attribute_name": "name", "attribute_value": "weekly"}}
    assert ids(catalog.search(object_types=["SUBSCRIPTION_PLAN_VARIATION"], query=named).objects) == ["WEEKLY"]
    order = club.order({"catalog_object_id": small, "quantity": "2"})
    assert (order.line_items[0].name, order.total_money.amount) == ("Green tea", 500)
    replaced = upsert(club, item(tea.id, "#large", version=tea.version)).catalog_object
    assert [each.item_variation_data.name for each in replaced.item_data.variations] == ["#large"]


@covers("DELETE /v2/catalog/object/{object_id}", "POST /v2/catalog/batch-delete", "POST /v2/catalog/batch-retrieve")
def test_a_variation_that_was_ever_subscribed_to_stays(club):
    catalog = club.api.catalog
    club.subscribe()
    for id in ("MONTHLY", "CLUB"):
        with refused("BAD_REQUEST"):
            catalog.object.delete(id)
    assert catalog.object.delete("WEEKLY").deleted_object_ids == ["WEEKLY"]
    with refused("NOT_FOUND", 404):
        club.subscribe("WEEKLY")
    assert ids(catalog.batch_get(object_ids=["WEEKLY", "MONTHLY", "NONE"]).objects) == ["MONTHLY"]
    assert catalog.batch_get(object_ids=["WEEKLY"], include_deleted_objects=True).objects[0].is_deleted
    tea = upsert(club, item("#tea", "#small")).catalog_object
    assert catalog.batch_delete(object_ids=[tea.id, "NONE"]).deleted_object_ids == [
        tea.id,
        *ids(tea.item_data.variations),
    ]


def test_a_plan_that_is_absent_at_a_location(club):
    sent = variation("#away", phase(1), subscription_plan_id="CLUB") | {"absent_at_location_ids": ["LMAIN"]}
    id = upsert(club, sent).catalog_object.id
    with refused("BAD_REQUEST", field="plan_variation_id"):
        club.subscribe(id)
    assert club.subscribe(id, location_id="LAIRPORT").status == "ACTIVE"
