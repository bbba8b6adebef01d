"""The list of commands, and running one."""

from typing import Annotated, NoReturn

import typer

from greenroom.cli.exits import INVALID, OK
from greenroom.cli.options import (
    agents,
    drafts,
    fidelity,
    pages,
    production,
    receipts,
    rehearsing,
    service,
    stored,
    sweeps,
)


class _Done(Exception):
    """Carries a command's own status past Typer."""

    def __init__(self, status: int) -> None:
        self.status = status


def _finish(status: int, **_: object) -> NoReturn:
    raise _Done(status)


app = typer.Typer(
    result_callback=_finish,
    help="Rehearse an app's money-moving workflow against local twins of Stripe, Zendesk, Square and Slack.",
    epilog="Exit status: 0 held, 1 violated, 2 invalid input or set-up, 3 inconclusive.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
seed_app = typer.Typer(help="Look at seeds.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(seed_app, name="seed")


def dispatch(arguments: list[str]) -> int:
    """Run a command and return its exit status."""
    try:
        app(arguments, prog_name="greenroom")
    except _Done as done:
        return done.status
    except SystemExit as ending:
        # Typer ends help with 0 and misuse with 2. Its status 1 is for a failure, which must not read as "violated".
        if ending.code in (OK, INVALID):
            return int(ending.code or OK)
        raise
    raise AssertionError("a command ended without a status")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"greenroom {version('greenroom')}")
        raise typer.Exit(OK)


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


app.command()(rehearsing.run)
app.command()(sweeps.sweep)
app.command()(sweeps.merge)
app.command()(sweeps.pin)
app.command()(stored.trace)
app.command()(service.serve)
app.command()(service.env)
app.command()(stored.case)
app.command()(stored.prune)
app.command()(receipts.verify)
app.command()(receipts.keygen)
app.command()(drafts.draft)
app.command()(drafts.review)
app.command()(production.observe)
app.command()(receipts.diff)
app.command()(receipts.compare)
app.command("open")(pages.open_pages)
app.command()(pages.summary)
app.command()(rehearsing.init)
app.command()(fidelity.fidelity)
app.command()(agents.mcp)
seed_app.command()(rehearsing.show)
