"""Reading the YAML files that a twin supplies."""

from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BeforeValidator, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from greenroom.errors import InputError
from greenroom_core.values import Model

OneOrMore = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
M = TypeVar("M", bound=Model)


def read_yaml(path: Path, model: type[M]) -> M:
    try:
        return model.model_validate(YAML(typ="safe").load(path.read_text(encoding="utf-8")) or {})
    except (OSError, UnicodeError, YAMLError) as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        problems = [f"{path}: {'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()]
        raise InputError("\n".join(problems)) from error
