"""docs/limits.md gives the numbers that the code holds."""

import re
from functools import reduce
from importlib import import_module

import pytest

from tests.support import ROOT

FILE, CHECKS, STRIPE = "greenroom.play.file", "greenroom.judge", "greenroom_stripe.wire"
ROWS = {
    "A rehearsal, seed or schedule file": f"{FILE}.source:LARGEST_FILE",
    "A file with its aliases written out": f"{FILE}.document:MOST_VALUES {FILE}.document:MOST_TEXT",
    "YAML nesting": f"{FILE}.syntax:DEEPEST",
    "What `${...}` fills": f"{FILE}.templates:LARGEST_FILL",
    "A chain of `extends`": f"{FILE}.seed_reading:LONGEST_CHAIN",
    "Named processes": f"{FILE}.app_parts:MOST_PROCESSES {FILE}.stubs:MOST_STUBS {FILE}.app_parts:MOST_TRIALS "
    f"{FILE}.schedule:MOST_MOVES",
    "A fault's `hold`": "greenroom_relay.faults.spec:LONGEST_HOLD",
    "A check or a claim": f"{CHECKS}.definitions:LARGEST {CHECKS}.definitions:DEEPEST",
    "A regular expression": f"{CHECKS}.conditions:LONGEST_PATTERN {CHECKS}.form_rules:LONGEST_EXPRESSION",
    "A brief |": "greenroom.draft.brief:LONGEST_BRIEF greenroom.draft.brief:MOST_SENTENCES",
    "A brief's sentence": "greenroom.draft.reading:LONGEST_SENTENCE greenroom.draft.reading:MOST_READINGS",
    "A recording": "greenroom.fidelity.recording:MAX_LINE greenroom.fidelity.recording:MAX_FILE",
    "A receipt's file": "greenroom.receipts.reading:MAX_BYTES",
    "Lines of a trace": "greenroom.receipts.trace_file:MOST_UNREADABLE",
    "A key file": "greenroom.receipts.keys:MAX_BYTES",
    "A body": "greenroom_relay.http:MAX_BODY",
    "JSON nesting": "greenroom_core.jsonbody:MAX_DEPTH",
    "A Stripe form": f"{STRIPE}.form:MAX_FIELDS {STRIPE}.form:MAX_DEPTH",
    "A Zendesk search": "greenroom_zendesk.search_query:LONGEST_QUERY greenroom_zendesk.search_query:MOST_TERMS",
    "A checkpoint request": "greenroom_relay.checkpoints:MAX_BYTES greenroom_relay.checkpoints:MAX_BATCH",
    "Steps or checks": f"{FILE}.plain:MOST_ITEMS",
    "A mail": "greenroom_relay.smtp:MAX_MESSAGE greenroom_relay.smtp:MAX_RECIPIENTS",
    "MIME nesting": "greenroom_core.mail.body:MAX_DEPTH",
    "An app's sockets": "greenroom_relay.sockets:MAX_CONNECTIONS greenroom_relay.sockets:MAX_FRAME",
    "Wall time": "greenroom.play.runner:MAX_SECONDS",
    "Entries": " ".join(f"greenroom_core.world:Caps.{name}" for name in ("entries", "bytes", "timers")),
    "Restarts": "greenroom.play.app.life:MAX_RESTARTS",
    "The answer to an `http`": "greenroom.play.steps.requests:MAX_ANSWER",
    "A served world's": " ".join(f"greenroom.service.worlds:CAPS.{name}" for name in ("entries", "bytes", "timers")),
    "`settle`, `patience`": "greenroom.service.setup:LONGEST_PAUSE",
    "One case's observations": "greenroom.observe.neighbourhood:MOST",
    "An answer from a vendor": "greenroom.observe.client:MAX_BYTES",
}
UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "minutes": 60}


@pytest.mark.parametrize("start", ROWS)
def test_a_row(start):
    (row,) = (line for line in (ROOT / "docs/limits.md").read_text().splitlines() if line.startswith(f"| {start}"))
    stated = re.findall(r"(\d[\d,]*) ?(\w*)", row.split("|")[2])
    places = [place.split(":") for place in ROWS[start].split()]
    held = [reduce(getattr, name.split("."), import_module(module)) for module, name in places]
    assert [int(number.replace(",", "")) * UNITS.get(unit, 1) for number, unit in stated] == held
