import copy
import re

import jsonschema_rs
import pytest
from ruamel.yaml import YAML

from greenroom.play.file import load, scenario
from greenroom.play.file.schema import rehearsal_schema
from greenroom.play.file.steps import STEPS
from tests.support import ROOT

FILES = sorted(ROOT.glob("examples/*/greenroom.yaml"))
SCHEMA = rehearsal_schema()
VALIDATOR = jsonschema_rs.Draft7Validator(SCHEMA)
WHOLE = {
    "workflow": {"name": "w", "version": 1.1},
    "production": {"every": "1m", "stripe": None, "slack": {"channels": ["approvals"]}},
    "compare": {"accept": [{"fact": "stripe.refunds", "rehearsal": 1, "production": 0, "reason": "New policy"}]},
    "sweep": {"skip": [{"do": "reset"}]},
    "stubs": [{"when": "stripe GET /v1/tax_codes", "json": {}}],
    "x-shared": {"anything": 1},
    "seed": {
        "lag": {"search": "1m"},
        "stripe": {"customers": [{"id": "c", "created": "-2d", "address": {"city": "X"}}]},
    },
    "app": {"command": "app", "ready": {"checkpoint": "up"}, "settle": "1s"},
    "checks": [{"name": "n", "any": [{"never": [{"effect": "money.out", "where": {"amount": {"min": 1}}}]}]}],
    "scenarios": [
        {
            "name": "s",
            "trials": {"count": 5, "pass": "80%"},
            "faults": [{"when": "smtp", "do": "defer", "times": 2}],
            "steps": ["restart", {"together": [{"click": {"user": "u", "button": "b", "amount": "${n}"}}]}],
        }
    ],
}
FREE = ("x-shared", "amount")


def read(text):
    """As an editor does, for which a date is text."""
    yaml = YAML(typ="safe", pure=True)
    yaml.constructor.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    return yaml.load(text)


def mistakes(document):
    return [f"{error.instance_path}: {error.message[:300]}" for error in VALIDATOR.iter_errors(document)]


def keys(value, trail=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if isinstance(key, str):
            yield (*trail, key)
        if key not in FREE:
            yield from keys(item, (*trail, key))


def test_it_is_a_schema_with_every_key_and_step_that_loading_takes():
    jsonschema_rs.meta.validate(SCHEMA)
    assert [*SCHEMA["properties"]] == [*load.KEYS]
    assert [*SCHEMA["definitions"]["scenario"]["properties"]] == [*scenario.KEYS]
    assert SCHEMA["definitions"]["step"]["anyOf"][0]["enum"] == [*STEPS]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.parent.name)
def test_every_examples_file_is_accepted(file):
    assert mistakes(read(file.read_text())) == []


def test_the_built_in_seed_and_the_files_in_the_docs_are_accepted():
    assert mistakes(WHOLE | {"seed": read((ROOT / "orchestrator/greenroom/play/seeds/acme.yaml").read_text())}) == []
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("twins/*/README.md")]
    blocks = [block for page in pages for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)]
    parts = [read(block) for block in blocks if re.match("|".join(f"{key}:" for key in load.KEYS), block)]
    assert len(parts) > 3
    for part in parts:
        assert mistakes(WHOLE | part | {"app": WHOLE["app"] | part.get("app", {})}) == []


@pytest.mark.parametrize("trail", [t for t in keys(WHOLE) if t != ("x-shared",)], ids=lambda t: ".".join(map(str, t)))
def test_a_misspelt_key_is_refused_at_any_depth(trail):
    assert mistakes(WHOLE) == []
    holder = document = copy.deepcopy(WHOLE)
    for key in trail[:-1]:
        holder = holder[key]
    holder[trail[-1] + "z"] = holder[trail[-1]]
    assert mistakes(document)


@pytest.mark.parametrize(
    "part",
    [
        {"checks": [{"name": "n", "never": "refund.isued"}]},
        {"scenarios": [{"name": "s", "steps": ["restrat"]}]},
        {"scenarios": [{"name": "s", "faults": [{"when": "smtp", "do": "deffer"}]}]},
        {"app": {"command": "app", "settle": 5}},
    ],
)
def test_a_wrong_value_is_refused(part):
    assert mistakes(WHOLE | part)
