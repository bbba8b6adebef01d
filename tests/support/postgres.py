"""Real PostgreSQL servers, started from the machine's own binaries and reachable on loopback only.

Import the fixtures that you need into a conftest.py:

- `postgres_url`: a fresh database, on GREENROOM_TEST_DATABASE_URL's server if that is set, else on a shared one;
- `private_postgres`: a `Server` of the test's own, with a `url`, to `stop()`, `start()`, `freeze()` and `thaw()`;
- `database_url`: runs the test on both stores, as None for SQLite and then as a fresh database's URL.
"""

import asyncio
import atexit
import os
import pwd
import random
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import psutil
import pytest

PASSWORD = "s3cret-of-the-tests"
_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",  # what the kernel has survives the death of any process, which is all that the tests do
    "shared_buffers": "32MB",
    "dynamic_shared_memory_type": "mmap",
    "lc_messages": "C",
}


class Server:
    def __init__(self):
        self._folder = _scratch()
        subprocess.run(["cp", "-Rp", _new_cluster(), self._folder / "data"], check=True)
        self._process = None
        self._frozen = []
        self.port = _free_port()
        self.url = f"postgresql://greenroom:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def start(self):
        """Returns once the server takes connections."""
        options = [f"--{name}={value}" for name, value in (_SETTINGS | {"port": self.port}).items()]
        command = [binaries() / "postgres", "-D", self._folder / "data", *options]
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, cwd=self._folder, **_as_owner()
        )
        log = b""
        for line in self._process.stderr:
            if b"ready to accept connections" in line:
                threading.Thread(target=_drain, args=[self._process.stderr], daemon=True).start()
                return
            log += line
        raise RuntimeError(f"PostgreSQL did not start:\n{log.decode(errors='replace')}")

    def stop(self, *, crash=False):
        """Ends every connection. After a `crash`, the next start recovers from the write-ahead log."""
        self.thaw()
        if self._process is not None:
            self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._process.wait()
            self._process = None

    def freeze(self):
        """SIGSTOP to the server and all its processes. Their sockets stay open."""
        parent = psutil.Process(self._process.pid)
        parent.suspend()
        self._frozen = [parent, *parent.children()]
        for child in self._frozen[1:]:
            with suppress(psutil.NoSuchProcess):
                child.suspend()

    def thaw(self):
        while self._frozen:
            with suppress(psutil.NoSuchProcess):
                self._frozen.pop().resume()

    def remove(self):
        self.stop(crash=True)
        shutil.rmtree(self._folder, ignore_errors=True)


@pytest.fixture
def postgres_url():
    if not os.environ.get("GREENROOM_TEST_DATABASE_URL"):
        _require_binaries(", or set GREENROOM_TEST_DATABASE_URL")
    with fresh_database() as url:
        yield url


@pytest.fixture
def private_postgres():
    _require_binaries(": this test stops its server, so it cannot use a given one")
    server = Server()
    try:
        server.start()
        yield server
    finally:
        server.remove()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Needs `postgres_url` to be imported too."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None


@contextmanager
def fresh_database(options="ENCODING 'UTF8'"):
    server = os.environ.get("GREENROOM_TEST_DATABASE_URL") or _shared_server().url
    name = f"greenroom_test_{secrets.token_hex(6)}"
    sql(server, f"CREATE DATABASE {name} TEMPLATE template0 {options}")
    try:
        parts = urlsplit(server)
        yield f"{parts.scheme}://{parts.netloc}/{name}{'?' * bool(parts.query)}{parts.query}"
    finally:
        sql(server, f"DROP DATABASE {name} WITH (FORCE)")


def sql(url, statement, *values):
    """The rows of one statement, as tuples. It works with or without a running event loop."""

    async def work():
        connection = await asyncpg.connect(url, server_settings={"search_path": "greenroom"})
        try:
            return [tuple(row) for row in await connection.fetch(statement, *values)]
        finally:
            await connection.close()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work()).result()


@cache
def binaries():
    """The folder of the server's programs, or None. Debian keeps them off the PATH."""
    on_path = [Path(found).resolve() for found in [shutil.which("initdb")] if found]
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: -float(path.parts[-3]))
    return next((path.parent for path in on_path + debian if path.with_name("postgres").exists()), None)


def _require_binaries(otherwise):
    if binaries() is None:
        pytest.skip(f"No PostgreSQL server is installed. Install one (apt-get install postgresql){otherwise}.")


@cache
def _shared_server():
    server = Server()
    atexit.register(server.remove)
    server.start()
    return server


@cache
def _new_cluster():
    """Made once, and copied for each server."""
    folder = _scratch()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "password").write_text(PASSWORD)
    (folder / "password").chmod(0o644)
    options = ["--username=greenroom", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
    command = [binaries() / "initdb", *options, "--no-sync", "--wal-segsize=1", "data"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **_as_owner())
    assert done.returncode == 0, done.stderr
    return folder / "data"


def _as_owner():
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _scratch():
    # Not under pytest's own folder or root's TMPDIR, which another user may not enter.
    folder = Path(tempfile.mkdtemp(prefix="greenroom-postgres-", dir="/tmp" if _as_owner() else None))
    if owner := _as_owner():
        os.chown(folder, owner["user"], owner["group"])
    return folder


def _free_port():
    """Below the range that the system hands out, so that nothing takes it while the server is stopped."""
    while True:
        with socket.socket() as listener, suppress(OSError):
            listener.bind(("127.0.0.1", random.SystemRandom().randrange(12_000, 32_000)))
            return listener.getsockname()[1]


def _drain(log):
    with log:
        while log.read(65536):
            pass
