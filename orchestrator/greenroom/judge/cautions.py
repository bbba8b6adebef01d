"""What a receipt warns of, whatever the verdict."""

from collections import Counter
from collections.abc import Iterable, Iterator

from greenroom.judge.checks import phrases
from greenroom.judge.facts import Facts
from greenroom.judge.forms import AnyOf, Check, Gate
from greenroom_core.effects import FAMILIES

MOST_OF_A_KIND = 20


def warnings(facts: Facts, checks: Iterable[Check]) -> tuple[str, ...]:
    refused = [
        (f"{call.service} refused {call.data['method']} {call.data['path']}: {call.data['refused']}", call.seq)
        for call in facts.of("call")
        if call.data.get("refused") and call.data.get("write") and call.data["by"] == "app"
    ]
    lost = [
        (f"A checkpoint was refused and is not in the trace: {entry.data.get('reason')}", entry.seq)
        for entry in facts.of("app:bad_checkpoint")
    ]
    unheard = [
        (f"The app answered {entry.data['status']} to a person's {step.data['do']}", entry.seq)
        for entry in facts.of("delivery")
        if (entry.data.get("status") or 0) >= 300 and not entry.data.get("forged")
        if (act := facts.cause(entry)) is not None and (step := facts.step(act)) is not None
        if step.data["do"] in ("click", "command", "submit")
    ]
    return (
        *_told(refused),
        *_told(_ungated_siblings(facts, checks)),
        *_told(lost),
        *_told(unheard),
        *_told(_pending(facts)),
        *_told(_beyond_the_twins(facts)),
        *(str(end.data["untidy"]) for end in facts.of("step:end") if "untidy" in end.data),
    )


def _told(found: Iterable[tuple[str, int]]) -> list[str]:
    times: Counter[str] = Counter()
    first: dict[str, int] = {}
    for text, seq in found:
        times[text] += 1
        first.setdefault(text, seq)
    lines = [
        f"{_brief(text)} ({f'{count} times, from ' if count > 1 else ''}entry {first[text]})."
        for text, count in list(times.items())[:MOST_OF_A_KIND]
    ]
    return lines + [f"There are {len(times) - MOST_OF_A_KIND} more like these."] * (len(times) > MOST_OF_A_KIND)


def _brief(text: str) -> str:
    return (text if len(text) <= 500 else text[:500].rpartition(" ")[0] + " …").rstrip(".")


def _pending(facts: Facts) -> Iterator[tuple[str, int]]:
    effects = facts.of("effect")
    ended = {each.data["record"] for each in effects if each.data["name"] in ("refund.completed", "refund.failed")}
    for effect in effects:
        if effect.data["name"] == "refund.issued" and effect.data["record"] not in ended:
            advice = "It counts as made. Add an `advance` to see how it ends"
            yield f"The run ended while {effect.data['record']} was pending. {advice}", effect.seq


def _beyond_the_twins(facts: Facts) -> Iterator[tuple[str, int]]:
    for entry in facts.of("app:refused"):
        yield f"The proxy refused {entry.data['host']}:{entry.data['port']}, which has no twin", entry.seq
    for entry in facts.of("app:allowed"):
        yield f"The app reached {entry.data['host']}:{entry.data['port']}. What it did there was not seen", entry.seq


def _ungated_siblings(facts: Facts, checks: Iterable[Check]) -> Iterator[tuple[str, int]]:
    gated = {name for gate in _gates(checks) for pattern in gate.patterns() for name in pattern.names}
    for family, names in FAMILIES.items():
        listed = [name for name in names if name in gated]
        for effect in facts.of("effect") if listed else ():
            name = effect.data["name"]
            if name in names and name not in gated and facts.by_app(effect) and not facts.is_delayed(effect):
                advice = f"A gate lists {listed[0]} but none lists {name}: {family} covers both"
                yield f"The app caused {phrases.effect(effect)}. {advice}", effect.seq


def _gates(checks: Iterable[Check]) -> Iterator[Gate]:
    for check in checks:
        if isinstance(check, Gate):
            yield check
        elif isinstance(check, AnyOf):
            yield from _gates(check.parts)
