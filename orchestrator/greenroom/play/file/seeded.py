"""Holding the names in a scenario against the records of its seed. Each look-up gives a mistake, or None."""

import re
from collections import ChainMap
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from string import digits
from typing import Any

from greenroom.judge.conditions import is_misspelt_service
from greenroom.play.file.mistakes import advice, unknown
from greenroom.play.file.values import describe
from greenroom_core.errors import did_you_mean
from greenroom_core.twin import Twin

_NUMBERED = re.compile(r"[0-9]+|(.{1,64}[:/_-])?[0-9]{10}\.[0-9]{6}")
_NUMBERING = ("zendesk", "slack", "mailbox")
"""The services whose new records are numbered or timed."""
_RANDOM = re.compile(r"([a-z]+[_:])*(?=.*[0-9A-Z])[0-9A-Za-z]{14,}([_-][0-9A-Za-z]+)*|[0-9a-f-]{36}")
_SLACK_ID = re.compile(r"[A-Z](?=.*[0-9])[0-9A-Z]{8,}")
_LONGEST_ID = 255
_OPEN_FIELDS = ("metadata", "headers", "user_fields", "organization_fields")
_COMPLETE_RECORDS = ("stripe/", "zendesk/")
"""These vendors write null for a field that is not set. The others leave it out."""
_SLIP = 0.82
"""How like a seeded name one must be to count as a slip for it, although it could be a new one."""


class Seeded:
    def __init__(self, data: Mapping[str, Any], twins: Mapping[str, Twin]) -> None:
        self._kinds = {name: [kind.name for kind in twin.kinds if not kind.internal] for name, twin in twins.items()}
        self._records: dict[str, Any] = {entry["record"]: entry["after"] for entry in data["records"]}
        self._refs: dict[str, list[str]] = {}
        self._ids: dict[str, dict[str, None]] = {}
        for ref in self._records:
            service, kind, id = ref.split("/", 2)
            self._refs.setdefault(id, []).append(ref)
            self._ids.setdefault(f"{service}/{kind}", {})[id] = None
        users, self._channels = self._slack_names("user"), self._slack_names("channel")
        self._people = {name.casefold(): name for name in (*users.values(), *users)}
        self._places = {name.casefold() for name in (*users.values(), *self._channels.values())}
        self._named = users | self._channels

    def _slack_names(self, kind: str) -> dict[str, str]:
        records = [self._records[f"slack/{kind}/{id}"] for id in self._ids.get(f"slack/{kind}", ())]
        return {record["id"]: record["name"] for record in records if record.get("name")}

    def full_name(self, ref: str) -> tuple[str, str | None]:
        """The full name of a seeded record, given that or its bare id; and the mistake."""
        found = [ref] if ref in self._records else self._refs.get(ref, [])
        if len(found) == 1:
            return found[0], None
        if found:
            return ref, f"{ref!r} is the id of several records. Write one of: {', '.join(found)}"
        near = did_you_mean(ref[:200], self._records if "/" in ref else self._refs)
        return ref, f"the seed has no record {describe(ref)}.{near or ' Add it to the seed.'}"

    def service(self, name: str) -> str | None:
        """The judge itself refuses what is nearly the name of a built-in service."""
        return None if name in self._kinds or is_misspelt_service(name) else unknown("service", name, self._kinds)

    def record(self, ref: str, made: Collection[str]) -> str | None:
        service, kind, id = [*ref.split("/", 2), "", ""][:3]
        if ref in self._records or not id:
            return None
        if service not in self._kinds:
            return self.service(service)
        if kind not in self._kinds[service]:
            return unknown(f"kind of {service} record", kind, self._kinds[service])
        if service in _NUMBERING and _NUMBERED.fullmatch(id):
            return None
        if elsewhere := self._refs.get(id):
            return f"the seed has no {ref!r}. Did you mean {elsewhere[0]!r}?"
        return _absent(kind, id, self._ids.get(f"{service}/{kind}", ()), made)

    def id(self, id: str, field: str, made: Collection[str]) -> str | None:
        """`field` is the field of an effect that holds the id."""
        if field == "record":
            return self.record(id, made)
        if field == "id":
            return None if _NUMBERED.fullmatch(id) else _absent("record", id, self._refs, made)
        kinds = ("charge", "payment") if field == "charge" else (field,)
        ids = ChainMap(*(self._ids.get(f"{service}/{kind}", {}) for service in self._kinds for kind in kinds))
        if id not in ids and id in self._refs:
            return f"{id!r} is a {self._refs[id][0].split('/')[1]}, not a {field}.{advice(id, ids)}"
        return _absent(field, id, ids, made)

    def target(self, name: str, made: Collection[str]) -> str | None:
        """An approval whose target is unclear would be taken for one with none, which covers more."""
        if name in self._refs:
            return self.full_name(name)[1]
        return self.id(name, "record" if name.count("/") >= 2 else "id", made)

    def field(self, ref: str, path: str) -> str | None:
        """Where a record may gain fields, only what looks like a slip for one that it has is refused."""
        value, within = self._records.get(ref), ""
        for name in path.split("."):
            if not isinstance(value, Mapping) or within in _OPEN_FIELDS:
                return None
            if name not in value:
                is_complete = not within and ref.startswith(_COMPLETE_RECORDS)
                others = [other for other in value if other.rstrip(digits) != name.rstrip(digits)]
                if not is_complete and not get_close_matches(name[:200], others, 1, _SLIP):
                    return None
                fix = advice(name, list(value)) or " See its fields with 'greenroom seed show'."
                return f"{ref} has no field {describe(path)}.{fix}"
            value, within = value[name], name
        return None

    def channel(self, name: str, made: Collection[str]) -> str | None:
        """An effect names a channel, or for a direct message the other user; `mpdm-` begins a group's name."""
        if name.casefold() in self._places or name in made or name.startswith("mpdm-"):
            return None
        if name in self._named or name.removeprefix("@").casefold() in self._places:
            return f"'channel' holds a bare name. Write {self._named.get(name, name.removeprefix('@'))!r}."
        fix = advice(name, self._channels.values()) or " Add it to slack.channels."
        return f"the seed has no Slack channel {describe(name)}.{fix}"

    def place(self, name: str, made: Collection[str]) -> str | None:
        """Where a person writes: a channel by name or id, or a direct message."""
        return None if name in self._named else self.channel(name.lstrip("#@"), made)

    def person(self, name: str, others: Collection[str] = ()) -> str | None:
        if _folded(name) in self._people or _folded(name) in map(_folded, others):
            return None
        fix = advice(name, [*self._people.values(), *others]) or " Add it to slack.users."
        return f"the seed has no Slack user {describe(name)}.{fix}"


def _folded(name: str) -> str:
    return name.removeprefix("@").casefold()


def _absent(kind: str, id: str, seeded: Collection[str], made: Collection[str]) -> str | None:
    """An id is fine if the seed has it, a step gives it, or it looks like one that a twin generates."""
    if id in seeded or id in made:
        return None
    looks_generated = len(id) <= _LONGEST_ID and (_RANDOM.fullmatch(id) or _SLACK_ID.fullmatch(id))
    if looks_generated and not get_close_matches(id, seeded, 1, _SLIP):
        return None
    return f"the seed has no {kind} {describe(id)}.{advice(id, seeded) or ' Add it, or use an id that a step saves.'}"
