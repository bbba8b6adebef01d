"""Greenroom for pytest. Every pytest run in the environment imports this, so it imports the rest only when used."""

import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from greenroom.testing._engine import Engine
    from greenroom.testing._sitting import Sitting
    from greenroom.testing._world import AsyncWorld, World

_SITTING: "pytest.StashKey[Sitting]" = pytest.StashKey()
_PARTS = ("core", "relay", "mailbox", "stripe", "zendesk", "square", "slack")
_PACKAGES = {"greenroom", *(f"greenroom_{part}" for part in _PARTS)}
_FILES = ["greenroom.yaml", "greenroom.yml", "*.greenroom.yaml", "*.greenroom.yml"]


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # pytest would compile all of a plugin's distribution afresh to rewrite its asserts, and has no public way out.
    marked: set[str] = getattr(pluginmanager.rewrite_hook, "_must_rewrite", set())
    marked -= {name for name in marked if name.partition(".")[0] in _PACKAGES}
    parser.getgroup("greenroom").addoption(
        "--greenroom", action="store_true", help="Collect Greenroom's rehearsal files, with a test for each scenario."
    )
    parser.addini("greenroom_files", "The names of Greenroom's rehearsal files.", type="args", default=_FILES)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "greenroom(seed, key, refs, webhooks, checks, ...): sets up the `world` fixture")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """A rehearsal starts the app, so it is collected only when asked for."""
    if file_path.suffix == ".py" or not (parent.config.option.greenroom or parent.session.isinitpath(file_path)):
        return None
    if not any(map(file_path.match, parent.config.getini("greenroom_files"))):
        return None
    from greenroom.testing._files import RehearsalFile

    return RehearsalFile.from_parent(parent, path=file_path)


@pytest.fixture(scope="session")
def _greenroom_engine(pytestconfig: pytest.Config) -> Iterator["Engine"]:
    from greenroom.testing._engine import Engine, home_of

    with Engine(home_of(pytestconfig)) as engine:
        yield engine


@pytest.fixture
def world(request: pytest.FixtureRequest, _greenroom_engine: "Engine") -> Iterator["World | AsyncWorld"]:
    """A world of Greenroom's twins for this test alone, with its wiring in os.environ."""
    from greenroom.testing._sitting import Sitting

    with Sitting(request.node, _greenroom_engine) as sitting:
        request.node.stash[_SITTING] = sitting
        yield sitting.world
        del request.node.stash[_SITTING]


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """A world is judged as part of its test, while the fixtures that run the app are still up."""
    __tracebackhide__ = True
    if (sitting := item.stash.get(_SITTING, None)) is None:
        yield
    else:
        with sitting.ending_in_its_loop():
            yield
    if (sitting := item.stash.get(_SITTING, None)) is not None:  # the test may have asked for it as it ran
        sitting.end()
    elif any(mark.name == "greenroom" and mark.kwargs.get("checks") for mark in item.own_markers):
        from greenroom.testing._failures import unjudged

        raise unjudged()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.excinfo is None:
        return report
    if hasattr(report, "wasxfail") and "greenroom.testing._failures" in sys.modules:
        from greenroom.testing._failures import shows_nothing

        if shows_nothing(call.excinfo.value):  # `xfail` expects a violation
            report.outcome = "failed"
            del report.wasxfail
    if report.failed and (sitting := item.stash.get(_SITTING, None)) is not None:
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("Greenroom timeline", sitting.timeline())  # type: ignore[union-attr]
        else:
            report.sections.append(("Greenroom timeline", sitting.timeline()))
    return report
