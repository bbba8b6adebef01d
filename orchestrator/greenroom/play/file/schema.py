"""The rehearsal file's JSON Schema, made from the models and tables that read the file.

It is for editors, so it knows keys and shapes, and leaves the rest to loading.
"""

import re
from typing import Any, get_args, get_type_hints

import orjson
from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from greenroom.compare.terms import Declared
from greenroom.judge.conditions import fields_of
from greenroom.judge.forms import FORMS, LISTING, Listed
from greenroom.play.file import load, production, scenario
from greenroom.play.file.plan import Rehearsal, Scenario, Workflow
from greenroom.play.file.seed_reading import Lag, built_in_seeds
from greenroom.play.file.steps import STEPS
from greenroom.twins import installed_observers, installed_twins
from greenroom_core.effects import EFFECTS, FAMILIES
from greenroom_core.values import parse_duration

Json = dict[str, Any]

_SCALAR: Json = {"type": ["string", "number", "boolean"]}
_TEMPLATE: Json = {"type": "string", "pattern": r"\$\{"}


def rehearsal_schema() -> Json:
    """In draft 7, which editors know best."""
    by_hand = _read_by_hand()
    observed = {service: production.options_of(service) for service in installed_observers()}
    parts = (Lag, Listed, production.Settings, *observed.values(), *STEPS.values(), *FORMS.values())
    wanted: dict[Any, Any] = {model: model for model in parts}
    wanted |= {c.model: c.model for twin in installed_twins().values() for c in twin.collections.values()}
    levels = {Rehearsal: load.KEYS, Scenario: scenario.KEYS}
    for holder, keys in levels.items():
        hints = get_type_hints(holder) | {"compare": Declared}
        wanted |= {(holder, key): hints[key] for key in keys if key not in by_hand and _has_model(hints.get(key))}
    found, shared = TypeAdapter.json_schemas(
        [(key, "validation", TypeAdapter(kind)) for key, kind in wanted.items()],
        ref_template="#/definitions/{model}",
        schema_generator=_AsWritten,
    )
    made, definitions = {key: schema for (key, _), schema in found.items()}, shared["$defs"]

    def level(holder: type) -> Json:
        fields = {}
        for key, meaning in levels[holder].items():
            # A reader may take a bare value for a mapping, and no model says so.
            modelled = {"if": {"type": ["object", "array"]}, "then": made[holder, key]} if (holder, key) in made else {}
            fields[key] = by_hand.get(key, modelled) | {"description": meaning}
        return _mapping(fields)

    bodies = {model: definitions[made[model]["$ref"].rpartition("/")[2]] for model in made if isinstance(model, type)}
    definitions |= {"scenario": level(Scenario), "step": _step(bodies), "seed": _seed(bodies)} | _checks(bodies)
    options = {service: bodies[model] | {"type": ["object", "null"]} for service, model in observed.items()}
    definitions["production"] = _with(bodies[production.Settings], **options)
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A Greenroom rehearsal file"}
    anchors = {"patternProperties": {"^x-": {}}, "required": ["app", "scenarios"]}
    root = head | level(Rehearsal) | anchors
    return root | {"definitions": {name: definitions[name] for name in sorted(_used(root, definitions))}}


class _AsWritten(GenerateJsonSchema):
    """A file holds what the validators take, which is more than the types that they give."""

    def str_schema(self, schema: Any) -> Json:
        return dict(_SCALAR)

    def int_schema(self, schema: Any) -> Json:
        return {"type": ["integer", "string"]}

    def float_schema(self, schema: Any) -> Json:
        return {"type": ["number", "string"]}

    def bool_schema(self, schema: Any) -> Json:
        return {"type": ["boolean", "string"]}

    def literal_schema(self, schema: Any) -> Json:
        return _choice(schema["expected"])

    def list_schema(self, schema: Any) -> Json:
        return _list(self.generate_inner(schema["items_schema"]) if "items_schema" in schema else {})

    def dict_schema(self, schema: Any) -> Json:
        values = self.generate_inner(schema["values_schema"]) if "values_schema" in schema else {}
        return _TEMPLATE | {"type": ["object", "string", "null"], "additionalProperties": values}

    def default_schema(self, schema: Any) -> Json:
        return self.generate_inner(schema["schema"])

    def function_before_schema(self, schema: Any) -> Json:
        if schema["function"]["function"] is parse_duration:
            return {"type": "string", "examples": ["500ms", "30s", "20d"]}
        inner = self.generate_inner(schema["schema"])
        if schema["schema"]["type"] == "model-fields":  # the model's own validator, which reads a short form
            return inner | {"type": ["object", *_SCALAR["type"]]}
        return inner if schema["schema"]["type"] == "int" else {"anyOf": [inner, {"not": {"type": "object"}}]}

    def model_schema(self, schema: Any) -> Json:
        return {
            key: value for key, value in super().model_schema(schema).items() if key not in ("title", "description")
        }

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _read_by_hand() -> dict[str, Json]:
    """The keys whose value is not what the loaded rehearsal holds under that name."""
    return {
        "format": {"enum": [load.FORMAT, str(load.FORMAT)]},
        "workflow": _mapping(dict.fromkeys(Workflow.model_fields, _SCALAR))
        | {"type": ["object", "null", *_SCALAR["type"]]},
        "seed": _ref("seed"),
        "vars": {"type": ["object", "null"]},
        "checks": _list(_ref("check")),
        "escalation": _ref("effects"),
        "production": _ref("production"),
        "scenarios": _list(_ref("scenario")),
        "steps": _list(_ref("step")),
        "recover": _list(_ref("step")),
    }


def _step(bodies: dict[type, Json]) -> Json:
    steps = {}
    for name, model in STEPS.items():
        bare = ["string", "number", "boolean"] if model.shorthand else []
        steps[name] = bodies[model] | {"type": ["object", "null", *bare]}
    listed = _list(_ref("step"))
    steps["together"] = _with(steps["together"], steps=listed) | {"type": ["object", "array"], "items": _ref("step")}
    return {"anyOf": [{"enum": [*STEPS]}, _mapping(steps) | {"minProperties": 1, "maxProperties": 1}]}


def _checks(bodies: dict[type, Json]) -> dict[str, Json]:
    where = {"where": _ref("where")}
    forms = []
    for form, model in FORMS.items():
        body = bodies[model]
        own = {form: _ref("effects")} if form in LISTING else {"any": _list(_ref("check"))} if form == "any" else {}
        forms.append(_with(body, **own, **(where if "where" in body["properties"] else {})))
    name = _choice([*EFFECTS, *FAMILIES])
    one = {"anyOf": [name, _with(bodies[Listed], effect=name, **where)]}
    fields: Json = {
        "properties": {field: {} for field in [*fields_of([*EFFECTS]), "key"]},
        "patternProperties": {r"\.": {}},
    }
    return {
        "check": {"anyOf": forms},
        "effects": {"anyOf": [one, _list(one)]},
        "where": _TEMPLATE | _mapping({}) | fields | {"type": ["object", "string"]},
    }


def _seed(bodies: dict[type, Json]) -> Json:
    name = {"type": "string", "examples": [*built_in_seeds()]}
    services = {
        service: _mapping({key: _list(_with(bodies[c.model], created=_SCALAR)) for key, c in twin.collections.items()})
        | {"type": ["object", "null"]}
        for service, twin in installed_twins().items()
    }
    whole = _mapping({"extends": name, "clock": _SCALAR, "lag": bodies[Lag]} | services)
    return whole | name | {"type": ["object", "string", "null"]}


def _has_model(kind: Any) -> bool:
    return (isinstance(kind, type) and issubclass(kind, BaseModel)) or any(map(_has_model, get_args(kind)))


def _used(root: Json, definitions: Json) -> set[str]:
    used, waiting = set[str](), [root]
    while waiting:
        new = {*re.findall(r'"#/definitions/([^"]+)"', orjson.dumps(waiting.pop()).decode())} - used
        used |= new
        waiting += [definitions[name] for name in new]
    return used


def _mapping(fields: Json) -> Json:
    return {"type": "object", "properties": fields, "additionalProperties": False}


def _with(mapping: Json, **fields: Json) -> Json:
    return mapping | {"properties": mapping["properties"] | fields}


def _list(items: Json) -> Json:
    """Or nothing, or a `${...}` that gives one."""
    return _TEMPLATE | {"type": ["array", "string", "null"], "items": items}


def _choice(values: list[Any]) -> Json:
    return {"anyOf": [{"enum": values}, dict(_TEMPLATE)]}


def _ref(name: str) -> Json:
    return {"allOf": [{"$ref": f"#/definitions/{name}"}]}
