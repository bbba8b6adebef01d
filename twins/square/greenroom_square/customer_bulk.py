"""Many customers in one call. It answers 200, and each customer has a result or errors of its own."""

from collections.abc import Callable, Iterable

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_core.wire import Response
from greenroom_square import customers
from greenroom_square.customers import Profile, ProfileUpdate, Versioned
from greenroom_square.wire import idempotency
from greenroom_square.wire.dispatch import Routes
from greenroom_square.wire.errors import SquareError
from greenroom_square.wire.params import Id, Params

_CREATE = "POST /v2/customers/bulk-create"

routes = Routes()


class BulkCreate(Params):
    customers: dict[Id, Profile] = Field(min_length=1, max_length=100)


class BulkUpdate(Params):
    customers: dict[Id, ProfileUpdate] = Field(min_length=1, max_length=100)


class CustomerIds(Params):
    customer_ids: list[Id] = Field(min_length=1, max_length=100)


@routes(_CREATE, BulkCreate)
def bulk_create(tx: Transaction, params: BulkCreate) -> Record:
    def create(key: str) -> Record:
        profile = params.customers[key]
        answer = idempotency.once(
            tx, _CREATE, key, profile.given(), lambda: Response(200, customers.create(tx, profile))
        )
        return dict(answer.body)

    return _each(params.customers, create)


@routes("POST /v2/customers/bulk-retrieve", CustomerIds)
def bulk_retrieve(tx: Transaction, params: CustomerIds) -> Record:
    return _each(params.customer_ids, lambda id: customers.retrieve(tx, id))


@routes("POST /v2/customers/bulk-update", BulkUpdate)
def bulk_update(tx: Transaction, params: BulkUpdate) -> Record:
    return _each(params.customers, lambda id: customers.update(tx, id, params.customers[id]))


@routes("POST /v2/customers/bulk-delete", CustomerIds)
def bulk_delete(tx: Transaction, params: CustomerIds) -> Record:
    return _each(params.customer_ids, lambda id: customers.delete(tx, id, Versioned()))


def _each(keys: Iterable[str], answer: Callable[[str], Record]) -> Record:
    """The rules of customers refuse before they write, so one refusal needs no rollback."""
    responses = {}
    for key in dict.fromkeys(keys):
        try:
            responses[key] = answer(key)
        except SquareError as error:
            responses[key] = {"errors": [error.to_json()]}
    return {"responses": responses}
