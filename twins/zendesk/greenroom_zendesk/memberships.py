"""A user's groups and organizations. One membership of each sort is the default, which the user's record names."""

from dataclasses import dataclass

from greenroom_core.records import Kind, Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.account import save, stamps
from greenroom_zendesk.kinds import GROUP_MEMBERSHIPS, GROUPS, ORGANIZATION_MEMBERSHIPS, ORGANIZATIONS, USERS, is_agent
from greenroom_zendesk.wire.errors import invalid, referred, require

_IDS_START = 40000000000000


@dataclass(frozen=True)
class Sort:
    """`kind` holds the memberships of records of `of`, and a user's `default` field names one of those."""

    kind: Kind
    of: Kind
    default: str

    @property
    def key(self) -> str:
        return f"{self.of.name}_id"

    def ids(self, tx: Transaction, user: Record) -> list[int]:
        return [membership[self.key] for membership in tx.find(self.kind, "user", user["id"])]

    def members(self, tx: Transaction, id: str | int) -> list[Record]:
        return [require(tx, USERS, m["user_id"]) for m in tx.find(self.kind, "of", require(tx, self.of, id)["id"])]

    def join(self, tx: Transaction, user_id: int, id: int, *, default: bool = False) -> Record:
        user = referred(tx, USERS, user_id, "user", ("user_id",))
        referred(tx, self.of, id, self.of.name, (self.key,))
        if self.of is GROUPS and not is_agent(user):
            raise invalid("user", "User: must be an agent", field=("user_id",))
        if id in (own := self.ids(tx, user)):
            raise invalid("user_id", "User: has already been taken", "DuplicateValue", field=("user_id",))
        membership = {"id": _IDS_START + tx.count("membership"), "user_id": user_id, self.key: id, "default": False}
        membership = tx.create(self.kind, membership | stamps(tx))
        return self.make_default(tx, membership) if default or not own else membership

    def settle(self, tx: Transaction, user: Record, id: int) -> None:
        """Have this as the user's default, joining it if need be."""
        own = next((m for m in tx.find(self.kind, "user", user["id"]) if m[self.key] == id), None)
        self.make_default(tx, own or self.join(tx, user["id"], id))

    def make_default(self, tx: Transaction, membership: Record) -> Record:
        for other in tx.find(self.kind, "user", membership["user_id"]):
            save(tx, self.kind, other | {"default": other["id"] == membership["id"]})
        save(tx, USERS, require(tx, USERS, membership["user_id"]) | {self.default: membership[self.key]})
        return require(tx, self.kind, membership["id"])

    def leave(self, tx: Transaction, membership: Record) -> None:
        tx.delete(self.kind, membership["id"])
        rest = tx.find(self.kind, "user", membership["user_id"])
        if not rest:
            save(tx, USERS, require(tx, USERS, membership["user_id"]) | {self.default: None})
        elif not any(other["default"] for other in rest):
            self.make_default(tx, rest[0])

    def dissolve(self, tx: Transaction, index: str, id: int) -> None:
        """End every membership of one `user`, or `of` one group or organization."""
        for membership in tx.find(self.kind, index, id):
            self.leave(tx, membership)


IN_GROUPS = Sort(GROUP_MEMBERSHIPS, GROUPS, "default_group_id")
IN_ORGANIZATIONS = Sort(ORGANIZATION_MEMBERSHIPS, ORGANIZATIONS, "organization_id")
