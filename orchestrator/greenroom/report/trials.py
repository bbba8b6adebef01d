"""What a report says of scenarios that were played many times."""

from rich.console import Console

from greenroom.judge.receipt import Receipt, RunRecord
from greenroom.judge.results import Verdict
from greenroom.report.style import plain, say, verdict_label


def run_name(run: RunRecord) -> str:
    return f"{run['scenario']} (trial {run['trial']})" if "trial" in run else run["scenario"]


def scenario_verdicts(receipt: Receipt) -> list[Verdict]:
    alone = [run["verdict"] for run in receipt["runs"] if "trial" not in run]
    return alone + [trials["verdict"] for trials in receipt.get("trials", ())]


def worth_showing(receipt: Receipt) -> list[RunRecord]:
    """The runs that did not hold, less the trials that were tolerated or that failed as an earlier one did."""
    tolerant = {trials["scenario"] for trials in receipt.get("trials", ()) if trials["verdict"] == "held"}
    shown: dict[object, RunRecord] = {}
    for run in receipt["runs"]:
        if run["verdict"] != "held" and not ("trial" in run and run["scenario"] in tolerant):
            outcomes = tuple((check["name"], check["verdict"], check["failure"]) for check in run["checks"])
            shown.setdefault((run["scenario"], outcomes) if "trial" in run else run["id"], run)
    return list(shown.values())


def print_rates(console: Console, receipt: Receipt) -> None:
    if "trials" in receipt:
        console.line()
    for trials in receipt.get("trials", ()):
        say(console, verdict_label(trials["verdict"]), "  ", plain(f"{trials['scenario']}: ", "bold"), trials["reason"])
