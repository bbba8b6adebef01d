import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom_core.effects import Effect
from greenroom_core.errors import CapReached, Invalid
from greenroom_core.records import Kind, by
from greenroom_core.scrub import Scrubber
from greenroom_core.seeding import SeedItem, SeedRefused, build_seed
from greenroom_core.twin import Collection, Twin
from greenroom_core.values import Model
from greenroom_core.world import Caps, World

JARS = Kind("pantry", "jar", indexes={"shelf": by("shelf")}, searched=True)
NOTES = Kind("pantry", "note", internal=True)


class Jar(Model):
    id: str
    beside: str | None = None
    keeps: int | None = None


def create_jar(tx, params):
    if params.beside and tx.get(JARS, params.beside) is None:
        raise Invalid("No such jar.", field=("beside",), missing=(JARS, params.beside))
    tx.create(JARS, {"id": params.id, "filled": tx.now, "label": tx.token("label", 8)})
    if params.keeps:
        tx.set_timer(params.id, tx.now + params.keeps, "spoil", params.id)


class Pantry(Twin):
    service = "pantry"
    kinds = (JARS, NOTES)
    collections = {"jars": Collection(Jar, create_jar)}

    def effects(self, changes, view):
        for change in changes:
            if change.became("state", "broken"):
                raise RuntimeError("a bug in the twin")
            if change.became("state", "spoilt"):
                yield Effect("subscription.canceled", change, {"customer": None, "subscription": change.id})

    def on_timer(self, tx, timer):
        if timer.action == "again":
            tx.set_timer("again", tx.now, "again")
        else:
            tx.replace(JARS, tx.get(JARS, timer.payload), state="spoilt", spoilt=tx.now)


TWINS = {"pantry": Pantry()}


def seed(*jars, salt="salt"):
    items = [SeedItem("pantry", "jars", Jar(**fields), created) for created, fields in jars]
    return build_seed(TWINS, items, start=1000, pinned=True, salt=salt)


def commit(world, write):
    tx = world.begin("pantry", "app")
    write(tx)
    return world.commit(tx, "call", {})


def jars(world):
    return {jar["id"]: jar for jar in world.begin("pantry", "app").scan(JARS)}


def test_a_commit_records_its_head_then_changes_then_effects():
    world = World(TWINS, seed())
    head = commit(world, lambda tx: (tx.put(JARS, {"id": "a"}), tx.put(NOTES, {"id": "n"})))
    assert [(entry.kind, entry.cause) for entry in world.entries[1:]] == [("call", None), ("change", 1), ("effect", 1)]
    assert head.data["internal"] == {"pantry/note/n": {"id": "n"}}
    assert world.entries[3].data["name"] == "record.changed"


def test_a_write_that_changes_nothing_makes_no_change_or_effect():
    world = World(TWINS, seed((None, {"id": "a"})))
    commit(world, lambda tx: tx.replace(JARS, tx.get(JARS, "a"), id="a"))
    assert [entry.kind for entry in world.entries] == ["seed", "call"]


def test_a_commit_that_fails_leaves_nothing():
    world = World(TWINS, seed())
    with pytest.raises(RuntimeError):
        commit(world, lambda tx: (tx.put(JARS, {"id": "a"}), tx.put(JARS, {"id": "b", "state": "broken"})))
    assert (jars(world), len(world.entries)) == ({}, 1)


def test_worlds_of_one_seed_share_nothing_that_changes():
    shared = seed((None, {"id": "a"}))
    one, other = World(TWINS, shared), World(TWINS, shared)
    commit(one, lambda tx: tx.delete(JARS, "a"))
    assert (list(jars(one)), list(jars(other))) == ([], ["a"])


def test_the_trace_alone_rebuilds_every_record():
    world = World(TWINS, seed((None, {"id": "a", "keeps": 50})))
    commit(world, lambda tx: create_jar(tx, Jar(id="b", keeps=500)))
    world.advance(100)
    first = world.entries[0].data
    rebuilt = {item["record"]: item["after"] for item in first["records"]} | first["internal"]
    for entry in world.entries[1:]:
        rebuilt |= (
            {entry.data["record"]: entry.data["after"]} if entry.kind == "change" else entry.data.get("internal", {})
        )
    assert {ref: record for ref, record in rebuilt.items() if record is not None} == dict(world.tables.items())


def test_timers_fire_in_order_at_their_own_time_and_name_the_write_that_set_them():
    world = World(TWINS, seed())
    late = commit(world, lambda tx: create_jar(tx, Jar(id="late", keeps=30)))
    soon = commit(world, lambda tx: create_jar(tx, Jar(id="soon", keeps=10)))
    commit(world, lambda tx: create_jar(tx, Jar(id="never", keeps=20)))
    commit(world, lambda tx: tx.cancel_timer("never"))
    world.advance(60)
    fired = [(entry.at, entry.cause) for entry in world.entries if entry.data.get("event") == "timer"]
    assert fired == [(1010, soon.seq), (1030, late.seq)]
    assert world.clock.now() == 1060


def test_a_timer_that_never_stops_reaches_the_cap():
    world = World(TWINS, seed(), caps=Caps(timers=50))
    commit(world, lambda tx: tx.set_timer("again", tx.now + 1, "again"))
    with pytest.raises(CapReached, match="50 timers"):
        world.advance(2)


@pytest.mark.parametrize(("caps", "name"), [(Caps(entries=4), "entries"), (Caps(bytes=100), "bytes")])
def test_a_full_trace_takes_no_more_work(caps, name):
    world = World(TWINS, seed(), caps=caps)
    world.require_room()
    commit(world, lambda tx: tx.put(JARS, {"id": "a"}))
    with pytest.raises(CapReached, match=name):
        world.require_room()


def test_the_trace_holds_no_secret_but_the_record_is_unharmed():
    world = World(TWINS, seed())
    world.scrub = Scrubber([r"sk_live_\w+"], ["hunter2"])
    commit(world, lambda tx: tx.put(JARS, {"id": "a", "label": "hunter2 and sk_live_abc"}))
    assert world.entries[2].data["after"]["label"] == "[redacted] and [redacted]"
    assert jars(world)["a"]["label"] == "hunter2 and sk_live_abc"


def test_a_seed_applies_in_time_order_and_fires_its_timers():
    made = seed((900, {"id": "c", "beside": "b"}), (100, {"id": "b", "beside": "a", "keeps": 50}), (50, {"id": "a"}))
    world = World(TWINS, made)
    assert [(jar["id"], jar["filled"]) for jar in jars(world).values()] == [("a", 50), ("b", 100), ("c", 900)]
    assert [(effect["name"], effect["at"]) for effect in made["history"]] == [("subscription.canceled", 150)]
    assert len(world.entries) == 1


def test_search_trails_each_write_by_the_seeds_lag():
    def searched():
        tx = world.begin("pantry", "app")
        return {jar["id"]: seen.get("shelf") for jar in tx.scan(JARS) if (seen := tx.as_searched(JARS, jar))}

    world, seen = World(TWINS, seed((None, {"id": "old"})) | {"lag": {"search": 60}}), []
    for shelf in ("top", "low", "low", "low"):
        commit(world, lambda tx, shelf=shelf: [tx.put(JARS, {"id": id, "shelf": shelf}) for id in ("old", "new")])
        seen.append(searched())
        world.advance(30)
    assert seen == [{"old": None}, {"old": None}, {"old": "top", "new": "top"}, {"old": "low", "new": "low"}]


def test_derived_ids_depend_on_the_seed_alone():
    labels = [jars(World(TWINS, seed((None, {"id": "a"}), salt=salt)))["a"]["label"] for salt in ("x", "x", "y")]
    assert labels[0] == labels[1] != labels[2]


@pytest.mark.parametrize(
    ("second", "message"), [({"id": "x", "beside": "jam_l"}, "Did you mean 'jam_1'"), ({"id": "jam_1"}, "already")]
)
def test_a_refused_seed_item_says_why(second, message):
    with pytest.raises(SeedRefused, match=message):
        seed((None, {"id": "jam_1"}), (None, second))


WRITES = st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from(["top", "low", None])), max_size=10)


@settings(derandomize=True, deadline=None)
@given(WRITES, WRITES)
def test_a_transaction_reads_what_the_world_will_hold(earlier, later):
    def write(tx, writes):
        for id, shelf in writes:
            tx.put(JARS, {"id": id, "shelf": shelf}) if shelf else tx.delete(JARS, id)

    def read(tx):
        ids = [jar["id"] for jar in tx.scan(JARS)]
        for index, id in enumerate(ids):
            assert [jar["id"] for jar in tx.scan(JARS, after=id)] == ids[index + 1 :]
            assert [jar["id"] for jar in tx.scan(JARS, after=id, newest_first=True)] == ids[:index][::-1]
        assert tx.find(JARS, "shelf", "top") == [jar for jar in tx.scan(JARS) if jar["shelf"] == "top"]
        return list(tx.scan(JARS, newest_first=True))

    world = World(TWINS, seed())
    commit(world, lambda tx: write(tx, earlier))
    tx = world.begin("pantry", "app")
    write(tx, later)
    foreseen = read(tx)
    world.commit(tx, "call", {})
    assert read(world.begin("pantry", "app")) == foreseen
