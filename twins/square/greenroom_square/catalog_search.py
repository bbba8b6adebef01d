"""Reading the catalog."""

import re
from typing import get_args

from pydantic import Field

from greenroom_core.clock import from_iso
from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.catalog import data_of, live, parent_id, shown
from greenroom_square.catalog_params import ObjectType
from greenroom_square.kinds import CATALOG, present
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError
from greenroom_square.wire.paging import Cursored, Paged, Wanted, page
from greenroom_square.wire.params import Id, Lacking, Moment, Params

_TOP_LEVEL = ("ITEM", "SUBSCRIPTION_PLAN")
_TEXTS = ("name", "description", "abbreviation", "sku", "upc")

routes = Routes()


class Related(Params):
    include_related_objects: bool = False
    include_category_path_to_root: bool = False  # the twin has no categories, so there is never a path


class BatchRetrieve(Related):
    object_ids: list[Id] = Field(min_length=1, max_length=1000)
    include_deleted_objects: bool = False


class ListCatalog(Cursored):
    types: str = ""


class Exact(Params):
    attribute_name: Id
    attribute_value: str


class OneOf(Params):
    attribute_name: Id
    attribute_values: list[str] = Field(max_length=250)


class Prefix(Params):
    attribute_name: Id
    attribute_prefix: Id


class Text(Params):
    keywords: list[Id] = Field(min_length=1, max_length=3)


class Query(Params):
    exact_query: Exact | None = None
    set_query: OneOf | None = None
    prefix_query: Prefix | None = None
    text_query: Text | None = None
    sorted_attribute_query: Lacking = None
    modifiers_for_child_list_query: Lacking = None
    range_query: Lacking = None
    items_for_tax_query: Lacking = None
    items_for_modifier_list_query: Lacking = None
    items_for_item_options_query: Lacking = None
    item_variations_for_item_option_values_query: Lacking = None


class SearchCatalog(Paged, Related):
    object_types: list[ObjectType] | None = None
    include_deleted_objects: bool = False
    begin_time: Moment | None = None
    query: Query = Field(default_factory=Query)


@routes("GET /v2/catalog/object/{object_id}", Related)
def retrieve(tx: Transaction, id: str, params: Related) -> Record:
    found = live(tx, id)
    return {"object": shown(tx, found)} | _related(tx, [found], params)


@routes("POST /v2/catalog/batch-retrieve", BatchRetrieve)
def batch_retrieve(tx: Transaction, params: BatchRetrieve) -> Record:
    named = filter(None, (tx.get(CATALOG, id) for id in dict.fromkeys(params.object_ids)))
    found = [each for each in named if params.include_deleted_objects or not each["is_deleted"]]
    return present({"objects": [shown(tx, each) for each in found]}) | _related(tx, found, params)


@routes("GET /v2/catalog/list", ListCatalog)
def list_catalog(tx: Transaction, params: ListCatalog) -> Record:
    types = set(params.types.upper().replace(",", " ").split() or _TOP_LEVEL)
    if not types <= set(get_args(ObjectType)):
        raise SquareError("INVALID_ENUM_VALUE", "Expected catalog object types, separated by commas.", "types")
    return _page(tx, params, lambda found: found["type"] in types and not found["is_deleted"], most=100)


@routes("POST /v2/catalog/search", SearchCatalog)
def search(tx: Transaction, params: SearchCatalog) -> Record:
    tests, types = [_test(query) for _, query in params.query if query], params.object_types or _TOP_LEVEL

    def wanted(found: Record) -> bool:
        return (
            found["type"] in types
            and (params.include_deleted_objects or not found["is_deleted"])
            and (params.begin_time is None or from_iso(found["updated_at"]) > params.begin_time)
            and all(test(data_of(found)) for test in tests)
        )

    body = _page(tx, params, wanted, most=1000)
    latest = max((found["updated_at"] for found in tx.scan(CATALOG)), default=None)
    return body | _related(tx, body.get("objects", []), params) | present({"latest_time": latest})


def _page(tx: Transaction, params: Cursored, wanted: Wanted, most: int) -> Record:
    return page(tx, CATALOG, params, wanted, most=most, under="objects", render=lambda found: shown(tx, found))


def _related(tx: Transaction, found: list[Record], params: Related) -> Record:
    ids = dict.fromkeys(filter(None, map(parent_id, found))) if params.include_related_objects else {}
    return present({"related_objects": [shown(tx, parent) for id in ids if (parent := tx.get(CATALOG, id))]})


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _test(query: Exact | OneOf | Prefix | Text) -> Wanted:
    if isinstance(query, Text):
        sought = [word for word in _words(" ".join(query.keywords)) if len(word) >= 3]

        def has_words(data: Record) -> bool:
            words = _words(" ".join(data.get(name, "") for name in _TEXTS))
            return all(any(word.startswith(start) for word in words) for start in sought)

        return has_words
    name = query.attribute_name
    if name not in (*_TEXTS, "item_id", "subscription_plan_id"):
        raise Unsupported(f"the attribute_name {name} of POST /v2/catalog/search")
    if isinstance(query, Prefix):
        return lambda data: data.get(name, "").casefold().startswith(query.attribute_prefix.casefold())
    values = {
        text.casefold() for text in ([query.attribute_value] if isinstance(query, Exact) else query.attribute_values)
    }
    return lambda data: name in data and data[name].casefold() in values
