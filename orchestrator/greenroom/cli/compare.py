"""`greenroom compare`."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import orjson

from greenroom.cli import streams
from greenroom.cli.exits import INCONCLUSIVE, OK, VIOLATED
from greenroom.cli.loop import run_until_stopped
from greenroom.cli.stored import stored
from greenroom.compare.comparing import candidates, compare
from greenroom.compare.loading import from_folder
from greenroom.compare.reference import Reference
from greenroom.compare.results import NO_CASES, RESULTS, Comparison, Result, overall
from greenroom.compare.terms import Acceptance, Terms
from greenroom.errors import InputError
from greenroom.observe.reading import captured_keys, read_capture
from greenroom.play.file.comparing import declared_for
from greenroom.play.file.validation import validate
from greenroom.queries.parsing import parse_period
from greenroom.report.comparison import print_case_line, print_comparison, print_totals
from greenroom.store.terms import is_text
from greenroom_core.values import parse_duration

BY_RESULT = {"same": OK, "different": VIOLATED, "inconclusive": INCONCLUSIVE}


@dataclass(frozen=True)
class Asked:
    """The options, as they were typed."""

    key: str | None
    since: str | None
    until: str | None
    scenario: str | None
    max_age: str
    comparable: Sequence[str]
    accept: Sequence[str]
    reason: str | None
    file: Path | None


def compare_cases(receipt: Path, asked: Asked, *, public_key: Path | None, json: bool) -> int:
    if (asked.key is None) == (asked.since is None) or (asked.until and asked.key):
        raise InputError("Give either --key K for one case, or --since T, as in --since 24h, for those of a period.")
    if not all(map(is_text, [asked.key or "", asked.reason or "", *asked.comparable, *asked.accept])):
        raise InputError("--key, --comparable, --accept and --reason must be valid UTF-8.")
    period, accepted = parse_period(asked.since, asked.until), _accepted(asked)
    try:
        max_age = parse_duration(asked.max_age)
    except ValueError as error:
        raise InputError(f"--max-age: {error}.") from error
    reference, signature = from_folder(receipt, public_key)
    candidates(reference, asked.scenario)
    declared = declared_for(asked.file, reference.workflow)
    declared = declared.model_copy(update={"accept": [*declared.accept, *accepted]})
    terms = Terms(declared, frozenset(asked.comparable), asked.scenario, max_age)
    if asked.key is None:
        return BY_RESULT[run_until_stopped(partial(_period, reference, terms, period, signature.sentence, json))]
    result = run_until_stopped(partial(_one, reference, terms, asked.key))
    result = replace(result, notes=[*result.notes, signature.sentence])
    if json:
        streams.write_json(result)
    else:
        print_comparison(streams.console(), result)
    return BY_RESULT[result.result]


async def _one(reference: Reference, terms: Terms, key: str) -> Comparison:
    async with stored() as store:
        return compare(reference, await read_capture(store, reference.workflow, key), terms, time.time())


async def _period(
    reference: Reference, terms: Terms, period: tuple[float | None, float | None], note: str, json: bool
) -> Result:
    """Each case is printed as it is compared, so a long period takes no more memory than a short one."""
    console, counts, now = streams.console(), Counter[Result](), time.time()
    async with stored() as store:
        async for key in captured_keys(store, reference.workflow, since=period[0], until=period[1]):
            case = compare(reference, await read_capture(store, reference.workflow, key), terms, now)
            if json:
                streams.write_bytes((b",\n" if counts else b'{"cases": [\n') + orjson.dumps(case))
            else:
                print_case_line(console, case)
            counts[case.result] += 1
    result, reasons = overall(counts), [] if counts else [NO_CASES]
    if json:
        totals = {"result": result, "reasons": reasons, "counts": {word: counts[word] for word in RESULTS}}
        ending = orjson.dumps(totals | {"notes": [note]}).removeprefix(b"{")
        streams.write_bytes((b"\n], " if counts else b'{"cases": [], ') + ending + b"\n")
    else:
        print_totals(console, result, counts, [*reasons, note])
    return result


def _accepted(asked: Asked) -> list[Acceptance]:
    if bool(asked.accept) != bool((asked.reason or "").strip()):
        raise InputError("A change is accepted with a reason: give both --accept and --reason.")
    found = []
    for written in asked.accept:
        if not (parts := re.fullmatch(r"(?P<fact>.+)=(?P<rehearsal>[^=:]+):(?P<production>[^=:]+)", written)):
            raise InputError("--accept takes FACT=REHEARSAL:PRODUCTION, as in stripe.refunds=1:0.")
        acceptance, _, problems = validate(Acceptance, parts.groupdict() | {"reason": asked.reason}, "--accept")
        if acceptance is None:
            raise InputError(f"--accept {written}: {problems[0][1]}")
        found.append(acceptance)
    return found
