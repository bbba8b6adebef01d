"""Tools that run the user's app. Each is the command of its name, in a process of its own."""

import asyncio
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path

import orjson
from pydantic import Field

from greenroom.errors import InputError
from greenroom.mcp import answers
from greenroom.mcp.table import Call, Json, Tools
from greenroom.project.advice import NO_CALL
from greenroom.report.text import clip
from greenroom_core.values import Model

tools = Tools()

REPORT_LINES = 60


class Rehearsing(Model):
    path: str = Field("greenroom.yaml", description="A rehearsal file, or a folder that holds a greenroom.yaml.")
    scenario: str | None = Field(None, description="Only the scenarios whose name holds this text.")


class Running(Rehearsing):
    schedule: str | None = Field(None, description="A sweep finding's schedule file, to replay it.")


class Sweeping(Rehearsing):
    depth: int = Field(1, ge=1, le=3, description="The most faults on one run.")
    budget: str = Field("5m", description="Start no more runs after this long.")
    fail_fast: bool = Field(False, description="Stop at the first finding.")


@tools.add(local=True)
async def run_rehearsal(call: Call, asked: Running) -> Json:
    """Run a rehearsal file, and get its receipt. Greenroom starts, kills and restarts the app, by the file's commands.
    `greenroom init` in the project's folder writes a starting file."""
    return await _rehearse(call, "run", asked, *([f"--schedule={asked.schedule}"] if asked.schedule else []))


@tools.add(local=True)
async def sweep_rehearsal(call: Call, asked: Sweeping) -> Json:
    """Run a rehearsal file under every fault and kill that fits, to find what a crash or a retry breaks.
    It takes hundreds of runs, so get run_rehearsal to hold first, and narrow it with `scenario`."""
    flags = [f"--depth={asked.depth}", f"--budget={asked.budget}", *["--fail-fast"] * asked.fail_fast]
    return await _rehearse(call, "sweep", asked, *flags)


async def _rehearse(call: Call, command: str, asked: Rehearsing, *flags: str) -> Json:
    chosen = ["-k", asked.scenario] if asked.scenario else []
    words = [command, "--json", *flags, *chosen, "--", str(Path(asked.path))]
    if any("\0" in word for word in words):
        raise InputError("An argument holds a NUL character. Remove it.")
    out, report = await _execute(call, words)
    if not out:
        raise InputError("\n".join(report))
    receipt = orjson.loads(out)
    answer = answers.receipt_summary(receipt, call.service.home)
    # Only the report has the app's output, and the advice for an app that called no twin.
    if (receipt["verdict"] != "held" and "findings" not in answer) or any(line.startswith(NO_CALL) for line in report):
        answer["report"] = "\n".join(line for line in report if not line.startswith("✓"))
    return answer | {"next": answers.what_next(receipt)}


async def _execute(call: Call, words: list[str]) -> tuple[bytes, list[str]]:
    """Standard output, and the last lines of the report. Each line is progress, which keeps a client waiting."""
    pipe, report = asyncio.subprocess.PIPE, deque[str](maxlen=REPORT_LINES)
    program = (sys.executable, "-P", "-m", "greenroom")
    process = await asyncio.create_subprocess_exec(
        *program, *words, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe, limit=2**24
    )
    assert process.stdout is not None and process.stderr is not None
    out = asyncio.create_task(process.stdout.read())
    try:
        async for written in process.stderr:
            if line := clip(written.decode(errors="replace").rstrip(), 400):
                report.append(line)
                await call.progress(line)
        await process.wait()
        return await out, [*report]
    finally:
        out.cancel()
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.terminate()  # it kills its apps before it ends
