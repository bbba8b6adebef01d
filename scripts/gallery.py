"""Sweep each variant of the bug gallery up to its first finding, or the correct desk to the end.

A bug counts as caught only if the correct desk holds under the very schedule that found it.
Exits with 1 unless every bug was caught, and found again by every replay; or, with --correct, unless all held.
"""

import argparse
import asyncio
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from soak import busy_cores

from greenroom.judge import judge
from greenroom.judge.results import Judgement
from greenroom.judge.sweep_record import Finding
from greenroom.play.file import load_rehearsal
from greenroom.play.file.plan import Rehearsal
from greenroom.play.file.schedule import under_schedule
from greenroom.play.runner import play

GALLERY = Path(__file__).resolve().parents[1] / "examples" / "bug-gallery"
KINDS = sorted(file.stem.replace("_", "-") for file in (GALLERY / "bugs").glob("[a-z]*.py"))
SWEEP = [sys.executable, "-m", "greenroom", "sweep", str(GALLERY)]
REPLAYS_AT_ONCE = 5


def environment(home: Path, bug: str) -> dict[str, str]:
    return os.environ | {"GREENROOM_HOME": str(home), "GALLERY_BUG": bug}


async def replay(rehearsal: Rehearsal, file: Path, bug: str, times: int) -> list[Judgement]:
    scenario = under_schedule(file, rehearsal.scenarios)
    app = rehearsal.app.model_copy(update={"env": rehearsal.app.env | {"GALLERY_BUG": bug}})
    room = asyncio.Semaphore(REPLAYS_AT_ONCE)

    async def once() -> Judgement:
        async with room:
            run_id, secret = secrets.token_hex(6), secrets.token_bytes()
            return judge((await play(replace(rehearsal, app=app), scenario, run_id=run_id, secret=secret)).entries)

    return await asyncio.gather(*(once() for _ in range(times)))


def told(finding: Finding) -> str:
    moves = [f"{move['do']} on {move['when']}" + " and its retries" * ("times" in move) for move in finding["schedule"]]
    return f"{', '.join(moves) or 'no fault'}, in {finding['scenario']!r}"


def hunt(rehearsal: Rehearsal, kind: str, folder: Path, replays: int) -> bool:
    out, began = folder / kind, time.monotonic()
    command = [*SWEEP, "--fail-fast", "--json", "--out", str(out)]
    done = subprocess.run(command, env=environment(folder / "home", kind), capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(f"The sweep of {kind} ended with status {done.returncode}:\n{done.stderr}")
    receipt = json.loads(done.stdout)
    effort = f"{len(receipt['runs'])} runs, {time.monotonic() - began:.0f} s"
    if not receipt["sweep"]["findings"]:
        print(f"MISSED  {kind}: the sweep ended as {receipt['verdict']} ({effort})", flush=True)
        return False
    finding: Finding = receipt["sweep"]["findings"][0]
    [correct] = asyncio.run(replay(rehearsal, out / finding["file"], "", 1))
    again = sum(
        any(check.name == finding["check"] and check.verdict == "violated" for check in judgement.checks)
        for judgement in asyncio.run(replay(rehearsal, out / finding["file"], kind, replays))
    )
    word = "UNSURE" if correct.verdict != "held" else "FLAKY" if again < replays else "caught"
    print(f"{word:8}{kind} ({effort})")
    print(f"        by     {'; '.join(finding['checks'])}\n        under  {told(finding)}")
    if correct.verdict != "held":
        print(f"        but the correct desk is {correct.verdict} there")
    if replays:
        print(f"        found again {again} times in {replays}")
    sys.stdout.flush()
    return word == "caught"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help="only these bugs")
    parser.add_argument("--replays", type=int, default=0, metavar="N", help="replay each finding's schedule N times")
    parser.add_argument("--correct", action="store_true", help="sweep the correct desk instead")
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    arguments = parser.parse_args()
    if unknown := [kind for kind in arguments.kinds if kind not in KINDS]:
        parser.error(f"there is no bug {unknown[0]!r}. There are: {', '.join(KINDS)}")
    if arguments.replays < 0 or (arguments.correct and (arguments.kinds or arguments.replays)):
        parser.error("--replays takes a count, and --correct goes with neither it nor a KIND")
    folder, kinds = Path(tempfile.mkdtemp(prefix="greenroom-gallery-")), arguments.kinds or KINDS
    with busy_cores((os.cpu_count() or 1) * arguments.busy):
        if arguments.correct:
            return min(subprocess.run(SWEEP, env=environment(folder, ""), check=False).returncode, 1)
        rehearsal = load_rehearsal(GALLERY)
        caught = sum(hunt(rehearsal, kind, folder, arguments.replays) for kind in kinds)
    print(f"{caught} of {len(kinds)} caught. The receipts are in {folder}.")
    return 0 if caught == len(kinds) else 1


if __name__ == "__main__":
    sys.exit(main())
