"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Rehearsal = Annotated[
    Path, typer.Argument(metavar="[PATH]", help="A rehearsal file, or a folder that holds a greenroom.yaml.")
]
Scenarios = Annotated[
    list[str] | None,
    typer.Option("-k", metavar="TEXT", help="The scenario of this name, or else each whose name holds the text."),
]
Receipt = Annotated[Path, typer.Argument(metavar="RECEIPT", help="A receipt's folder, or its receipt.json.")]
ReceiptAlone = Annotated[bool, typer.Option("--json", help="Print the receipt alone on standard output.")]
Junit = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The receipt's folder.")]
