import httpx
import pytest

from tests.twins.square.seller import SEED, Seller


@pytest.fixture(scope="session")
def square_http():
    """Shared, because a new client spends most of a test's time on loading certificates."""
    with httpx.Client(trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture
def open_seller(serve, square_http):
    return lambda seed=SEED, **options: Seller(serve({"square": seed}, **options), square_http)


@pytest.fixture
def seller(open_seller):
    return open_seller()
