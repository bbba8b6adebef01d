"""The Markdown summary of a receipt's folder."""

from itertools import islice
from pathlib import Path

import orjson

from greenroom.errors import InputError
from greenroom.pages.markdown import Json, markdown_summary
from greenroom.pages.mermaid import MAX_ENTRIES, sequence_diagram
from greenroom.pages.swimlane import marks_of
from greenroom.receipts.lines import to_case, to_entry
from greenroom.receipts.reading import file_inside, find_receipt, open_trace, read_receipt


def summarize_receipt(path: Path) -> str:
    """It says what the receipt says, and verifies nothing."""
    file = find_receipt(path)

    def diagram(run: Json) -> str | None:
        trace = file_inside(file.parent, run["trace"]["file"])
        if trace is None or not trace.is_file():
            return None
        with open_trace(trace) as encoded:
            lines = [orjson.loads(line) for line in islice(encoded, MAX_ENTRIES + 1)]
        marks = marks_of(check for check in run["checks"] if check["verdict"] == "violated")
        rows = [(to_entry(line), to_case(line)) for line in lines[:MAX_ENTRIES]]
        return sequence_diagram(rows, marks=marks, more=len(lines) > MAX_ENTRIES)

    try:
        return markdown_summary(read_receipt(file), diagram)
    except OSError as error:
        raise InputError(f"{error.filename or file}: it cannot be read: {error.strerror}.") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{file}: this receipt is not as it was written. 'greenroom verify' names the change."
        ) from error
