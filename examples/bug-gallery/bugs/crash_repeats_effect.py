"""Makes up an idempotency key and does not save it, so a restart makes up another."""

from uuid import uuid4

from bugs import replaces
from desk import actions
from desk.wire import Json


@replaces(actions)
def key_for(job: Json, plan: Json) -> str:
    return str(uuid4())
