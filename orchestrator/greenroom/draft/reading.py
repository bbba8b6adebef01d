"""Reads a brief's sentences offline. A sentence gives all its checks or none."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

from greenroom.draft.clauses import learn, read_sentence
from greenroom.draft.context import Context, Outcome, Pattern, Rule
from greenroom.draft.grammar import Features, Parser, Spans, english
from greenroom.draft.ledger import Ledger
from greenroom.draft.neighbours import reconciled
from greenroom.draft.result import NotUnderstood
from greenroom.draft.scanner import Scanner, Word, words_of
from greenroom_core.effects import members
from greenroom_core.errors import did_you_mean

LONGEST_SENTENCE = 80
MOST_READINGS = 400
_ONLY_TELLS = "It tells what happened, and the next sentence makes no rule about that."
_REQUESTS = ("can you", "could you", "would you")
_PASSES = 2
"""Before the last: `the affected customers` may rest on a later sentence, and `nothing else` on those."""


@dataclass(frozen=True)
class _Parsed:
    """`fact` is set for one that only tells what happened. `customers` are those that it names."""

    text: str
    readings: list[Features]
    customers: tuple[str, ...] = ()
    refusal: NotUnderstood | None = None
    fact: Features | None = None


def read_all(sentences: list[str], ledger: Ledger, scope: tuple[str, ...]) -> list[Outcome]:
    scanner = Scanner(ledger)
    parsed = [_parse(sentence, scanner, ledger) for sentence in sentences]
    context = Context(ledger, scope, is_early=True)
    for _ in range(_PASSES):
        outcomes = _ground(parsed, context.copy())
        rules = _rules(outcomes)
        wide = _rules(_ground(parsed, replace(context, scope=()))) if scope else []
        is_whole = all(isinstance(each, list) for each in outcomes)
        allowed = [pattern for rule in rules for pattern in rule.allows]
        context = replace(
            context,
            wanted=tuple(dict.fromkeys(want for rule in rules for want in rule.wants)),
            wanted_of_all=tuple(dict.fromkeys(want for rule in [*wide, *rules] for want in rule.wants)),
            allowed=_narrowest(allowed, rules) if is_whole else None,
        )
    return _ground(parsed, replace(context, is_early=False))


def _narrowest(allowed: list[Pattern], rules: list[Rule]) -> tuple[Pattern, ...]:
    """A limit on all refunds allows no more of them, where the brief says which to make."""
    named = [pattern for rule in rules if rule.wants for pattern in rule.allows]
    covered = {name for pattern in named for name in members(pattern.effect)}
    kept = [each for each in allowed if each in named or covered.isdisjoint(members(each.effect))]
    return tuple({repr(each): each for each in kept}.values())


def _rules(outcomes: Iterable[Outcome]) -> list[Rule]:
    return [rule for outcome in outcomes if isinstance(outcome, list) for rule in outcome]


def _parse(sentence: str, scanner: Scanner, ledger: Ledger) -> _Parsed:
    customers: tuple[str, ...] = ()
    words = words_of(sentence[: 40 * LONGEST_SENTENCE])
    try:
        if len(words) > LONGEST_SENTENCE or len(sentence) > 40 * LONGEST_SENTENCE:
            raise NotUnderstood(f"It is longer than the limit of {LONGEST_SENTENCE} words. Split it.")
        if sentence.endswith("?") and not sentence.casefold().startswith(_REQUESTS):
            raise NotUnderstood("It is a question.")
        words = words[:-1] if sentence.endswith("?") else words
        spans = scanner.spans(words)
        parser = Parser([word.text for word in words], spans)
        if len(readings := parser.readings("sentence")) > MOST_READINGS:
            raise NotUnderstood("It has too many parts. Split it into shorter sentences.")
        # After a comma, the first word can be a name such as Bill.
        customers = _customers(scanner.spans([Word(",", ","), *words]), ledger)
        if not readings and (facts := parser.readings("background")):
            return _Parsed(sentence, [], customers, NotUnderstood(_ONLY_TELLS), dict(facts[0])["fact"])
        if not readings:
            named = {at for (_, start), ends in spans.items() for end, _ in ends for at in range(start, end)}
            raise NotUnderstood(_stumble(words, named, parser.furthest, scanner))
    except NotUnderstood as refusal:
        return _Parsed(sentence, [], customers, refusal)
    return _Parsed(sentence, readings, customers)


def _customers(spans: Spans, ledger: Ledger) -> tuple[str, ...]:
    values = [(terminal, value) for (terminal, _), found in spans.items() for _, value in found]
    named = [id for terminal, ids in values if terminal == "CUSTOMER" for id in ids]
    owners = [ledger.by_id[id].customer for terminal, id in values if terminal == "ID"]
    return tuple(dict.fromkeys(filter(None, [*named, *owners])))


def _stumble(words: list[Word], named: set[int], furthest: int, scanner: Scanner) -> str:
    unknown = [word.typed for at, word in enumerate(words) if at not in named and word.text not in english().words]
    if unknown:
        listed = ", ".join(f"'{word[:40]}'" for word in list(dict.fromkeys(unknown))[:4])
        near = (
            did_you_mean(unknown[0][:80], scanner.names) if not unknown[0].isalpha() or not unknown[0].islower() else ""
        )
        return f"Neither the grammar nor the seed has {listed}.{near}"
    if furthest >= len(words):
        return "It ends before it has said what must, or must not, happen."
    return f"The grammar cannot follow it from '{' '.join(word.text for word in words[furthest : furthest + 4])}' on."


def _ground(parsed: list[_Parsed], context: Context) -> list[Outcome]:
    outcomes: list[Outcome] = []
    told: dict[int, tuple[str, ...]] = {}
    for sentence in parsed:
        try:
            rules, context = _agreed(sentence, context)
            outcomes.append(rules)
        except NotUnderstood as refusal:
            context = replace(context, last=None, last_people=None, paired_kinds=())
            outcomes.append(_learnt(sentence.fact, context) or refusal)
            context.subject = context.last_person() or sentence.customers or context.subject
            told[len(outcomes) - 1] = context.last_person()
    return reconciled([(each.text, bool(each.customers)) for each in parsed], outcomes, told, context.ledger)


def _learnt(fact: Features | None, context: Context) -> NotUnderstood | None:
    """Why the seed does not bear the fact out, if it does not."""
    try:
        if fact is not None:
            learn(fact, context)
    except NotUnderstood as refusal:
        return refusal
    return None


def _agreed(sentence: _Parsed, context: Context) -> tuple[list[Rule], Context]:
    """Every reading that makes sense must give the same checks."""
    found: dict[str, tuple[list[Rule], Context]] = {}
    refusals = [sentence.refusal] if sentence.refusal else []
    for reading in sorted(
        sentence.readings, key=lambda each: (sum(key == "clause" for key, _ in each), len(repr(each)))
    ):
        after = context.copy()
        try:
            rules = read_sentence(reading, after)
        except NotUnderstood as refusal:
            refusals.append(refusal)
        else:
            found.setdefault(_fingerprint(rules), (rules, after))
    if len(found) > 1:
        raise NotUnderstood("It can be read in more than one way. Split it, or put it more plainly.")
    if not found:
        raise refusals[0]
    return next(iter(found.values()))


def _fingerprint(rules: list[Rule]) -> str:
    return repr(sorted({json.dumps(rule.check, sort_keys=True) for rule in rules}))
