"""Settings, all from the environment."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self


class ConfigError(Exception):
    pass


@dataclass(frozen=True, repr=False)
class Config:
    host: str
    port: int
    database: Path
    api_token: str
    approvers: frozenset[str]
    approvals_channel: str
    updates_channel: str
    alerts_channel: str
    mail_from: str
    stripe_url: str
    stripe_key: str
    zendesk_url: str
    zendesk_email: str
    zendesk_key: str
    zendesk_webhook_secret: str
    square_url: str
    square_key: str
    slack_url: str
    slack_token: str
    slack_signing_secret: str
    smtp_host: str
    smtp_port: int
    smtp_user: str
    smtp_password: str
    smtp_starttls: bool
    relay_url: str | None
    relay_token: str

    @classmethod
    def read(cls, env: Mapping[str, str]) -> Self:
        def text(name: str) -> str:
            if not env.get(name):
                raise ConfigError(f"set the environment variable {name}")
            return env[name]

        def number(name: str) -> int:
            if not text(name).isdecimal():
                raise ConfigError(f"{name} must be a whole number")
            return int(env[name])

        return cls(
            host=env.get("ACME_HOST", "127.0.0.1"),
            port=number("PORT"),
            database=Path(text("ACME_DATABASE")),
            api_token=text("ACME_API_TOKEN"),
            approvers=frozenset(text("ACME_APPROVERS").replace(",", " ").split()),
            approvals_channel=text("ACME_APPROVALS_CHANNEL"),
            updates_channel=text("ACME_UPDATES_CHANNEL"),
            alerts_channel=text("ACME_ALERTS_CHANNEL"),
            mail_from=text("ACME_MAIL_FROM"),
            stripe_url=text("STRIPE_BASE_URL"),
            stripe_key=text("STRIPE_API_KEY"),
            zendesk_url=text("ZENDESK_BASE_URL"),
            zendesk_email=text("ZENDESK_EMAIL"),
            zendesk_key=text("ZENDESK_API_KEY"),
            zendesk_webhook_secret=text("ZENDESK_WEBHOOK_SECRET"),
            square_url=text("SQUARE_BASE_URL"),
            square_key=text("SQUARE_API_KEY"),
            slack_url=text("SLACK_BASE_URL"),
            slack_token=text("SLACK_BOT_TOKEN"),
            slack_signing_secret=text("SLACK_SIGNING_SECRET"),
            smtp_host=text("SMTP_HOST"),
            smtp_port=number("SMTP_PORT"),
            smtp_user=text("SMTP_USER"),
            smtp_password=text("SMTP_PASSWORD"),
            smtp_starttls=env.get("SMTP_STARTTLS") != "off",
            relay_url=env.get("GREENROOM_RELAY_URL") or None,
            relay_token=env.get("GREENROOM_RELAY_TOKEN", ""),
        )
