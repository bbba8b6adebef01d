"""The commands and options about receipts. Their work is elsewhere, so that `--help` loads none of it."""

from pathlib import Path
from typing import Annotated

import typer

SigningKey = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Sign the receipt with this key. Or set GREENROOM_SIGNING_KEY.")
]
PublicKey = Annotated[Path | None, typer.Option(metavar="FILE", help="Require a signature by a key in this file.")]


def keygen(
    file: Annotated[
        Path, typer.Argument(metavar="[FILE]", help="The private key's file. The .pub file goes beside it.")
    ] = Path("greenroom.key"),
) -> int:
    """Make an Ed25519 key pair to sign receipts with."""
    from greenroom.cli.keygen import make_keys

    return make_keys(file)
