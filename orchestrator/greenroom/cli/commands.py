"""The list of commands, and running one."""

from collections.abc import Callable, Iterable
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

_COMMANDS: dict[str, Callable[..., int]] = {
    "run": rehearsing.run,
    "sweep": sweeps.sweep,
    "merge": sweeps.merge,
    "pin": sweeps.pin,
    "trace": stored.trace,
    "serve": service.serve,
    "env": service.env,
    "case": stored.case,
    "prune": stored.prune,
    "verify": receipts.verify,
    "keygen": receipts.keygen,
    "draft": drafts.draft,
    "review": drafts.review,
    "observe": production.observe,
    "diff": receipts.diff,
    "compare": receipts.compare,
    "open": pages.open_pages,
    "summary": pages.summary,
    "init": rehearsing.init,
    "fidelity": fidelity.fidelity,
    "mcp": agents.mcp,
}


class _Done(Exception):
    """Carries a command's own status past Typer."""

    def __init__(self, status: int) -> None:
        self.status = status


def _finish(status: int, **_: object) -> NoReturn:
    raise _Done(status)


def dispatch(arguments: list[str]) -> int:
    """Run a command and return its exit status."""
    # Typer reads the signature of each command that it is given, so it is given only the one that is named.
    named = _app_of(arguments[:1]) if arguments and arguments[0] in _COMMANDS else app
    try:
        named(arguments, prog_name="greenroom")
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


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def _app_of(commands: Iterable[str]) -> typer.Typer:
    made = typer.Typer(
        callback=_options,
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
    seed_app.command()(rehearsing.show)
    made.add_typer(seed_app, name="seed")
    for name in commands:
        made.command(name)(_COMMANDS[name])
    return made


app = _app_of(_COMMANDS)
