"""How each service is reached: its origin and credential, from the environment."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from greenroom.errors import InputError
from greenroom.play.file.production import Production, Watched
from greenroom.twins import installed_observers
from greenroom_core.observing import Observer
from greenroom_core.wire import is_minted
from greenroom_relay.guards import is_loopback, split_authority


@dataclass(frozen=True)
class Access:
    """`rate` is None for no limit. `env` is the environment, with the file's prefix taken off."""

    service: str
    observer: Observer
    options: Watched
    origin: str
    lag: float
    rate: float | None
    prefix: str
    env: Mapping[str, str] = field(repr=False)

    @property
    def token(self) -> str:
        return self.env[self.observer.token_variable]

    @property
    def account(self) -> str:
        """What tells this account from another, as far as can be told without asking. A real token may be rotated."""
        if is_minted(self.token):
            return f"the served world {hashlib.sha256(self.token.encode()).hexdigest()[:8]}"
        return self.origin + (" in test mode" if "_test_" in self.token else "")

    @property
    def secret(self) -> str | None:
        return self.env.get(self.observer.secret_variable)


def read_access(production: Production, environment: Mapping[str, str] = os.environ) -> list[Access]:
    """Raises InputError, which lists all that is lacking. No message shows a value: one may hold a password."""
    settings, prefix = production.settings, production.settings.env_prefix
    named = {name.removeprefix(prefix): value.strip() for name, value in environment.items() if name.startswith(prefix)}
    env = {name: value for name, value in named.items() if value}
    found, problems = [], []
    for service, options in production.services.items():
        observer = installed_observers()[service]
        if problem := _problem(observer, env, prefix):
            problems.append(f"{service}: {problem}")
            continue
        origin = (env.get(observer.origin_variable) or str(observer.origin)).rstrip("/")
        lag = next(each for each in (options.lag, settings.lag, observer.lag) if each is not None)
        rate = options.rate or (None if is_minted(env[observer.token_variable]) else observer.rate)
        found.append(Access(service, observer, options, origin, lag, rate, prefix, env))
    if problems:
        raise InputError("\n".join(problems))
    return found


def _problem(observer: Observer, env: Mapping[str, str], prefix: str) -> str | None:
    token, origin = env.get(observer.token_variable), env.get(observer.origin_variable)
    token_name, origin_name = prefix + observer.token_variable, prefix + observer.origin_variable
    if token is None:
        return f"set {token_name} to a credential that can read. docs/observe.md lists the least permissions."
    if not (token.isascii() and token.isprintable()) or " " in token:
        return f"{token_name} holds a space or a character that no credential has. Set it to the credential alone."
    if origin is None and is_minted(token):
        return f"{token_name} is a served world's. Set {origin_name} to that world too, as `greenroom env` does."
    if origin is None:
        return None if observer.origin else f"set {origin_name} to your account's origin: https:// and its host."
    try:
        url = urlsplit(origin.rstrip("/"))
    except ValueError:
        url = urlsplit("")
    authority = split_authority(url.netloc)
    if url.scheme not in ("http", "https") or authority is None or url.path or url.query or url.fragment:
        return f"{origin_name} must be an origin: https:// and a host, with no path and no login."
    if url.scheme == "http" and not is_loopback(authority[0]) and not is_minted(token):
        return f"{origin_name} must begin with https://, or the credential would travel in the clear."
    return None
