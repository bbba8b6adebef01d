import pytest

from tests.service.harness import App, Service
from tests.support.postgres import database_url, postgres_url, private_postgres  # noqa: F401


@pytest.fixture
def start(tmp_path):
    """Starts services, by default all in one home. None may have logged a traceback."""
    started = []

    def start_service(*flags, home="home", **more):
        started.append(Service(tmp_path / home, *flags, **more))
        return started[-1]

    yield start_service
    for service in started:
        service.kill()
    for service in started:
        assert "Traceback" not in service.log, service.log


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """One service for a module's tests, each of which opens its own worlds."""
    running = Service(tmp_path_factory.mktemp("home"))
    yield running
    assert running.stop() == 0
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def app():
    running = App()
    yield running
    running.close()
