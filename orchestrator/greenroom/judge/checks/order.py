"""`order`: within a case, each listed effect first happens after the one before it."""

from itertools import pairwise

from greenroom.judge.checks import phrases
from greenroom.judge.checks.context import Context, Finding, Window
from greenroom.judge.correlation.evidence import Keys
from greenroom.judge.forms import Order
from greenroom_core.trace import Entry


def expected(check: Order) -> str:
    return phrases.patterns(check.patterns(), ", then ")


def examine(check: Order, context: Context, window: Window) -> Finding:
    patterns = check.patterns()
    pairs = [(earlier, later, _Seen(context)) for earlier, later in pairwise(patterns)]
    doubt, ordered = None, []
    for effect in context.effects(patterns):
        for earlier, later, seen in pairs if effect.seq in window else ():
            if (match := context.match(later, effect)) is not False:
                ordered.append(effect)
                preceded = seen.precedes(effect)
                if match and preceded is False:
                    first, since = phrases.patterns([earlier]), f" since {check.after}" * bool(check.after)
                    reason = f"There was {phrases.located(effect)} with no {first} of the same case before it{since}."
                    return Finding("harm", f"{phrases.effect(effect)} came first", reason, (effect.seq,), effect.seq)
                if not preceded and doubt is None:
                    doubt = _doubt(effect, seen.doubtful or effect)
            if (match := context.match(earlier, effect)) is not False:
                ordered.append(effect)
                seen.add(effect, sure=bool(match))
    if not ordered:
        return Finding("met", "none of them", f"Expected {expected(check)}, and none of them happened.")
    return doubt or Finding("met", "in order", f"Nothing broke the order {expected(check)}.", phrases.seqs(ordered))


def _doubt(effect: Entry, doubtful: Entry) -> Finding:
    return Finding("unsure", "in order, if of one case", phrases.uncertain(doubtful), phrases.seqs([effect, doubtful]))


class _Seen:
    """Where the earlier effect of a pair has happened. Effects of no case are grouped by their customer."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._sure: set[str] = set()
        self._possible: set[str | None] = set()
        self._offered: set[frozenset[str | None]] = set()
        self._customers: set[str] = set()
        self._any = False
        self._nobodys = False
        self.doubtful: Entry | None = None

    def add(self, effect: Entry, *, sure: bool) -> None:
        cases, keys = self._context.cases, self._keys(effect)
        self._any = True
        if sure and len(keys) == 1:
            self._sure |= keys
        else:
            self.doubtful = effect
        if (options := self._context.options(effect)) not in self._offered:
            self._context.work.spend(len(options))
            self._offered.add(options)
            self._possible |= options
        if cases.graph.has_customer(owners := cases.owners(effect)):
            self._customers |= cases.graph.names(owners)
        elif not keys:
            self._nobodys = True

    def precedes(self, effect: Entry) -> bool | None:
        """Whether the earlier effect has happened in this one's case. None if that depends on an uncertain case."""
        cases = self._context.cases
        options = self._context.options(effect)
        self._context.work.spend(1 + len(options) // 20)
        owners = cases.owners(effect)
        has_customer = cases.graph.has_customer(owners)
        same_customer = has_customer and not self._customers.isdisjoint(cases.graph.names(owners))
        if keys := self._keys(effect):
            if keys <= self._sure and keys <= cases.anonymous and has_customer and self._customers:
                return same_customer or None  # nothing says whose the case is, and two customers are hardly one case
            return keys <= self._sure or (False if self._possible.isdisjoint(keys | cases.rivals(effect)) else None)
        if same_customer:
            return True
        if not cases.keys:
            return self._nobodys or (self._any and not has_customer)
        if (keys_open := options - {None}) and keys_open <= self._sure and not has_customer:
            return True
        return None if self._nobodys or not self._possible.isdisjoint(keys_open) else False

    def _keys(self, effect: Entry) -> Keys:
        """In a run with one case, all that is not another customer's is of that case."""
        cases = self._context.cases
        if len(cases.keys) == 1 and not cases.keys.isdisjoint(self._context.options(effect)):
            return cases.keys
        return cases.of(effect)
