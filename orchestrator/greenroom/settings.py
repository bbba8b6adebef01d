"""What the environment says about Greenroom itself."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from greenroom.errors import InputError

_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GREENROOM_", env_ignore_empty=True)

    home: Path = Path(".greenroom")
    database_url: SecretStr | None = None
    signing_key: SecretStr | None = None
    log_level: Annotated[Literal["debug", "info", "warning", "error"] | None, _AnyCase] = None
    log_format: Annotated[Literal["json", "text"] | None, _AnyCase] = None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"GREENROOM_{str(first['loc'][0]).upper()}: {first['msg']}.") from error
