"""The teller's project, and the command line in a process of its own, since a sweep forks."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from greenroom.play.file import load_rehearsal
from greenroom.play.file.schedule import as_move
from greenroom.play.runner import play
from tests.cli.support import GREENROOM, Result, environment
from tests.play.stagehand import APPS, Run

REFUND, CARD = "stripe POST /v1/refunds", "slack POST /api/chat.postMessage"
ONCE, GATE = "Refunds once", "Maria approves"
FILE = """\
# The teller.
workflow: teller
seed:
  stripe:
    customers: [{id: cus_ana, email: ana@example.com}]
    charges: [{id: ch_ana, customer: cus_ana, amount: 4800, currency: usd}]
  slack:
    users: [{id: UMARIA, name: maria}]
    channels: [{id: CAPPROVALS, name: approvals}, {id: CALERTS, name: alerts}]
app:
  command: exec "$GREENROOM_PYTHON" -S teller.py
  ready: /health
  webhooks: {slack: /slack}
  starttls: false
  settle: 100ms
  patience: 1s
escalation: {effect: message.posted, where: {channel: alerts}}
checks:
  - {name: Refunds once, effect: refund.issued, exactly: 1}   # in every scenario
  - {name: Maria approves, gate: refund.issued, approvers: [maria]}
scenarios:
  - name: approved
    key: k1
    refs: [ch_ana]
    steps:
      - http: {post: /start, expect: 200}
      - click: {user: maria, button: Approve, decision: approve, amount: 1200, reject_button: Reject}
      - wait: {checkpoint: done}
"""
FEW = """\
sweep:
  skip:
    - {do: [slow, timeout_before, timeout_after, fail_later, reset, auth_error, error_after], reason: Too slow.}
    - {when: "slack * /api/*", do: [kill_before, kill_after, lose_reply, refuse, server_error]}
    - {when: webhook slack *}
"""


def project(folder, text=FILE):
    folder.mkdir(exist_ok=True)
    shutil.copy(APPS / "kit.py", folder)
    shutil.copy(Path(__file__).with_name("teller.py"), folder)
    (folder / "greenroom.yaml").write_text(text)
    return folder


async def under(folder, *moves, bug="", text=FILE):
    rehearsal = load_rehearsal(project(folder, text))
    rehearsal = replace(rehearsal, app=rehearsal.app.model_copy(update={"env": {"BUG": bug}}))
    scenario = replace(rehearsal.scenarios[0], schedule=tuple(map(as_move, moves)))
    played = await play(rehearsal, scenario, run_id="run_test", secret=b"secret")
    return Run(played.entries, played.output)


def start(folder, *arguments, bug=""):
    command = [*GREENROOM, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, env=environment(BUG=bug), text=True, **pipes)


def finish(process):
    out, err = process.communicate()
    return Result(process.returncode, out, err)


def command(folder, *arguments, bug=""):
    return finish(start(folder, *arguments, bug=bug))
