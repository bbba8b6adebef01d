"""Products."""

from typing import Annotated

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.errors import BadRequest, StripeError
from greenroom_stripe.kinds import PRICES, PRODUCTS, UNLISTED
from greenroom_stripe.objects import at_path, deleted, head, now, nulls, require, uncounted
from greenroom_stripe.webhooks import emit, update
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Dated, Page, Paged, page
from greenroom_stripe.wire.params import Bool, Clearable, Id, Many, Params, Text, WithMetadata

_PLAIN = "name active description shippable statement_descriptor unit_label url"


class _Product(WithMetadata):
    active: Bool = True
    description: Clearable[Text] = None
    shippable: Bool | None = None
    statement_descriptor: Text | None = None
    unit_label: Clearable[Text] = None
    url: Clearable[Annotated[str, Field(max_length=2048)]] = None


class CreateProduct(_Product):
    id: Id | None = None
    name: Text


class UpdateProduct(_Product):
    name: Text | None = None
    default_price: str | None = None


class ListProducts(Dated):
    active: Bool | None = None
    ids: Many[str] | None = None
    shippable: Bool | None = None
    url: str | None = None


routes.retrieve("/v1/products/{id}", PRODUCTS)
routes.search(
    "/v1/products/search",
    PRODUCTS,
    {"active": "token", "description": "string", "name": "string", "shippable": "token", "url": "string"},
)


@routes.get("/v1/products/{id}/features", Paged)
def list_features(tx: Transaction, params: Paged, id: str) -> Page:
    """Always empty, since the twin has no way to attach one."""
    at_path(tx, PRODUCTS, id)
    name, cursor = params.cursor()
    if cursor is not None:
        raise BadRequest(f"No such product feature: '{cursor}'", name, code="resource_missing")
    return Page("product_feature", uncounted([], f"/v1/products/{id}/features"))


@routes.get("/v1/products", ListProducts)
def list_(tx: Transaction, params: ListProducts) -> Page:
    ids = set(params.ids or ())
    filters = params.given("active shippable url")

    def wanted(product: Record) -> bool:
        return product["id"] in ids if ids else not tx.get(UNLISTED, product["id"])

    return page(tx, PRODUCTS, params, "/v1/products", wanted, **filters)


@routes.post("/v1/products", CreateProduct)
def create(tx: Transaction, params: CreateProduct) -> Record:
    if params.id and tx.get(PRODUCTS, params.id):
        raise StripeError(f"Product already exists: '{params.id}'.", "id", code="resource_already_exists")
    return emit(tx, "product.created", _store(tx, params))


def inline(tx: Transaction, name: str) -> Record:
    """The product behind an invoice item that has only an amount. Lists leave it out."""
    product = _store(tx, CreateProduct(name=name, active=False))
    tx.put(UNLISTED, {"id": product["id"]})
    return product


def _store(tx: Transaction, params: CreateProduct) -> Record:
    product = (
        head(tx, "product", "prod", params.id)
        | nulls(f"{_PLAIN} default_price package_dimensions tax_code")
        | {"active": True, "images": [], "marketing_features": [], "type": "service", "updated": now(tx)}
        | params.given(_PLAIN)
    )
    return tx.create(PRODUCTS, product | {"metadata": params.metadata_over()})


@routes.post("/v1/products/{id}", UpdateProduct)
def modify(tx: Transaction, params: UpdateProduct, id: str) -> Record:
    product = at_path(tx, PRODUCTS, id)
    if params.default_price and require(tx, PRICES, params.default_price, "default_price")["product"] != id:
        raise StripeError("The default price must belong to this product.", "default_price")
    fields = params.given(f"{_PLAIN} default_price") | {"metadata": params.metadata_over(product)}
    return product if product | fields == product else update(tx, PRODUCTS, product, **fields, updated=now(tx))


@routes.delete("/v1/products/{id}")
def delete(tx: Transaction, params: Params, id: str) -> Record:
    product = at_path(tx, PRODUCTS, id)
    if tx.find(PRICES, "product", id):
        raise StripeError("This product cannot be deleted because it has one or more user-created prices.")
    emit(tx, "product.deleted", product)
    tx.delete(PRODUCTS, id)
    return deleted(PRODUCTS, id)
