import pytest

from tests.twins.stripe.account import SEED, Account


@pytest.fixture
def open_account(serve):
    """Opens the usual seed, with any of its collections replaced."""
    return lambda webhooks=(), **collections: Account(serve({"stripe": SEED | collections}, webhooks))


@pytest.fixture
def api(open_account):
    return open_account()
