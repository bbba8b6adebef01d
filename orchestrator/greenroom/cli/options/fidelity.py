"""The options of `greenroom fidelity`."""

from pathlib import Path
from typing import Annotated

import typer


def fidelity(
    service: Annotated[
        str | None, typer.Argument(metavar="[SERVICE]", help="Such as stripe. Without it, all, or the recording's.")
    ] = None,
    text: Annotated[
        str | None, typer.Option("-k", metavar="TEXT", help="Only the probes or cassettes whose name holds this text.")
    ] = None,
    recording: Annotated[Path | None, typer.Option(metavar="FILE", help="Replay this recorded traffic.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Run the probes against your own test account.")] = False,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="With --live: in place of the vendor's.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the counts and the details as JSON.")] = False,
) -> int:
    """Check how close the twins are to their vendors.

    Exit status: 0 every difference is a listed gap, 1 one is not, 2 invalid input or set-up, 3 inconclusive.
    """
    from greenroom.cli.fidelity import check_fidelity

    return check_fidelity(service, text=text, recording=recording, live=live, base_url=base_url, json=json)
