"""Writing to the catalog. A variation is a record of its own, and is shown inside its plan or item."""

from collections.abc import Iterable, Iterator, Sequence

from pydantic import Field

from greenroom_core.errors import Unsupported
from greenroom_core.ids import UPPER
from greenroom_core.jsontree import without
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.catalog_params import CatalogObject, ItemVariation, PlanVariation, Variation
from greenroom_square.kinds import CATALOG, SUBSCRIPTION_EVENTS, SUBSCRIPTIONS, data_key, present, timestamp
from greenroom_square.locations import amount_of
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError, missing_parameter, require
from greenroom_square.wire.idempotency import Key
from greenroom_square.wire.params import Id, Params
from greenroom_square.wire.sparse import check_version

MOST_UPSERTED = 1000
CHILDREN_UNDER = {"SUBSCRIPTION_PLAN": "subscription_plan_variations", "ITEM": "variations"}
_PARENT_UNDER = {"SUBSCRIPTION_PLAN_VARIATION": "subscription_plan_id", "ITEM_VARIATION": "item_id"}

routes = Routes()


class Upsert(Params):
    object: CatalogObject


class Batch(Params):
    objects: list[CatalogObject] = Field(min_length=1, max_length=1000)


class BatchUpsert(Params):
    batches: list[Batch] = Field(min_length=1, max_length=10_000)


class BatchDelete(Params):
    object_ids: list[Id] = Field(max_length=200)


@routes("POST /v2/catalog/object", Upsert, key=Key(128))
def upsert(tx: Transaction, params: Upsert) -> Record:
    (stored,), mappings = upsert_objects(tx, [params.object])
    return present({"catalog_object": stored, "id_mappings": mappings})


@routes("POST /v2/catalog/batch-upsert", BatchUpsert, key=Key(128))
def batch_upsert(tx: Transaction, params: BatchUpsert) -> Record:
    stored, mappings = upsert_objects(tx, [sent for batch in params.batches for sent in batch.objects])
    return present({"objects": stored, "updated_at": timestamp(tx.now), "id_mappings": mappings})


@routes("DELETE /v2/catalog/object/{object_id}")
def delete(tx: Transaction, id: str) -> Record:
    return _delete(tx, [live(tx, id)["id"]])


@routes("POST /v2/catalog/batch-delete", BatchDelete)
def batch_delete(tx: Transaction, params: BatchDelete) -> Record:
    return _delete(tx, params.object_ids)


def live(tx: Transaction, id: str, *field: str | int) -> Record:
    found = require(tx, CATALOG, id, *field)
    if found["is_deleted"]:
        raise SquareError("NOT_FOUND", f"The catalog object `{id}` was deleted.", *field)
    return found


def on_sale(tx: Transaction, id: str, type: str, location_id: str, *field: str | int) -> Record:
    """The data of a variation that can be sold at a location."""
    found = live(tx, id, *field)
    if found["type"] != type:
        raise SquareError("BAD_REQUEST", f"The catalog object `{id}` is a {found['type']}, not a {type}.", *field)
    everywhere = found["present_at_all_locations"]
    if (
        location_id in found.get("absent_at_location_ids" if everywhere else "present_at_location_ids", ())
    ) == everywhere:
        raise SquareError("BAD_REQUEST", f"The catalog object `{id}` is not present at this location.", *field)
    return data_of(found)


def data_of(found: Record) -> Record:
    data: Record = found[data_key(found["type"])]
    return data


def parent_id(found: Record) -> str | None:
    return data_of(found).get(_PARENT_UNDER.get(found["type"], ""))


def shown(tx: Transaction, found: Record) -> Record:
    children = tx.find(CATALOG, "parent", found["id"])
    if not children:
        return found
    return found | {data_key(found["type"]): data_of(found) | {CHILDREN_UNDER[found["type"]]: children}}


def upsert_objects(
    tx: Transaction, objects: Sequence[CatalogObject], *, keep_ids: bool = False
) -> tuple[list[Record], list[Record]]:
    """The stored objects, and which id each `#name` got. A seed's objects keep theirs."""
    flat = sorted(_flatten(objects), key=lambda pair: pair[0].type in _PARENT_UNDER)
    if len(flat) > MOST_UPSERTED:
        raise Unsupported(f"more than {MOST_UPSERTED} catalog objects in one request")
    if len({sent.id for sent, _ in flat}) < len(flat):
        raise SquareError("INVALID_VALUE", "An object's id may occur only once in a request.", "id")
    fresh = [sent.id for sent, _ in flat if keep_ids or sent.id.startswith("#")]
    ids = {id: id if keep_ids else tx.token("catalog", 24, UPPER) for id in fresh}
    for sent, parent in flat:
        _store(tx, sent, parent, ids)
    kept = {ids.get(sent.id, sent.id) for sent, _ in flat}
    for sent in objects:
        if sent.type == "ITEM" and sent.item_data and sent.id not in ids:  # an item is replaced whole
            _delete(tx, [child["id"] for child in tx.find(CATALOG, "parent", sent.id) if child["id"] not in kept])
    stored = [shown(tx, require(tx, CATALOG, ids.get(sent.id, sent.id))) for sent in objects]
    return stored, [{"client_object_id": name, "object_id": id} for name, id in ids.items()]


def _flatten(objects: Sequence[CatalogObject]) -> Iterator[tuple[Variation, str | None]]:
    for sent in objects:
        if sent.item_data and sent.item_data.product_type == "APPOINTMENTS_SERVICE":
            raise Unsupported("catalog items of the product_type APPOINTMENTS_SERVICE")
        yield sent, None
        if sent.type in CHILDREN_UNDER:
            for child in getattr(getattr(sent, data_key(sent.type)), CHILDREN_UNDER[sent.type], None) or ():
                if child.type != f"{sent.type}_VARIATION":
                    raise SquareError("INVALID_VALUE", f"A {sent.type} cannot hold a {child.type}.", "type")
                yield child, sent.id


def _store(tx: Transaction, sent: Variation, parent: str | None, ids: dict[str, str]) -> None:
    if sent.type not in (*CHILDREN_UNDER, *_PARENT_UNDER):
        raise Unsupported(f"catalog objects of the type {sent.type}")
    if sent.is_deleted:
        raise SquareError("INVALID_VALUE", "An upserted object cannot be deleted.", "is_deleted")
    key, old = data_key(sent.type), None if sent.id in ids else live(tx, sent.id, "id")
    if old is not None:
        if old["type"] != sent.type:
            raise SquareError("INVALID_VALUE", "An object's type cannot change.", "type")
        check_version(old, sent.version or 0, "version")
    params: Params | None = getattr(sent, key)
    if params is None:
        raise missing_parameter(key)
    data = without(params.given(), *CHILDREN_UNDER.values())
    if isinstance(params, PlanVariation):
        data["phases"] = _phases(tx, params, data_of(old)["phases"] if old else None)
    if isinstance(params, ItemVariation):
        _check_price(tx, params)
    if "eligible_item_ids" in data:
        data["eligible_item_ids"] = [ids.get(id, id) for id in data["eligible_item_ids"]]
    if name := _PARENT_UNDER.get(sent.type):
        if not (parent := parent or data.get(name)):
            raise missing_parameter(key, name)
        data[name] = ids.get(parent, parent)
        if f"{live(tx, data[name], key, name)['type']}_VARIATION" != sent.type:
            raise SquareError("INVALID_VALUE", f"`{parent}` cannot hold a {sent.type}.", key, name)
    where = sent.given("is_deleted", "present_at_all_locations", "present_at_location_ids", "absent_at_location_ids")
    record = {"type": sent.type, "id": ids.get(sent.id, sent.id), key: present(data)} | where | _next_version(tx, old)
    (tx.put if old else tx.create)(CATALOG, present(record))


def _next_version(tx: Transaction, old: Record | None) -> Record:
    return {"updated_at": timestamp(tx.now), "version": max(int(tx.now * 1000), old["version"] + 1 if old else 0)}


def _check_price(tx: Transaction, variation: ItemVariation) -> None:
    field = ("item_variation_data", "price_money")
    if (variation.pricing_type == "FIXED_PRICING") != (variation.price_money is not None):
        raise SquareError("INVALID_VALUE", "A price goes with FIXED_PRICING, and only with that.", *field)
    if variation.price_money:
        amount_of(tx, variation.price_money, *field)


def _phases(tx: Transaction, variation: PlanVariation, old: list[Record] | None) -> list[Record]:
    field, phases = ("subscription_plan_variation_data", "phases"), []
    for ordinal, phase in enumerate(sorted(variation.phases, key=lambda phase: phase.ordinal or 0)):
        if phase.periods is None and ordinal < len(variation.phases) - 1:
            raise SquareError("INVALID_VALUE", "Only the last phase may be endless.", *field, ordinal, "periods")
        pricing: Record = {"type": phase.pricing.type if phase.pricing else "STATIC"}
        if pricing["type"] == "STATIC":
            price = (phase.pricing and phase.pricing.price_money) or phase.recurring_price_money
            if price is None:
                raise missing_parameter(*field, ordinal, "pricing", "price_money")
            amount_of(tx, price, "pricing", "price_money")
            pricing["price_money"] = price.given()
        uid = old[ordinal]["uid"] if old and ordinal < len(old) else tx.token("phase", 24, UPPER)
        phases.append(phase.given() | {"uid": uid, "ordinal": ordinal, "pricing": pricing})
    if old is not None and _terms(old) != _terms(phases):
        raise SquareError("BAD_REQUEST", "Of a variation's phases, only the prices can change.", *field)
    return phases


def _terms(phases: list[Record]) -> list[tuple[object, ...]]:
    return [(phase["cadence"], phase.get("periods"), phase["pricing"]["type"]) for phase in phases]


def _delete(tx: Transaction, ids: Iterable[str]) -> Record:
    """An id that names nothing is passed over."""
    named = [found for id in ids if (found := tx.get(CATALOG, id)) and not found["is_deleted"]]
    doomed = {each["id"]: each for found in named for each in (found, *tx.find(CATALOG, "parent", found["id"]))}
    for id, found in doomed.items():
        if tx.find(SUBSCRIPTION_EVENTS, "variation", id) or tx.find(SUBSCRIPTIONS, "variation", id):
            raise SquareError("BAD_REQUEST", f"The plan variation `{id}` has been subscribed to and cannot be deleted.")
        tx.replace(CATALOG, found, is_deleted=True, **_next_version(tx, found))
    return present({"deleted_object_ids": list(doomed), "deleted_at": timestamp(tx.now)})
