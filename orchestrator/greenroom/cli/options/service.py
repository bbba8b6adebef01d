"""The options of `greenroom serve` and `env`."""

from typing import Annotated, Any

import typer

from greenroom.cli.memory import lasting


def _setting(name: str, metavar: str, help: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, envvar=f"GREENROOM_{name}", **more)


def _port(name: str, whose: str) -> Any:
    return _setting(name, "N", f"The port of {whose}. 0 picks a free one.", min=0, max=65535)


def serve(
    seed: Annotated[str, _setting("SEED", "S", "The default world's seed: a built-in name, or a file.")] = "empty",
    webhook: Annotated[
        list[str] | None, _setting("WEBHOOKS", "SERVICE=URL", "Where the default world sends a service's webhooks.")
    ] = None,
    host: Annotated[str, _setting("HOST", "H", "The address of all three listeners.", "--host")] = "127.0.0.1",
    port: Annotated[int, _port("PORT", "the control API and the pages")] = 8701,
    relay_port: Annotated[int, _port("RELAY_PORT", "the vendors' APIs and checkpoints")] = 8700,
    smtp_port: Annotated[int, _port("SMTP_PORT", "the mailbox")] = 8725,
    starttls: Annotated[
        bool, typer.Option("--starttls", envvar="GREENROOM_STARTTLS", help="Have the mailbox offer STARTTLS.")
    ] = False,
    token: Annotated[str | None, _setting("TOKEN", "T", "The control API's token. By default, the home's.")] = None,
    advertise: Annotated[str | None, _setting("ADVERTISE", "NAME", "The host name to put in the wiring.")] = None,
    allowed_host: Annotated[
        list[str] | None, _setting("ALLOWED_HOSTS", "NAME", "Another name that a request's Host may have.")
    ] = None,
    webhook_host: Annotated[
        list[str] | None, _setting("WEBHOOK_HOSTS", "NAME[:PORT]", "A host, beside loopback, that an app may be on.")
    ] = None,
    max_worlds: Annotated[int, _setting("MAX_WORLDS", "N", "The most worlds to hold open.", min=1)] = 1000,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON once it is ready.")] = False,
) -> int:
    """Run the service: many worlds on one relay, and the control API."""
    with lasting():
        from greenroom.cli.serve import read_names, read_pairs, run_service
        from greenroom.service.options import Options
        from greenroom.twins import installed_twins

        installed_twins()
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


def env(
    run: Annotated[str | None, typer.Argument(metavar="[RUN]", help="An open run. Without it, the default.")] = None,
    url: Annotated[str | None, _setting("URL", "U", "The control API. Without it, this home's service.")] = None,
    token: Annotated[str | None, _setting("TOKEN", "T", "Its token. This home's service needs none.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the variables as one JSON object.")] = False,
) -> int:
    """Print a served world's wiring, as exports for a shell."""
    from greenroom.cli.env import print_env

    return print_env(run, url=url, token=token, json=json)
