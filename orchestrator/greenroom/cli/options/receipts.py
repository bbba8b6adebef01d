"""The options of `greenroom verify`, `keygen`, `diff` and `compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from greenroom.cli.options.shared import Receipt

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


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A receipt's folder, or its receipt.json.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The same for the later receipt.")],
    public_key: PublicKey = None,
    json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> int:
    """Show what changed between two receipts: scenarios, verdicts, checks and business facts.

    Exit status: 0 same, 1 different, 2 one is unreadable or does not verify.
    """
    from greenroom.cli.diff import diff_receipts

    return diff_receipts(old, new, public_key=public_key, json=json)


def _text(metavar: str, help: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help)


def compare(
    receipt: Receipt,
    key: Annotated[str | None, _text("K", "The case's business key.")] = None,
    since: Annotated[
        str | None, _text("T", "All cases from this time on: ISO 8601, or how long ago, as in 2h.")
    ] = None,
    until: Annotated[str | None, _text("T", "With --since: only those before this time.")] = None,
    scenario: Annotated[str | None, _text("NAME", "Compare with this scenario, not the one that applies.")] = None,
    max_age: Annotated[str, _text("D", "How long ago production may last have been read.")] = "15m",
    comparable: Annotated[
        list[str] | None, _text("VERSION", "A version that is comparable with the receipt's.")
    ] = None,
    accept: Annotated[list[str] | None, _text("FACT=REHEARSAL:PRODUCTION", "Accept a known change of policy.")] = None,
    reason: Annotated[str | None, _text("TEXT", "With --accept: why.", "--reason")] = None,
    file: Annotated[
        Path | None, _text("PATH", "The rehearsal file with the `compare` section. The default is greenroom.yaml.")
    ] = None,
    public_key: PublicKey = None,
    json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> int:
    """Compare a production case, or all of a period, with a receipt.

    Exit status: 0 same, 1 different, 2 invalid input or set-up, 3 inconclusive.
    """
    from greenroom.cli.compare import Asked, compare_cases

    asked = Asked(key, since, until, scenario, max_age, comparable or [], accept or [], reason, file)
    return compare_cases(receipt, asked, public_key=public_key, json=json)


def verify(
    receipt: Receipt,
    public_key: PublicKey = None,
    json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> int:
    """Check a receipt's digests and signature, and judge its traces again, offline.

    Exit status: 0 intact (whatever its verdict), 1 changed or not signed by the key, 2 unreadable.
    """
    from greenroom.cli.verify import verify_receipt

    return verify_receipt(receipt, public_key=public_key, json=json)
