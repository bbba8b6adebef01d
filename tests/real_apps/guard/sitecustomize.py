"""Stops a rehearsed app before it looks up or calls any host but loopback, and notes the attempt."""

import os
import sys


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        note(f"refused {host}")
        raise OSError(f"{host} is not loopback")


def note(line):
    with open(os.environ["GUARD_LOG"], "a") as log:  # noqa: PTH123
        print(line, file=log)


if "GREENROOM_RUN" in os.environ:  # the build needs its package index
    note("guarded")
    sys.addaudithook(refuse_other_hosts)
