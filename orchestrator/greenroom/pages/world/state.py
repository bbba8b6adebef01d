"""A world's records, kept up to date from its trace."""

from collections import defaultdict, deque

from greenroom_core.records import Record
from greenroom_core.trace import Entry

_RECENT = 12


class State:
    """Give it entry 0, and then the changes, effects, faults and clock entries in order."""

    def __init__(self, seed: Entry) -> None:
        self.seeded: dict[str, Record] = {item["record"]: item["after"] for item in seed.data["records"]}
        self.changed: dict[str, int] = {}
        """For each record, the last entry that changed it."""
        self.recent: deque[Entry] = deque(maxlen=_RECENT)
        self.faults: dict[int, tuple[str, str, int]] = {}
        """For each fault that was armed: what it does, when, and how often it has fired."""
        self.pinned = bool(seed.data["clock"]["pinned"])
        self.advanced = 0.0
        self.start = seed.at
        self._kinds: dict[str, dict[str, Record]] = defaultdict(dict)
        for name, record in self.seeded.items():
            self._write(name, record)

    def read(self, entry: Entry) -> None:
        data = entry.data
        if entry.kind == "change":
            self._write(data["record"], data["after"])
            self.changed[data["record"]] = entry.seq
        elif entry.kind == "effect" and data["name"] != "record.changed":
            self.recent.appendleft(entry)
        elif entry.kind == "clock" and data["event"] == "advance":
            self.advanced += data["seconds"]
        elif entry.kind == "fault" and data["event"] in ("armed", "fired"):
            number = -entry.seq if data.get("fault") is None else data["fault"]  # a fault on a step has none
            fired = self.faults.get(number, ("", "", 0))[2] + (data["event"] == "fired")
            self.faults[number] = (data["do"], data["when"], fired)

    def of(self, kind: str) -> dict[str, Record]:
        """The records of a `service/kind`, by id and oldest first."""
        return self._kinds.get(kind, {})

    def get(self, name: str) -> Record | None:
        service, kind, id = [*name.split("/", 2), "", ""][:3]
        return self.of(f"{service}/{kind}").get(id)

    def mark(self, name: str) -> str | None:
        """`new` or `changed` since the seed. A record that was changed back is neither."""
        if name not in self.seeded:
            return "new"
        return "changed" if name in self.changed and self.seeded[name] != self.get(name) else None

    def _write(self, name: str, record: Record | None) -> None:
        service, kind, id = name.split("/", 2)
        if record is None:
            self._kinds[f"{service}/{kind}"].pop(id, None)
        else:
            self._kinds[f"{service}/{kind}"][id] = record
