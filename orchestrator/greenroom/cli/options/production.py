"""The options of `greenroom observe`."""

from pathlib import Path
from typing import Annotated

import typer


def observe(
    path: Annotated[
        Path, typer.Argument(metavar="[PATH]", help="A file with a `production` section, or its folder.")
    ] = Path("greenroom.yaml"),
    since: Annotated[
        str | None, typer.Option(metavar="T", help="Read back to this time, or this long ago. At first it is 7d.")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Keep reading, and listen for checkpoints and webhooks.")
    ] = False,
    host: Annotated[
        str | None, typer.Option("--host", metavar="H", help="With --follow: the address to listen on (127.0.0.1).")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="With --follow: its port (8702). 0 picks one.")
    ] = None,
    checkpoints: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First take in these checkpoints, as JSON Lines.")
    ] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Remove all that was observed of this workflow.")] = False,
    json: Annotated[
        bool, typer.Option("--json", help="Print the coverage as JSON; with --follow, one line once it listens.")
    ] = False,
) -> int:
    """Record production, read-only, for `greenroom compare`.

    Exit status: 0 every service was read, 2 invalid input or set-up, 3 a service could not be read.
    """
    from greenroom.cli.observe import forget_production, observe_production
    from greenroom.errors import InputError

    if not follow and (host is not None or port is not None):
        raise InputError("--host and --port are for --follow, which listens. Add it, or leave them out.")
    if forget and (follow or since is not None or checkpoints is not None):
        raise InputError("--forget reads nothing. Run it by itself, and then observe again.")
    if forget:
        return forget_production(path, json=json)
    address = (host or "127.0.0.1", 8702 if port is None else port) if follow else None
    return observe_production(path, since=since, address=address, checkpoints=checkpoints, json=json)
