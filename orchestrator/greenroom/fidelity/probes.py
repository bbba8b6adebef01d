"""Probes: small conversations with a vendor's API, as a twin's `probes/*.yaml` give them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from greenroom.errors import InputError
from greenroom.fidelity.expectations import check_matchers, fill, names_in
from greenroom.fidelity.files import read_yaml
from greenroom_core.errors import did_you_mean
from greenroom_core.fidelity import Ask, Fidelity, pairs
from greenroom_core.values import Model, parse_duration

METHODS = ("get", "post", "put", "patch", "delete")
BUILT_IN = ("now", "unique")


def _matchers(expected: dict[str, Any]) -> dict[str, Any]:
    for wanted in expected.values():
        check_matchers(wanted)
    return expected


Seconds = Annotated[float, BeforeValidator(lambda text: parse_duration(str(text)))]
Expected = Annotated[dict[str, Any], AfterValidator(_matchers)]


class Step(Model):
    get: str | None = None
    post: str | None = None
    put: str | None = None
    patch: str | None = None
    delete: str | None = None
    advance: Seconds | None = None
    use: str | None = None

    query: dict[str, Any] | str = ""
    form: dict[str, Any] | str | None = None
    body: Any = Field(None, alias="json")
    text: str | None = None
    headers: dict[str, str] = {}

    status: int = 200
    expect: Expected = {}
    expect_headers: Expected = {}
    within: Seconds = 0
    save: str | None = None
    save_headers: str | None = None
    recorded: str | None = Field(None, pattern=r"^.+#\d+$")

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, name) is not None for name in (*METHODS, "advance", "use")) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(METHODS)}, advance and use")
        if (self.advance is not None or self.use is not None) and len(self.model_fields_set) > 1:
            raise ValueError("advance and use take no other key")
        if sum(body is not None for body in (self.form, self.body, self.text)) > 1:
            raise ValueError("a step has at most one of form, json and text")
        return self

    @property
    def target(self) -> tuple[str, str]:
        """The method and the path of a request."""
        return next((method.upper(), getattr(self, method)) for method in METHODS if getattr(self, method) is not None)

    def ask(self, saved: Mapping[str, Any]) -> Ask:
        method, path = self.target
        return Ask(
            method,
            str(fill(path, saved)),
            query=pairs(fill(self.query, saved)),
            form=None if self.form is None else pairs(fill(self.form, saved)),
            json=fill(self.body, saved),
            text=None if self.text is None else str(fill(self.text, saved)),
            headers={name: str(fill(value, saved)) for name, value in self.headers.items()},
        )


class Probe(Model):
    name: str
    evidence: Literal["recorded", "spec", "docs", "inferred"]
    source: str | None = None
    gap: str | None = None
    seed: dict[str, Any] = {}
    live: bool = True
    steps: list[Step] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_evidence(self) -> Self:
        if self.evidence == "recorded" and not self.citations:
            raise ValueError("recorded evidence needs a step with `recorded: CASSETTE#SEQ`")
        if self.evidence != "recorded" and not self.source:
            raise ValueError("say in `source` where the expectation comes from")
        return self

    @property
    def citations(self) -> list[str]:
        return [step.recorded for step in self.steps if step.recorded]


class ProbeFile(Model):
    headers: dict[str, str] = {}
    setups: dict[str, list[Step]] = {}
    probes: list[Probe] = []


def load_probes(vendor: Fidelity) -> list[Probe]:
    """Every probe, with its setups written out and its file's headers on each request."""
    files = {path: read_yaml(path, ProbeFile) for path in sorted((vendor.folder / "probes").glob("*.yaml"))}
    setups = _setups(files)
    probes: dict[str, Probe] = {}
    for path, file in files.items():
        for probe in file.probes:
            try:
                if probe.name in probes:
                    raise ValueError("another probe has this name")
                probes[probe.name] = _completed(probe, setups, file.headers)
            except ValueError as error:
                raise _mistake(path, probe, error) from error
    return list(probes.values())


def _setups(files: Mapping[Path, ProbeFile]) -> dict[str, list[Step]]:
    homes: dict[str, Path] = {}
    for path, file in files.items():
        for name in file.setups:
            if (first := homes.setdefault(name, path)) != path:
                raise InputError(
                    f"{path}: {first.name} also has a setup {name!r}. All files share them, so rename one."
                )
    return {name: files[path].setups[name] for name, path in homes.items()}


def _mistake(path: Path, probe: Probe, error: ValueError) -> InputError:
    return InputError(f"{path}: the probe {probe.name!r}: {error}")


def _completed(probe: Probe, setups: Mapping[str, list[Step]], headers: Mapping[str, str]) -> Probe:
    written_out = _written_out(probe.steps, setups, ())
    steps = [step.model_copy(update={"headers": {**headers, **step.headers}}) for step in written_out]
    saved = set(BUILT_IN)
    for step in steps:
        sent = step.model_dump(exclude={"expect", "expect_headers"})
        unknown = names_in(sent) - saved
        saved |= {name for name in (step.save, step.save_headers) if name}
        if unknown := unknown | (names_in([step.expect, step.expect_headers]) - saved):
            raise ValueError(f"no step saves {min(unknown)!r} before it is used.{did_you_mean(min(unknown), saved)}")
    if probe.live and (probe.seed or any(step.advance is not None for step in steps)):
        raise ValueError("it needs a seed or the twin's clock, so give it `live: false`.")
    return probe.model_copy(update={"steps": steps})


def _written_out(steps: list[Step], setups: Mapping[str, list[Step]], within: tuple[str, ...]) -> Iterator[Step]:
    for step in steps:
        if step.use is None:
            yield step
        elif step.use in within:
            raise ValueError(f"the setup {step.use!r} uses itself.")
        elif step.use not in setups:
            raise ValueError(f"there is no setup {step.use!r}.{did_you_mean(step.use, setups)}")
        else:
            yield from _written_out(setups[step.use], setups, (*within, step.use))
