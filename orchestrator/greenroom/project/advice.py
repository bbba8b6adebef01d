"""What to tell someone whose app called no twin."""

from collections.abc import Iterable
from pathlib import Path

from greenroom.play.file import Rehearsal
from greenroom.project.sdks import ROUTED
from greenroom.project.survey import survey
from greenroom.report.findings import Findings

NO_CALL = "The app made no call to a twin."


def wiring_advice(rehearsal: Rehearsal, runs: Iterable[Findings]) -> list[str]:
    """Nothing if any run made a call, or none got as far as it might have."""
    runs = [*runs]
    if any(run.called for run in runs) or not any(run.started for run in runs):
        return []
    return how_to_wire(rehearsal.path.parent, proxied=rehearsal.app.proxy, given=rehearsal.app.env)


def how_to_wire(folder: Path, *, proxied: bool | None, given: Iterable[str] = ()) -> list[str]:
    """A heading, then its lines. `proxied` is None where there can be no proxy."""
    found = survey(folder)
    lines = [f"{sdk.package} ({sdk.language}): {sdk.line}" for sdk in found.unwired or found.sdks]
    lines = lines or ["Have each client take its base URL and key from STRIPE_BASE_URL, STRIPE_API_KEY and the like."]
    lacking = sorted(found.env.keys() - {*given})
    lines += [f"The app seems to read {name}. Give it the value of {found.env[name]}." for name in lacking]
    if proxied:
        lines.append("`proxy: true` is set, so a client that needs its line here is one that ignores the proxy.")
    elif proxied is not None and found.language in (*ROUTED, None):
        lines.append("Or leave the code as it is, and set `proxy: true` under `app`.")
    return [
        f"{NO_CALL} If it should have, it may have called the real vendor. To wire it:",
        *lines,
    ]
