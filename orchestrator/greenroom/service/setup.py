"""What a run was opened with. It is stored beside the trace, and holds no credential."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, WithJsonSchema

from greenroom.errors import InputError
from greenroom.play.file.mistakes import unknown
from greenroom.play.file.naming import plan_names
from greenroom.play.file.plan import App, Scenario, Workflow
from greenroom.service.reach import Reach
from greenroom.twins import installed_twins
from greenroom_core.twin import ApiTwin
from greenroom_core.values import Duration, Model

LONGEST_PAUSE = 600.0


def _one_line(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("it must be one line of text")
    return text


def _pause(seconds: float) -> float:
    if not 0 < seconds <= LONGEST_PAUSE:
        raise ValueError(f"it must be longer than zero, and at most {LONGEST_PAUSE:.0f}s")
    return seconds


_Line = Annotated[str, Field(max_length=255), AfterValidator(_one_line)]
_Pause = Annotated[Duration, AfterValidator(_pause), WithJsonSchema({"type": "string", "examples": ["500ms", "5s"]})]


class NamedWorkflow(Model):
    name: _Line
    version: _Line | None = None


class Opening(Model):
    """What `POST /api/runs` takes."""

    seed: str | dict[str, Any] | None = Field(None, description="A built-in seed's name, or a seed. Never a path.")
    workflow: _Line | NamedWorkflow | None = Field(None, description="A name, or `{name, version}`, for the receipt.")
    app_url: str | None = Field(None, description="Where `http` steps go.")
    webhooks: dict[str, str] | None = Field(None, description="For each service, a URL or a path under `app_url`.")
    name: _Line | None = Field(None, description="The scenario's name, for the receipt.")
    key: _Line | None = Field(None, description="The business key of the steps that give none.")
    refs: list[str | int] | None = Field(None, description="Seeded records that belong to `key`.")
    vars: dict[str, Any] | None = Field(None, description="Values for `${...}`.")
    settle: _Pause | None = Field(None, description="How long nothing must happen for the app to count as quiet.")
    patience: _Pause | None = Field(None, description="How long the app may be quiet while it owes something.")
    clock: Literal["world"] | None = Field(None, description="`world`: the app takes its time from `GET /clock`.")


class Setup(BaseModel):
    """`default` is the fingerprint of the `--seed` that a default world was opened for."""

    name: str
    workflow: Workflow
    app_url: str | None
    webhooks: dict[str, str]
    key: str | None
    refs: tuple[str, ...]
    vars: dict[str, Any]
    settle: float
    patience: float
    clock: Literal["world"] | None
    default: str | None = None

    @property
    def app(self) -> App:
        pace = self.model_dump(include={"webhooks", "settle", "patience", "clock"})
        return App.model_construct(command="", ready="/", **pace)

    def scenario(self, seed: dict[str, Any]) -> Scenario:
        """Its steps and checks come later, a request at a time."""
        return Scenario(self.name, 0, self.key, self.refs, self.vars, seed, faults=(), steps=(), recover=(), checks=())


def read_setup(opening: Opening, seed: Mapping[str, Any], reach: Reach) -> Setup:
    """Raises InputError."""
    app_url = None if opening.app_url is None else _app_url(opening.app_url, reach)
    known, refs = plan_names(opening.model_dump(include={"vars", "key", "refs"}), seed)
    workflow = opening.workflow or "workflow"
    return Setup(
        name=opening.name or "served",
        workflow=Workflow(name=workflow) if isinstance(workflow, str) else Workflow(**workflow.model_dump()),
        app_url=app_url,
        webhooks=read_webhooks(opening.webhooks or {}, app_url, reach),
        key=known.pop("key", None),
        refs=refs,
        vars=known,
        settle=opening.settle or App.model_fields["settle"].default,
        patience=opening.patience or App.model_fields["patience"].default,
        clock=opening.clock,
    )


def read_webhooks(written: Mapping[str, str], app_url: str | None, reach: Reach) -> dict[str, str]:
    services = [service for service, twin in installed_twins().items() if isinstance(twin, ApiTwin)]
    webhooks = {}
    for service, url in written.items():
        if service not in services:
            raise InputError(f"webhooks: {unknown('service', service, services)}")
        if url.startswith("/") and app_url is None:
            raise InputError(f"webhooks.{service}: there is no app_url for this path to be under. Write a whole URL.")
        webhooks[service] = (app_url or "") + url if url.startswith("/") else url
        if mistake := reach.mistake(webhooks[service]):
            raise InputError(f"webhooks.{service}: {mistake}")
    return webhooks


def _app_url(url: str, reach: Reach) -> str:
    if mistake := reach.mistake(url) or ("?" in url and "a step's path is added to it, so it can have no query."):
        raise InputError(f"app_url: {mistake}")
    return url.rstrip("/")
