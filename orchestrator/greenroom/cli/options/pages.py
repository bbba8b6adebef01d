"""The options of `greenroom open` and `greenroom summary`."""

from typing import Annotated

import typer

from greenroom.cli.options.shared import Receipt


def open_pages(
    what: Annotated[
        str | None, typer.Argument(metavar="[WHAT]", help="A run's id or its first characters, or a receipt's folder.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="Listen here, even if a service is running.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the link in a browser, as well as printing it.")] = True,
) -> int:
    """Show this home's rehearsals, runs and worlds in a browser."""
    from greenroom.cli.open import show_pages

    return show_pages(what, port=port, browser=browser)


def summary(
    receipt: Receipt,
) -> int:
    """Print a receipt as Markdown, for a CI job's page or a pull request."""
    from greenroom.cli.exits import OK
    from greenroom.cli.streams import write_bytes
    from greenroom.receipts.summary import summarize_receipt

    write_bytes(summarize_receipt(receipt).encode())
    return OK
