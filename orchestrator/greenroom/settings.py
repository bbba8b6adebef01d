"""What the environment says about Greenroom itself."""

from pathlib import Path

from pydantic import SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GREENROOM_", env_ignore_empty=True)

    home: Path = Path(".greenroom")
    database_url: SecretStr | None = None


def load_settings() -> Settings:
    return Settings()
