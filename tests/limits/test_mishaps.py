"""A machine that runs short, a damaged store and a noisy app: each is named, and what was stored stays."""

import errno
import resource

import pytest

from greenroom.errors import exhaustion
from tests.cli.support import greenroom, read_receipt, scenario, write_rehearsal
from tests.limits.support import capped
from tests.service.conftest import start  # noqa: F401
from tests.service.harness import eventually


@pytest.fixture
def rehearsed(tmp_path):
    """A folder with one stored run, which must be whole afterwards."""
    write_rehearsal(tmp_path, scenario("once", "refund report"))
    assert greenroom(tmp_path, "run", "--out", "out").status == 0
    before = greenroom(tmp_path, "trace", "--json").out
    yield tmp_path
    assert greenroom(tmp_path, "trace", "--json").out.startswith(before)
    assert greenroom(tmp_path, "verify", "out").status == 0


@pytest.mark.parametrize("kibibytes", [0, 1, 40])
def test_a_run_with_no_room_to_write(rehearsed, kibibytes):
    result = capped(rehearsed, "run", "--out", "out", caps=("-f", kibibytes))
    assert (result.status, "Free some" in result.err) == (2, True), result.err


def test_a_run_with_too_few_open_files(rehearsed):
    result = capped(rehearsed, "run", "--out", "out", caps=("-n", 16))
    assert (result.status, "Too many open files" in result.err) == (2, True), result


def test_only_exhaustion_is_spared_a_traceback():
    full = OSError(errno.ENOSPC, "No space left on device", "a.pem")
    assert exhaustion(ExceptionGroup("", [KeyError(), full])).startswith("a.pem: No space left on device, so")
    assert exhaustion(ExceptionGroup("", [KeyError(), OSError(errno.EBADF, "Bad file descriptor")])) is None


def test_a_service_with_no_room_acknowledges_nothing_and_goes_on_once_there_is(start):  # noqa: F811
    service = start()
    world = service.open()
    kept = world.stripe("POST", "/v1/customers", name="kept").json["id"]
    room = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    assert world.stripe("POST", "/v1/customers", name="lost").status == 503
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, room)
    listed = eventually(lambda: world.stripe("GET", "/v1/customers").json.get("data"))
    assert [customer["id"] for customer in listed] == [kept, "cus_ana"]
    assert "Its disk may be full" in service.log


@pytest.mark.parametrize("command", ["run", "trace", "case case-1", "prune --keep 0", "sweep"])
def test_a_damaged_store_is_named_and_left_as_it_is(rehearsed, command):
    store = rehearsed / ".greenroom/greenroom.db"
    whole = store.read_bytes()
    store.write_bytes(damaged := whole[:100] + bytes(len(whole) - 100))
    result = capped(rehearsed, *command.split())
    assert (result.status, "It is damaged" in result.err, store.read_bytes() == damaged) == (2, True, True), result.err
    store.write_bytes(whole)


@pytest.mark.parametrize("flood", ["yes", "cat /dev/zero"])
def test_an_app_that_floods_its_output(tmp_path, flood):
    command = f"{flood} | head -c 700000000; echo; echo the last words; exit 7"
    write_rehearsal(tmp_path, scenario("floods", ""), command=command)
    result = capped(tmp_path, "run", "--out", "out")
    assert "the last words" in result.out and len(result.out) < 20_000
    assert read_receipt(tmp_path / "out")["verdict"] != "held"
