"""Acts on every delivery from Stripe, whether or not it knows the event."""

from uuid import uuid4

from bugs import replaces
from desk import intake, jobs
from desk.wire import Json


@replaces(intake)
def on_stripe_event(event: Json) -> None:
    if event["type"] in intake.STRIPE_EVENTS:
        jobs.add(str(uuid4()), intake.STRIPE_EVENTS[event["type"]], event=event)
