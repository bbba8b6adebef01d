"""The options of `greenroom draft` and `greenroom review`."""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.options.shared import Rehearsal


def draft(
    brief: Annotated[str, typer.Argument(metavar="BRIEF", help="The text, a file that holds it, or - for the input.")],
    seed: Annotated[str, typer.Option(metavar="S", help="A built-in seed's name, or a seed or rehearsal file.")],
    customer: Annotated[
        str | None, typer.Option(metavar="ID", help="Whose records 'the duplicates' and 'the customer' mean.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write this file, or add a scenario to it. Without it, print.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Have this language model draft them, as PROVIDER:MODEL.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the drafts and what was not understood as JSON.")] = False,
) -> int:
    """Turn plain sentences into draft checks on a seed's records.

    Exit status: 0 something was drafted, 2 nothing was, or invalid input.
    """
    from greenroom.cli.draft import draft_brief

    return draft_brief(brief, seed=seed, customer=customer, out=out, model=model, json=json)


def review(
    path: Rehearsal = Path("greenroom.yaml"),
    accept_all: Annotated[bool, typer.Option("--accept-all", help="Accept every draft without asking.")] = False,
) -> int:
    """Read each draft check in plain words, and accept, edit or drop it."""
    from greenroom.cli.review import review_drafts

    return review_drafts(path, accept_all=accept_all)
