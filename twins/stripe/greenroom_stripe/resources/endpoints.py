"""Webhook endpoints. They are kept and listed, and nothing is sent to them: an app must not pick where events go."""

from typing import Annotated

from pydantic import Field

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_stripe.kinds import ENDPOINTS
from greenroom_stripe.objects import at_path, deleted, head
from greenroom_stripe.wire import routes
from greenroom_stripe.wire.paging import Page, Paged, page
from greenroom_stripe.wire.params import Bool, Clearable, Listed, Params, Text, WithMetadata, only

_PATH = "/v1/webhook_endpoints"
Url = Annotated[str, Field(pattern=r"^https?://\S+$", max_length=5000)]
EventNames = Annotated[list[Annotated[str, Field(pattern=r"^(\*|\w+(\.\w+)+)$")]], Field(min_length=1), Listed]


class _Endpoint(WithMetadata):
    description: Clearable[Text] = None


class CreateEndpoint(_Endpoint):
    enabled_events: EventNames
    url: Url
    api_version: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d(\.[a-z]+)?$")] | None = None
    connect: Annotated[Bool, only(False)] = False


class UpdateEndpoint(_Endpoint):
    disabled: Bool | None = None
    enabled_events: EventNames | None = None
    url: Url | None = None


routes.retrieve(_PATH + "/{id}", ENDPOINTS)


@routes.get(_PATH, Paged)
def list_(tx: Transaction, params: Paged) -> Page:
    return page(tx, ENDPOINTS, params, _PATH)


@routes.post(_PATH, CreateEndpoint)
def create(tx: Transaction, params: CreateEndpoint) -> Record:
    endpoint = head(tx, "webhook_endpoint", "we") | params.model_dump(exclude={"connect"})
    endpoint |= {"application": None, "metadata": params.metadata_over(), "status": "enabled"}
    return tx.create(ENDPOINTS, endpoint) | {"secret": f"whsec_{tx.token('endpoint secret', 32)}"}


@routes.post(_PATH + "/{id}", UpdateEndpoint)
def modify(tx: Transaction, params: UpdateEndpoint, id: str) -> Record:
    endpoint = at_path(tx, ENDPOINTS, id)
    fields = params.given("description enabled_events url") | {"metadata": params.metadata_over(endpoint)}
    if params.disabled is not None:
        fields["status"] = "disabled" if params.disabled else "enabled"
    return tx.replace(ENDPOINTS, endpoint, **fields)


@routes.delete(_PATH + "/{id}")
def delete(tx: Transaction, params: Params, id: str) -> Record:
    tx.delete(ENDPOINTS, at_path(tx, ENDPOINTS, id)["id"])
    return deleted(ENDPOINTS, id)
