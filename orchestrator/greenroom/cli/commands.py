"""The commands and their options. The work is in a module for each, so that `--help` loads none of it."""

from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from greenroom.cli.draft_options import draft, review
from greenroom.cli.exits import INVALID, OK
from greenroom.cli.mcp import mcp
from greenroom.cli.observe_options import observe
from greenroom.cli.pages import open_pages, summary
from greenroom.cli.receipt_options import PublicKey, SigningKey, compare, diff, keygen
from greenroom.cli.sweep_options import Schedule, merge, pin, sweep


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


@app.command()
def run(
    path: Annotated[
        Path, typer.Argument(metavar="[PATH]", help="A rehearsal file, or a folder that holds a greenroom.yaml.")
    ] = Path("greenroom.yaml"),
    text: Annotated[
        list[str] | None,
        typer.Option("-k", metavar="TEXT", help="Only the scenarios whose name holds this text. It may be repeated."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Scenarios at a time. The default is the cores plus one.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Play each scenario N times, and give pass rates.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the receipt alone on standard output.")] = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The receipt's folder.")] = None,
    signing_key: SigningKey = None,
    schedule: Schedule = None,
) -> int:
    """Rehearse the scenarios and write a receipt."""
    from greenroom.cli.run import run_rehearsal

    return run_rehearsal(
        path,
        text=text,
        workers=workers,
        trials=trials,
        json=json,
        junit=junit,
        out=out,
        signing_key=signing_key,
        schedule=schedule,
    )


app.command()(sweep)
app.command()(merge)
app.command()(pin)


@app.command()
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


def _setting(name: str, metavar: str, help: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, envvar=f"GREENROOM_{name}", **more)


def _port(name: str, whose: str) -> Any:
    return _setting(name, "N", f"The port of {whose}. 0 picks a free one.", min=0, max=65535)


@app.command()
def serve(
    seed: Annotated[str, _setting("SEED", "S", "The default world's seed: a built-in name, or a file.")] = "empty",
    webhook: Annotated[
        list[str] | None, _setting("WEBHOOKS", "SERVICE=URL", "Where the default world sends a service's webhooks.")
    ] = None,
    host: Annotated[str, _setting("HOST", "H", "The address to listen on.", "--host")] = "127.0.0.1",
    port: Annotated[int, _port("PORT", "the control API")] = 8701,
    relay_port: Annotated[int, _port("RELAY_PORT", "the vendors' APIs and checkpoints")] = 8700,
    smtp_port: Annotated[int, _port("SMTP_PORT", "the mailbox")] = 8725,
    starttls: Annotated[
        bool, typer.Option("--starttls", envvar="GREENROOM_STARTTLS", help="Have the mailbox offer STARTTLS.")
    ] = False,
    token: Annotated[str | None, _setting("TOKEN", "T", "The control API's token. Without it, one is made.")] = None,
    advertise: Annotated[str | None, _setting("ADVERTISE", "NAME", "The host name to put in the wiring.")] = None,
    allowed_host: Annotated[
        list[str] | None, _setting("ALLOWED_HOSTS", "NAME", "Another name that the service answers to.")
    ] = None,
    webhook_host: Annotated[
        list[str] | None, _setting("WEBHOOK_HOSTS", "NAME[:PORT]", "A host, beside loopback, that an app may be on.")
    ] = None,
    max_worlds: Annotated[int, _setting("MAX_WORLDS", "N", "The most worlds to hold open.", min=1)] = 1000,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON once it is ready.")] = False,
) -> int:
    """Run the service: many worlds on one relay, and the control API."""
    from greenroom.cli.serve import read_names, read_pairs, run_service
    from greenroom.service.options import Options

    options = Options(
        seed=seed,
        webhooks=read_pairs(webhook or ()),
        host=host,
        port=port,
        relay_port=relay_port,
        smtp_port=smtp_port,
        advertise=advertise,
        allowed_hosts=read_names(allowed_host or ()),
        webhook_hosts=read_names(webhook_host or ()),
        max_worlds=max_worlds,
        starttls=starttls,
        token=token,
    )
    return run_service(options, json=json)


@app.command()
def env(
    run: Annotated[str | None, typer.Argument(metavar="[RUN]", help="An open run. Without it, the default.")] = None,
    url: Annotated[str | None, _setting("URL", "U", "The control API. Without it, this home's service.")] = None,
    token: Annotated[str | None, _setting("TOKEN", "T", "Its token. This home's service needs none.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the variables as one JSON object.")] = False,
) -> int:
    """Print a served world's wiring, as exports for a shell."""
    from greenroom.cli.env import print_env

    return print_env(run, url=url, token=token, json=json)


@app.command()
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


@app.command()
def prune(
    older_than: Annotated[
        str | None, typer.Option(metavar="T", help="Only runs with no entry for this long, as in 30d, or since a date.")
    ] = None,
    keep: Annotated[int | None, typer.Option(min=0, metavar="N", help="Spare the newest N runs.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would go, and remove nothing.")] = False,
) -> int:
    """Remove old runs, with the receipts and seeds that only they have. A run that is being served stays."""
    from greenroom.cli.prune import prune_runs

    return prune_runs(older_than=older_than, keep=keep, dry_run=dry_run)


@app.command()
def verify(
    receipt: Annotated[Path, typer.Argument(metavar="RECEIPT", help="A receipt's folder, or its receipt.json.")],
    public_key: PublicKey = None,
    json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> int:
    """Check a receipt's digests and signature, and judge its traces again, offline.

    Exit status: 0 intact (whatever its verdict), 1 changed or not signed by the key, 2 unreadable.
    """
    from greenroom.cli.verify import verify_receipt

    return verify_receipt(receipt, public_key=public_key, json=json)


app.command()(keygen)
app.command()(draft)
app.command()(review)
app.command()(observe)
app.command()(diff)
app.command()(compare)
app.command("open")(open_pages)
app.command()(summary)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    example: Annotated[str | None, typer.Option(metavar="NAME", help="Copy this packaged example.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Write only the JSON Schema, or renew it.")] = False,
) -> int:
    """Look at a project and start its rehearsal file, or copy a packaged example."""
    from greenroom.cli.init import start_project

    return start_project(folder, example, schema=schema)


@app.command()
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


app.command()(mcp)


@seed_app.command()
def show(
    seed: Annotated[str, typer.Argument(metavar="SEED", help="A built-in seed's name, or a seed file.")],
    json: Annotated[bool, typer.Option("--json", help="Print the whole records as JSON.")] = False,
) -> int:
    """Print a seed's records."""
    from greenroom.cli.seed import show_seed

    return show_seed(seed, json=json)
