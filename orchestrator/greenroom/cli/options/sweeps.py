"""The options of `greenroom sweep`, `merge` and `pin`."""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.options.receipts import PublicKey, SigningKey
from greenroom.cli.options.shared import Junit, Out, ReceiptAlone, Rehearsal, Scenarios

Schedule = Annotated[Path | None, typer.Option(metavar="FILE", help="Replay a schedule that a sweep wrote.")]


def sweep(
    path: Rehearsal = Path("greenroom.yaml"),
    text: Scenarios = None,
    depth: Annotated[int, typer.Option(min=1, max=3, metavar="N", help="The most faults on one run.")] = 1,
    budget: Annotated[
        str | None, typer.Option(metavar="T", help="Start no schedule after this long. Beyond depth 1, 10m by default.")
    ] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Only this part of the sweep, such as 2/4.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler.")] = None,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop at the first finding.")] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, max=512, metavar="N", help="Runs at a time. By default, enough for all cores.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Do not go on from an interrupted sweep.")] = False,
    json: ReceiptAlone = False,
    junit: Junit = None,
    out: Out = None,
    signing_key: SigningKey = None,
) -> int:
    """Rehearse the scenarios under every fault and kill, and write a receipt."""
    from greenroom.cli.sweep import Output, read_options, run_sweep

    options, output = read_options(depth, budget, shard, fail_fast), Output(json, junit, out, signing_key)
    return run_sweep(path, text=text, options=options, cluster=cluster, workers=workers, fresh=fresh, output=output)


def merge(
    receipts: Annotated[list[Path], typer.Argument(metavar="RECEIPT...", help="The receipt of each shard.")],
    json: ReceiptAlone = False,
    junit: Junit = None,
    out: Out = None,
    public_key: PublicKey = None,
    signing_key: SigningKey = None,
) -> int:
    """Merge the receipts of a sweep's shards into one."""
    from greenroom.cli.sweep import Output, merge_shards

    return merge_shards(receipts, public_key, Output(json, junit, out, signing_key))


def pin(
    schedule: Annotated[Path, typer.Argument(metavar="SCHEDULE", help="A finding's schedule file.")],
    path: Rehearsal = Path("greenroom.yaml"),
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="The new scenario's name.")] = None,
) -> int:
    """Add a sweep's finding to the rehearsal file, as a scenario."""
    from greenroom.cli.sweep import pin_finding

    return pin_finding(schedule, path, name)
