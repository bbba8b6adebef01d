"""`greenroom keygen`."""

from pathlib import Path

from greenroom.cli.exits import OK
from greenroom.cli.hints import command
from greenroom.errors import InputError
from greenroom.receipts.keys import VARIABLE, write_keys
from greenroom.report.text import printable


def make_keys(private: Path) -> int:
    if private.suffix == ".pub" or private.is_dir():
        raise InputError(f"{private}: give the path of the private key, such as ci.key. The .pub file goes beside it.")
    public = private.with_suffix(".pub") if private.suffix in (".key", ".pem") else Path(f"{private}.pub")
    print(
        f"Made the Ed25519 key {write_keys(private, public)}.",
        f"  Private  {printable(str(private))}  Keep it secret, and out of git.",
        f"  Public   {printable(str(public))}  Give it to whoever checks your receipts.",
        f"Sign:   {command('run', '--signing-key', private)}  (or set {VARIABLE})",
        f"Check:  {command('verify', 'RECEIPT', '--public-key', public)}",
        sep="\n",
    )
    return OK
