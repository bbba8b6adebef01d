import pytest

from tests.twins.stripe.account import SEED, Account
from tests.twins.stripe.watch import Watch, uncalled


@pytest.fixture
def open_account(serve):
    """Opens the usual seed, with any of its collections replaced."""
    return lambda webhooks=(), **collections: Account(serve({"stripe": SEED | collections}, webhooks))


@pytest.fixture
def api(open_account):
    return open_account()


@pytest.fixture(scope="module")
def called(request):
    """The routes that a file's SDK calls reached. If all of the file ran, they must include those that it owns."""
    routes = set()
    yield routes
    selected = {item.originalname for item in request.session.items if item.path == request.path}
    if selected >= {name for name in vars(request.module) if name.startswith("test_")}:
        assert uncalled(request.path.stem.removeprefix("test_"), routes) == []


@pytest.fixture(autouse=True)
def watch(monkeypatch, called):
    watching = Watch(monkeypatch, called)
    yield
    complaints = sorted(watching.complaints())
    assert not complaints, "\n".join(complaints)
