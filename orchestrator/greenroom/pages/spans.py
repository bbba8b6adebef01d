"""The stretches of a run in which a case was parked, or the app was down."""

from dataclasses import dataclass

from greenroom.judge.results import Attribution
from greenroom.pages.world.buttons import buttons_of
from greenroom_core.trace import Entry

PARKED = "parked"
"""A checkpoint whose name begins so says that its case waits for a person."""


@dataclass(slots=True)
class Park:
    """`request` is the message whose buttons wait. Without one, only the app says that the case is parked."""

    key: str | None
    request: str | None
    since: float
    until: float | None = None


class Spans:
    """Give it the entries in order."""

    def __init__(self) -> None:
        self.down: set[str | None] = set()
        """The processes that are down. None stands for the whole app."""
        self.parks: dict[str, Park] = {}
        """Those that have not ended, by key or else by message."""

    def read(self, entry: Entry, case: Attribution) -> Park | None:
        """Returns the park that the entry begins."""
        data = entry.data
        if entry.kind == "app" and data.get("event") in ("killed", "exited"):
            self.down.add(data.get("process"))
        elif entry.kind == "app" and data.get("event") == "started":
            self.down = self.down - {data["process"], None} if data.get("process") else set()
        elif entry.kind == "checkpoint":
            key = str(data.get("key"))
            if str(data.get("name")).startswith(PARKED):
                return self._begin(Park(key, None, entry.at))
            if key in self.parks and self.parks[key].request is None:
                self._end(entry, key=key)
        elif entry.kind == "decision":
            self._end(entry, request=data.get("request"), key=None if data.get("request") else case.key)
        elif entry.kind == "step" and data.get("event") == "act" and data.get("do") == "click":
            self._end(entry, request=data.get("target"))
        elif entry.kind == "change" and str(data.get("record")).startswith("slack/message/"):
            if not any("url" not in button.element for button in buttons_of(data.get("after") or {})):
                self._end(entry, request=data["record"])
            elif data.get("op") == "create":
                return self._begin(Park(case.key, data["record"], entry.at))
        return None

    def _begin(self, park: Park) -> Park | None:
        known = self.parks.setdefault(park.key or park.request or "", park)
        known.request = park.request or known.request
        return park if known is park else None

    def _end(self, entry: Entry, *, key: str | None = None, request: str | None = None) -> None:
        for name, park in [*self.parks.items()]:
            if (key and key == park.key) or (request and request == park.request):
                self.parks.pop(name).until = entry.at
