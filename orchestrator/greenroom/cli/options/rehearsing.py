"""The options of `greenroom run`, `init` and `seed show`."""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.memory import lasting
from greenroom.cli.options.receipts import SigningKey
from greenroom.cli.options.shared import Junit, Out, ReceiptAlone, Rehearsal, Scenarios
from greenroom.cli.options.sweeps import Schedule


def run(
    path: Rehearsal = Path("greenroom.yaml"),
    text: Scenarios = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Scenarios at a time. The default is the cores plus one.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Play each scenario N times, and give pass rates.")
    ] = None,
    json: ReceiptAlone = False,
    junit: Junit = None,
    out: Out = None,
    signing_key: SigningKey = None,
    schedule: Schedule = None,
) -> int:
    """Rehearse the scenarios and write a receipt."""
    with lasting():
        from greenroom.cli.run import run_rehearsal
        from greenroom.twins import installed_twins

        installed_twins()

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


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The project's folder.")] = Path(),
    example: Annotated[str | None, typer.Option(metavar="NAME", help="Copy this packaged example instead.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Write only the JSON Schema, or renew it.")] = False,
) -> int:
    """Look at a project and start its rehearsal file, or copy a packaged example."""
    from greenroom.cli.init import start_project

    return start_project(folder, example, schema=schema)


def show(
    seed: Annotated[str, typer.Argument(metavar="SEED", help="A built-in seed's name, or a seed file.")],
    json: Annotated[bool, typer.Option("--json", help="Print the whole records as JSON.")] = False,
) -> int:
    """Print a seed's records."""
    from greenroom.cli.seed import show_seed

    return show_seed(seed, json=json)
