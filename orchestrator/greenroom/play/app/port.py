"""A port for the app that stays its own across restarts."""

import asyncio
import errno
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from greenroom.errors import InputError
from greenroom_relay.relay import LOOPBACK

# Below the range from which systems pick ports themselves, so no outgoing connection takes it while the app is down.
_PORTS = range(20_000, 32_000)


@contextmanager
def reserve_port() -> Iterator[int]:
    """A free TCP port. Holding the UDP port of the same number keeps every other run, in any process, off it."""
    for port in random.sample(_PORTS, 200):
        with socket.socket(type=socket.SOCK_DGRAM) as lock:
            try:
                lock.bind((LOOPBACK, port))
                with socket.socket() as probe:
                    probe.bind((LOOPBACK, port))
            except OSError:
                continue
            yield port
            return
    raise InputError(f"No port from {_PORTS.start} to {_PORTS.stop - 1} is free for the app. Close some, or wait.")


def is_refused(port: int) -> bool:
    """True only if nothing listens. It never waits, and costs a small part of a failed request."""
    with socket.socket() as probe:
        probe.setblocking(False)
        return errno.ECONNREFUSED in (
            probe.connect_ex((LOOPBACK, port)),
            probe.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR),
        )


async def is_listening(port: int) -> bool:
    try:
        async with asyncio.timeout(2):
            _, writer = await asyncio.open_connection(LOOPBACK, port)
    except (OSError, TimeoutError):
        return False
    writer.close()
    return True
