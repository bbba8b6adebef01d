"""Runs the compose file's services as local processes, on loopback."""

import shlex
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from graphlib import TopologicalSorter
from pathlib import Path

import psutil

from tests.deploy.image import Image
from tests.deploy.project import read_services
from tests.support.postgres import Server, binaries, sql

LOOPBACK = "127.0.0.1"
PORTS = ("GREENROOM_PORT", "GREENROOM_RELAY_PORT", "GREENROOM_SMTP_PORT")


def build(folder, installer):
    builds = [service["build"] for service in read_services().values() if "build" in service]
    assert all(each == builds[0] for each in builds)
    return Image(builds[0]["context"], builds[0]["context"] / builds[0]["dockerfile"], folder, installer)


class Stack:
    """`variables` are those of the user's shell. The ports are moved to free ones as a user would move them."""

    def __init__(self, image, folder, **variables):
        self.image = image
        self.folder = folder
        self.variables = dict(zip(PORTS, _free_ports(), strict=True)) | variables
        self.processes = {}
        self._postgres = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            if process.poll() is None:
                for each in [*psutil.Process(process.pid).children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
                process.wait()
        if self._postgres is not None:
            self._postgres.remove()

    @property
    def services(self):
        return read_services(**self.variables)

    def up(self):
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        for name in TopologicalSorter(needs).static_order():
            for other, need in needs[name].items():
                assert need == {"condition": "service_healthy"}
                self.until(lambda other=other: self.healthy(other), other)
            self.start(name)

    def start(self, name):
        service = self.services[name]
        if service.get("image", "").startswith("postgres:"):
            self._start_postgres(service["environment"])
            return
        with (self.folder / f"{name}.log").open("wb") as log:
            command = service.get("command", self.image.command)
            self.processes[name] = subprocess.Popen(**self._inside(name, command), stdout=log, stderr=log)

    def stop(self, name):
        """The exit status after SIGTERM, within the time that Compose would allow."""
        self.processes[name].terminate()
        return self.processes[name].wait(int(self.services[name]["stop_grace_period"].removesuffix("s")))

    def stop_postgres(self):
        self._postgres.stop()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def healthy(self, name):
        form, *command = self.services[name]["healthcheck"]["test"]
        assert form == "CMD"
        return subprocess.run(**self._inside(name, command), capture_output=True).returncode == 0

    def until(self, condition, name):
        """Ask again and again, as Docker does, for as long as the service lives."""
        while not condition():
            assert name not in self.processes or self.processes[name].poll() is None, self.log(name)
            time.sleep(0.1)

    def listeners(self, name):
        process = psutil.Process(self.processes[name].pid)
        return {tuple(each.laddr) for each in process.net_connections() if each.status == psutil.CONN_LISTEN}

    def paste(self, line):
        """Do what a line would do in the user's shell in `folder`, and return its output."""
        match shlex.split(line):
            case ["docker", "compose", "cp", source, "."]:
                name, _, path = source.partition(":")
                assert any(Path(path).is_relative_to(volume) for volume in self._mounts(name).values())
                shutil.copytree(path, self.folder / Path(path).name)
                return ""
            case ["docker", "compose", "exec", "-T", name, *command] | ["docker", "compose", "exec", name, *command]:
                how = self._inside(name, command)
            case _:
                how = {"args": ["/bin/sh", "-c", line], "env": {"PATH": "/usr/bin:/bin"} | self.variables}
        done = subprocess.run(**how, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _inside(self, name, command):
        """The arguments of a Popen that stands for a process in the service's container."""
        service = self.services[name]
        if "build" not in service:
            return {"args": command, "env": {"PATH": str(binaries()), "PGPORT": str(self._postgres.port)}}
        mounts = self._mounts(name)
        env = self.image.environment(mounts) | {"TMPDIR": self.image.local("/tmp", mounts)} | service["environment"]
        addresses = {"0.0.0.0": LOOPBACK, "@postgres:5432/": f"@{LOOPBACK}:{self._postgres.port}/"}
        for theirs, ours in addresses.items():
            env = {variable: value.replace(theirs, ours) for variable, value in env.items()}
        assert env["GREENROOM_HOST"] == LOOPBACK and f"@{LOOPBACK}:" in env["GREENROOM_DATABASE_URL"]
        args = [self.image.local(word, mounts) if word.startswith("/") else word for word in command]
        return {"args": args, "env": env, "cwd": self.image.local(self.image.workdir, mounts)}

    def _mounts(self, name):
        service = self.services[name]
        mounts = dict.fromkeys(service["tmpfs"], self.folder / "tmpfs" / name)
        for volume, target in (each.split(":") for each in service["volumes"]):
            mounts[target] = self.folder / "volumes" / volume
        for folder in mounts.values():
            folder.mkdir(parents=True, exist_ok=True)
        return mounts

    def _start_postgres(self, env):
        """As the image does, it makes the user and the database on the first start only."""
        if self._postgres is not None:
            self._postgres.start()
            return
        self._postgres = Server()
        self._postgres.start()
        user, url = env["POSTGRES_USER"], self._postgres.url
        if not sql(url, "SELECT 1 FROM pg_roles WHERE rolname = $1", user):
            sql(url, f'CREATE ROLE "{user}" LOGIN SUPERUSER')
        sql(url, f'CREATE DATABASE "{env["POSTGRES_DB"]}" OWNER "{user}"')
        sql(url, f'ALTER ROLE "{user}" PASSWORD $text${env["POSTGRES_PASSWORD"]}$text$')


def _free_ports():
    with ExitStack() as held:
        return [str(held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1]) for _ in PORTS]
