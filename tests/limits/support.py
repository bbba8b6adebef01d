"""Greenroom in a process that the kernel holds to a cap."""

import subprocess

from tests.cli.support import GREENROOM, Result, environment

MIB = 2**20
MEMORY_AND_TIME = ("-d", 600 * 1024, "-t", 20)
"""600 MiB of data and 20 s of CPU, which a busy machine does not use up."""


def under(*caps):
    """The command, with these options of `ulimit`."""
    limits = "".join(f"ulimit -S {option} {value} && " for option, value in zip(caps[::2], caps[1::2], strict=True))
    return ["bash", "-c", limits + 'exec "$@"', "bash", *GREENROOM]


def capped(folder, *arguments, caps=MEMORY_AND_TIME):
    done = subprocess.run([*under(*caps), *arguments], cwd=folder, env=environment(), capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)
