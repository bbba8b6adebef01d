"""`greenroom seed show`."""

from greenroom.cli import streams
from greenroom.cli.exits import OK
from greenroom.play.seeds import load_seed
from greenroom.receipts.lines import write_time
from greenroom.report.records import print_records
from greenroom.report.style import say
from greenroom.report.text import count
from greenroom_core.clock import to_iso


def show_seed(name: str, *, json: bool) -> int:
    seed = load_seed(name)
    records = {item["record"]: item["after"] for item in seed["records"]}
    start, pinned = seed["clock"]["start"], seed["clock"]["pinned"]
    if json:
        shown = {"clock": {"start": write_time(start), "pinned": pinned}, "records": records}
        streams.write_json(shown)
    else:
        console = streams.console()
        clock = f"is pinned to {to_iso(start)}" if pinned else "starts at the real time"
        say(console, f"The seed {name} has {count(len(records), 'record')}. Its clock {clock}.")
        print_records(console, records)
    return OK
