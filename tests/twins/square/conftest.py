import httpx
import pytest

from tests.twins.square.seller import CLUB, SEED, Seller
from tests.twins.square.spec import ROUTES, answer_problems


@pytest.fixture(scope="session")
def square_http():
    """Shared, because a new client spends most of a test's time on loading certificates."""
    with httpx.Client(trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture
def open_seller(serve, square_http, request):
    """Afterwards it holds every answer to the spec, and the test to the routes that it says it `covers`."""
    sellers, reached, problems = [], set(), []

    def note(response):
        response.read()
        problems.extend(answer_problems(response.request.method, response.request.url.path, response.json()))
        if response.status_code == 200 and "X-Fern-SDK-Name" in response.request.headers:
            reached.add(str(ROUTES.match(response.request.method, response.request.url.path)[0]))

    def open_seller(seed=SEED, lag=None, **options):
        sellers.append(Seller(serve({"square": seed, "lag": lag or {}}, **options), square_http))
        return sellers[-1]

    square_http.event_hooks = {"response": [note]}
    yield open_seller
    for seller in sellers:
        assert seller.world.halted() is None
    assert problems == []
    assert {route for mark in request.node.iter_markers("covers") for route in mark.args} <= reached


@pytest.fixture
def seller(open_seller):
    return open_seller()


@pytest.fixture
def club(open_seller):
    return open_seller(CLUB)
