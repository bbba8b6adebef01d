"""What the environment says about Greenroom itself."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, SecretStr, ValidationError

from greenroom.errors import InputError

PREFIX = "GREENROOM_"
_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Settings(BaseModel):
    """Each field is the variable of its name, after the prefix and in any letter case. An empty one counts as unset."""

    home: Path = Path(".greenroom")
    """The home's folder."""
    database_url: SecretStr | None = None
    """Keeps the store in this PostgreSQL database, and not in the home's SQLite file."""
    signing_key: SecretStr | None = None
    """Signs every receipt. It holds the key's path, or the key itself."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"] | None, _AnyCase] = None
    """`debug`, `info`, `warning` or `error`. The default is `info` under `serve`, and no logs under `run`."""
    log_format: Annotated[Literal["json", "text"] | None, _AnyCase] = None
    """`json` or `text`. The default is `text` on a terminal, and otherwise `json`."""


def load_settings() -> Settings:
    given = {name.upper(): value for name, value in os.environ.items() if value}
    try:
        return Settings.model_validate(
            {field: given[name] for field in Settings.model_fields if (name := PREFIX + field.upper()) in given}
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{PREFIX}{str(first['loc'][0]).upper()}: {first['msg']}.") from error
