"""What the environment says about Greenroom itself."""

from pathlib import Path

from pydantic import SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from greenroom.errors import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GREENROOM_", env_ignore_empty=True)

    home: Path = Path(".greenroom")
    database_url: SecretStr | None = None


def load_settings() -> Settings:
    settings = Settings()
    if settings.database_url is not None:
        raise InputError(
            "GREENROOM_DATABASE_URL is set, and PostgreSQL is not supported yet. "
            f"Unset it to keep runs in SQLite, in {settings.home}."
        )
    return settings
