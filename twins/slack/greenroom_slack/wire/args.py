"""A call's arguments, read alike whether they came as a form or as JSON."""

import re
from collections.abc import Mapping
from typing import Any

from greenroom_core.jsonbody import decode_json
from greenroom_core.wire import Site
from greenroom_slack.wire.errors import SlackError, explained


class Args:
    """A JSON null is an argument that was not sent."""

    def __init__(self, values: Mapping[str, Any], site: Site | None = None) -> None:
        self._site = site
        self.values = {name: value for name, value in values.items() if value is not None}

    @property
    def site(self) -> Site:
        """Where the call came in, for the URLs in its answer."""
        assert self._site is not None
        return self._site

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def text(self, name: str) -> str:
        """Empty where it was not sent."""
        value = self.values.get(name, "")
        if isinstance(value, dict | list):
            raise explained("invalid_arguments", [f"must provide a string [json-pointer:/{name}]"], (name,))
        return str(value).lower() if isinstance(value, bool) else str(value)

    def flag(self, name: str, default: bool = False) -> bool:
        return self.text(name).lower() in ("1", "true") if name in self else default

    def whole(self, name: str, code: str = "invalid_arguments") -> int:
        """A count or a time in seconds, less any fraction; 0 where it was not sent."""
        if (found := re.fullmatch(r"([0-9]{1,15})(\.[0-9]*)?", self.text(name) or "0")) is None:
            raise explained(code, [f"must provide a number [json-pointer:/{name}]"], (name,))
        return int(found[1])

    def items(self, name: str) -> list[str]:
        """A comma-separated list, or a JSON array."""
        value = self.values.get(name)
        parts = [str(part) for part in value] if isinstance(value, list) else self.text(name).split(",")
        return [part.strip() for part in parts if part.strip()]

    def structured(self, name: str, code: str) -> Any:
        """JSON, or JSON text; None where it was not sent. `code` is the error for text that is not JSON."""
        value = self.values.get(name)
        if not isinstance(value, str):
            return value
        try:
            return decode_json(value) if value else None
        except ValueError as cause:
            raise SlackError(code, f"{name} is not JSON: {cause}", field=(name,)) from cause
