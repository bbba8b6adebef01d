"""A world rebuilt from its trace is the world that recorded it."""

import pytest

from greenroom_core.errors import CapReached
from greenroom_core.wire import Site, is_minted
from greenroom_core.world import Caps, World
from tests.service.harness import World as Client

SEED = {
    "stripe": {
        "customers": [{"id": "cus_ana"}],
        "products": [{"id": "prod_pro", "name": "Pro"}],
        "prices": [
            {
                "id": "pro",
                "product": "prod_pro",
                "unit_amount": 900,
                "currency": "usd",
                "recurring": {"interval": "month"},
            }
        ],
        "subscriptions": [{"id": "sub_ana", "customer": "cus_ana", "items": [{"price": "pro"}]}],
    }
}
MONTH = 32 * 86400


@pytest.fixture
def lived(serve):
    served = serve(SEED)
    client = Client(None, "", served.env)
    gone = client.stripe("POST", "/v1/customers", "once").json["id"]
    client.stripe("DELETE", f"/v1/customers/{gone}")
    client.checkpoint("seen", id="only")
    served.advance(MONTH)
    return served


def test_it_has_the_same_records_and_the_same_future(lived):
    world = lived.world
    restored = World.restore({}, world.entries)  # with no twin, no twin's code can run
    assert dict(restored.tables.items()) == dict(world.tables.items())
    assert (restored.clock.now(), restored.next_timer()) == (world.clock.now(), world.next_timer())
    restored.twins, known = world.twins, len(world.entries)
    restored.advance(MONTH)
    lived.advance(MONTH)
    future = [[(entry.at, entry.cause, entry.data) for entry in each.entries[known:]] for each in (restored, world)]
    assert future[0] == future[1] and "invoice.paid" in str(future[0])


@pytest.mark.parametrize("caps", [Caps(bytes=1000), Caps(timers=2)])
def test_what_it_has_used_of_its_caps_still_counts(lived, caps):
    restored = World.restore(lived.world.twins, lived.world.entries, caps=caps)
    known = len(restored.entries)
    with pytest.raises(CapReached):
        restored.advance(MONTH)
    assert len(restored.entries) == known + 1


def test_every_minted_credential_is_known_for_one(lived):
    for twin in lived.tenant.apis.values():
        for credential in twin.credentials(Site(twin.service, "", b"any key")):
            assert is_minted(credential) and not is_minted(credential[:-1] + "!")
    assert not any(map(is_minted, ["", "sk_test_123", "a" * 40, "\ud800" * 30]))
