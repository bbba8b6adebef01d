"""Scores the briefs in briefs/*.yaml as right, not understood or misread.

python -m tests.draft.scoring [FILE ...]
"""

import json
import re
import sys
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

from ruamel.yaml import YAML

from greenroom.draft import draft_checks
from greenroom.draft.wording import listed
from greenroom.play.seeds import load_seed
from greenroom_core.effects import members

HERE = Path(__file__).parent
FILES = sorted((HERE / "briefs").glob("*.yaml"))
KEYS = {"brief", "seed", "customer", "checks", "advance", "refused"}
RIGHT, NOT_UNDERSTOOD, MISREAD = "right", "not understood", "misread"


@cache
def seed(name):
    return load_seed(str(HERE / name) if name.endswith(".yaml") else name)


def cases(files=FILES):
    """Each brief, with its file's `set` and its group's `seed` and `customer`."""
    for file in files:
        content = YAML(typ="safe").load(Path(file))
        for group in content["groups"]:
            for case in group["briefs"]:
                assert case.keys() <= KEYS and case.keys() & {"checks", "refused"}, case
                yield {"set": content["set"], "seed": group["seed"], "customer": group.get("customer")} | case


def score(case):
    """The verdict, and what differs."""
    drafted = draft_checks(case["brief"], seed(case["seed"]), customer=case["customer"])
    expected = list(flattened(case.get("checks", [])))
    expressions = [check["expr"] for check in expected if "expr" in check]
    wanted = {atom for check in expected for atom in atoms(check, [])}
    got = {atom for check in drafted.checks for atom in atoms(check, expressions)}
    wanted |= {f"advance {case['advance']}"} if "advance" in case else set()
    got |= {f"advance {step['advance']['to']['next_billing']}" for step in drafted.steps}
    refused = [""] if case.get("refused") is True else case.get("refused", [])
    unread = [each for each in drafted.not_understood if not any(part in each.sentence for part in refused)]
    taken = [part for part in refused if not any(part in each.sentence for each in drafted.not_understood)]
    differences = [
        *(f"drafted: {atom}" for atom in sorted(got - wanted)),
        *(f"missing: {atom}" for atom in sorted(wanted - got)),
        *(f"not refused: {part}" for part in taken),
        *(f"refused: {each.sentence} {each.reason}" for each in unread),
    ]
    if got - wanted or taken or (wanted - got and not unread):
        return MISREAD, differences
    return NOT_UNDERSTOOD if unread else RIGHT, differences


def flattened(checks):
    for check in checks:
        yield from flattened(check) if isinstance(check, list) else [check]


def atoms(check, expressions):
    """The smallest statements that a check makes, so that it does not matter how they are grouped."""
    rest = {key: value for key, value in check.items() if key not in ("name", "source", "draft", "where")}
    form = next((form for form in ("never", "gate", "effect", "order", "only") if form in rest), None)
    if "expr" in rest:
        fitting = (parts for parts in expressions if re.search(".*".join(map(re.escape, parts)), rest["expr"]))
        return [text({"expr": next(fitting, rest["expr"])})]
    if form is None:
        return [text(rest)]
    del rest[form]
    patterns = [(name, {k: v for k, v in where.items() if k != "by"}) for name, where in listed(check, form)]
    if form == "order":
        return [text({form: patterns})]
    patterns = [(member, where) for name, where in patterns for member in members(name)]
    if form in ("never", "gate"):
        return [text({form: name, "where": each} | rest) for name, where in patterns for each in spread(where, where)]
    per = rest.get("per")
    if per and all(isinstance(where.get(per), str) or "in" in where.get(per, {}) for _, where in patterns):
        del rest["per"]
        names = sorted({name for name, _ in patterns})
        return [text({form: [(name, each) for name in names]} | rest) for each in spread(patterns[0][1], [per])]
    return [text({form: sorted(patterns, key=text)} | rest)]


def spread(where, fields):
    """One `where` for each value that an `in` of these fields lists."""
    options = [
        value["in"] if field in fields and isinstance(value, dict) and "in" in value else [value]
        for field, value in where.items()
    ]
    return [dict(zip(where, values, strict=True)) for values in product(*options)]


def text(value):
    return json.dumps(tidy(value), sort_keys=True, ensure_ascii=False)


def tidy(value):
    if isinstance(value, dict) and value.keys() == {"in"}:
        return value["in"][0] if len(value["in"]) == 1 else {"in": sorted(value["in"])}
    if isinstance(value, dict):
        return {key: sorted(item) if key == "approvers" else tidy(item) for key, item in value.items()}
    return [tidy(item) for item in value] if isinstance(value, list | tuple) else value


def main(files):
    tallies = {}
    for case in cases(files or FILES):
        verdict, differences = score(case)
        tallies.setdefault(case["set"], Counter())[verdict] += 1
        if verdict != RIGHT:
            print(f"{verdict}: {case['brief']}", *differences, sep="\n    ")
    for name, tally in tallies.items():
        counts = ", ".join(f"{tally[verdict]} {verdict}" for verdict in (RIGHT, NOT_UNDERSTOOD, MISREAD))
        print(f"{name}: {tally.total()} briefs: {counts} ({tally[RIGHT] / tally.total():.0%} right)")
    return int(any(tally[MISREAD] for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
