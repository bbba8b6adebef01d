"""The file's `production` section: what `greenroom observe` reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, create_model

from greenroom.play.file.mistakes import Mistakes
from greenroom.play.file.validation import SomeTime, validate
from greenroom.play.file.values import Node, describe
from greenroom.twins import installed_observers
from greenroom_core.values import Duration, Model


class Settings(Model):
    every: SomeTime = 60.0
    """The time between the starts of two passes under `--follow`."""
    clock_error: Duration = 2.0
    """How far a vendor's clock, or the app's, may be from the observer's."""
    lag: Duration | None = None
    """How long a vendor may take to list a write. Without it, each service has its own. A served world needs `0s`."""
    keep: list[Literal["bodies", "addresses"]] = []
    """`bodies`, `addresses` or both, as a list. They add to what is kept."""
    env_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9_]*$")] = ""
    """Goes before each variable's name. With `READ_`, Stripe's key is `READ_STRIPE_API_KEY`, and not the app's own."""


class Watched(Model):
    """What any service may say. Its observer's own options are fields of the same object."""

    lag: Duration | None = None
    rate: Annotated[float, Field(ge=0.001)] | None = None


@dataclass(frozen=True)
class Production:
    settings: Settings
    services: Mapping[str, Watched]


def options_of(service: str) -> type[BaseModel]:
    bases = (Watched, installed_observers()[service].options)
    return create_model(f"{service.title()}Options", __base__=bases)


def read_production(node: Node, mistakes: Mistakes) -> Production | None:
    observers = installed_observers()
    how = f"Name the services to observe, each on a line such as 'stripe:'. They are: {', '.join(observers)}"
    if not isinstance(node.value, Mapping):
        found = "is empty" if node.value is None else f"must be a mapping, not {describe(node.value)}"
        mistakes.add(node, f"'production' {found}. {how}")
        return None
    settings, _, problems = validate(Settings, node.without(*observers).value, "'production'", also=observers)
    mistakes.extend(node, problems)
    services: dict[str, Watched] = {}
    for service in (name for name in observers if name in node):
        written = node[service].value
        watched, _, wrong = validate(options_of(service), {} if written is None else written, repr(service))
        mistakes.extend(node[service], wrong)
        if isinstance(watched, Watched):
            services[service] = watched
    if not problems and not any(name in node for name in observers):
        mistakes.add(node, f"'production' names no service. {how}")
    return Production(settings, services) if settings else None
