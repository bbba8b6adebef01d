"""A rehearsal as JUnit XML: a test case for each scenario. Violated is a failure, and inconclusive an error."""

import io
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rich.console import Console

from greenroom.errors import InputError
from greenroom.judge.receipt import Receipt, RunRecord
from greenroom.judge.results import Verdict
from greenroom.report.findings import Findings
from greenroom.report.terminal import Commands, print_findings
from greenroom.report.text import printable
from greenroom.report.trials import scenario_verdicts, worth_showing


def check_writable(file: Path) -> None:
    """Find out now, without touching the file, whether `write_junit` will be able to write it."""
    with _writing(file):
        if file.exists():
            if not file.is_fifo():  # opening and closing a pipe would end it for its reader
                file.open("ab").close()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=file.parent).close()


def write_junit(file: Path, receipt: Receipt, findings: Mapping[str, Findings], commands: Commands) -> None:
    runs, workflow = receipt["runs"], printable(receipt["workflow"]["name"])
    verdicts = scenario_verdicts(receipt)
    totals = {
        "tests": str(len(verdicts)),
        "failures": str(verdicts.count("violated")),
        "errors": str(verdicts.count("inconclusive")),
        "time": f"{sum(run['took'] for run in runs):.3f}",
    }
    suites = Element("testsuites", totals, name="greenroom")
    suite = SubElement(suites, "testsuite", totals, name=workflow, skipped="0", timestamp=receipt["created"][:-1])
    for trials in receipt.get("trials", ()):
        case = _case(suite, workflow, [run for run in runs if run["scenario"] == trials["scenario"]])
        if trials["verdict"] != "held":
            failed = [run for run in worth_showing(receipt) if run["scenario"] == trials["scenario"]]
            text = "".join(_printed(findings[run["id"]], commands(run)) for run in failed)
            _problem(case, trials["verdict"], trials["reason"], text)
        SubElement(case, "system-out").text = trials["reason"]
    for run in (run for run in runs if "trial" not in run):
        case = _case(suite, workflow, [run])
        if run["verdict"] != "held":
            found = findings[run["id"]]
            _problem(case, run["verdict"], _message(found), _printed(found, commands(run)))
        lines = [f"{check['verdict']}: {check['name']}: {check['reason']}" for check in run["checks"]]
        lines += [f"warning: {warning}" for warning in run["warnings"]]
        SubElement(case, "system-out").text = "\n".join(map(printable, lines))
    indent(suites)
    with _writing(file):
        file.write_bytes(tostring(suites, encoding="utf-8", xml_declaration=True) + b"\n")


def _case(suite: Element, workflow: str, runs: Sequence[RunRecord]) -> Element:
    """`runs` are those of one scenario."""
    took = f"{sum(run['took'] for run in runs):.3f}"
    return SubElement(suite, "testcase", classname=workflow, name=printable(runs[0]["scenario"]), time=took)


def _problem(case: Element, verdict: Verdict, message: str, text: str) -> None:
    tag = "failure" if verdict == "violated" else "error"
    SubElement(case, tag, type=verdict, message=printable(message)).text = text


def _message(findings: Findings) -> str:
    violations = [f"{found.check.name}: {found.check.reason}" for found in findings.violations]
    return " ".join(violations or [doubt.reason for doubt in findings.doubts])


def _printed(findings: Findings, commands: Mapping[str, str]) -> str:
    text = io.StringIO()
    print_findings(Console(file=text, force_terminal=False, color_system=None), findings, commands)
    return text.getvalue()


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "Not a directory" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(
            f"{file}: the JUnit report cannot be written here: {cause}. Give --junit a file that you can write to."
        ) from error
