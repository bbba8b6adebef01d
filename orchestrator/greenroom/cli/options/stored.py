"""The options of `greenroom trace`, `case` and `prune`."""

from typing import Annotated

import typer


def trace(
    run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="A run's id, or its first characters. Without it, all runs.")
    ] = None,
    key: Annotated[str | None, typer.Option(metavar="K", help="Only the entries of this case.")] = None,
    service: Annotated[str | None, typer.Option(metavar="S", help="Only this service, such as stripe.")] = None,
    kind: Annotated[str | None, typer.Option(metavar="K", help="Only this kind of entry, such as effect.")] = None,
    effect: Annotated[
        str | None, typer.Option(metavar="E", help="Only this effect or family, such as refund.issued or money.out.")
    ] = None,
    record: Annotated[
        str | None, typer.Option(metavar="R", help="Only the changes and effects of this record: its name or id.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="T", help="Only from this real time on: ISO 8601, or how long ago, as in 2h.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="T", help="Only before this real time.")] = None,
    limit: Annotated[str | None, typer.Option(metavar="N", help="Print at most this many entries.")] = None,
    after: Annotated[str | None, typer.Option(metavar="CURSOR", help="Go on from where --limit stopped.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print each entry as a line of JSON.")] = False,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print one run as a Mermaid sequence diagram.")] = False,
) -> int:
    """Print the timeline of a run, or of a case across runs."""
    from greenroom.cli.trace import print_trace

    what = {"run": run, "key": key, "service": service, "kind": kind, "effect": effect, "record": record}
    options = what | {"since": since, "until": until, "limit": limit, "after": after}
    return print_trace(options, json=json, mermaid=mermaid)


def case(
    key: Annotated[str, typer.Argument(metavar="KEY", help="The case's business key.")],
    run: Annotated[
        str | None, typer.Option(metavar="R", help="Only this run: its id, or its first characters.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print a JSON list, with a summary for each run.")] = False,
) -> int:
    """Sum up a case in each run: ticket, approval, money, subscription, mail and checkpoints."""
    from greenroom.cli.case import print_case

    return print_case(key, run=run, json=json)


def prune(
    older_than: Annotated[
        str | None, typer.Option(metavar="T", help="Only runs with no entry for this long, as in 30d, or since a date.")
    ] = None,
    keep: Annotated[int | None, typer.Option(min=0, metavar="N", help="Spare the N runs stored last.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would go, and remove nothing.")] = False,
) -> int:
    """Remove old runs, with the receipts and seeds that only they have. A run that is being served stays."""
    from greenroom.cli.prune import prune_runs

    return prune_runs(older_than=older_than, keep=keep, dry_run=dry_run)
