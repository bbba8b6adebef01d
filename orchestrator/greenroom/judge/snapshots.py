"""The business facts that a receipt states for a run: each case's, at each of its checkpoints and at the end."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from greenroom.judge.business import Story, Value
from greenroom.judge.correlation.cases import Cases
from greenroom.judge.facts import Facts
from greenroom.judge.results import Attribution

MAX_CASES = 50
MAX_CHECKPOINTS = 100


class Snapshot(TypedDict):
    name: str
    seq: int
    facts: dict[str, Value]


class CaseFacts(TypedDict):
    key: str
    checkpoints: list[Snapshot]
    end: dict[str, Value]
    uncertain: list[int]


def case_names(facts: Facts) -> dict[str, frozenset[str]]:
    """Each case of a rehearsal, the scenario's first, with the keys that stand for it. An app may have its own."""
    steps = [entry.data.get("key") for entry in [*facts.of("step:scenario"), *facts.of("step:begin")]]
    reported = dict.fromkeys(entry.data["key"] for entry in facts.of("checkpoint"))
    aliases = Cases(facts).evidence.aliases if reported.keys() - set(steps) else {}
    names: dict[str, set[str]] = defaultdict(set)
    for key in filter(None, [*steps, *reported, *aliases]):
        names[aliases.get(key, key)].add(key)
    return {key: frozenset(keys) for key, keys in names.items()}


def run_facts(facts: Facts, cases: Sequence[Attribution]) -> list[CaseFacts]:
    stories = {key: Story(facts, cases, names) for key, names in list(case_names(facts).items())[:MAX_CASES]}
    return [
        {
            "key": key,
            "checkpoints": [
                {"name": name, "seq": entry.seq, "facts": story.facts_before(entry.seq)}
                for name, entry in list(story.checkpoints.items())[:MAX_CHECKPOINTS]
            ],
            "end": story.facts_before(len(facts.entries)),
            "uncertain": sorted(entry.seq for entry in story.doubtful),
        }
        for key, story in stories.items()
    ]
