"""`record`, `checkpoint` and `saved`: what a record, a report or an answer has."""

import difflib
from collections.abc import Mapping
from typing import Any

from greenroom.judge.checks import phrases
from greenroom.judge.checks.context import Context, Finding, Window
from greenroom.judge.correlation.graph import kind_of
from greenroom.judge.forms import CheckpointCheck, RecordCheck, Saved
from greenroom.judge.patterns import MISSING, is_matcher, lookup, mismatches, satisfies, size_of
from greenroom_core.errors import did_you_mean
from greenroom_core.trace import Entry


def expected(check: RecordCheck | CheckpointCheck | Saved) -> str:
    if isinstance(check, RecordCheck):
        return f"{check.record} with {phrases.fields(check.has)}" if check.has else f"no change to {check.record}"
    what = f"the checkpoint {check.checkpoint}" if isinstance(check, CheckpointCheck) else f"the saved {check.saved}"
    return what + (f" with {phrases.fields(check.has)}" if check.has else "")


def examine_record(check: RecordCheck, context: Context, window: Window) -> Finding:
    if check.has is None:
        return _unchanged(check.record, context, window)
    context.work.spend(size_of(check.has))
    seq, record = context.facts.version(check.record, window.before)
    if record is None:
        said = "it was deleted" if seq else "there is no such record"
        return Finding("short", said, f"Expected {expected(check)}, but {said}.", (seq,) if seq else ())
    finding = _compare(check.record, record, check.has, seq)
    if finding.status == "met" and _passes_on_nothing(record, check.has):
        context.work.spend(len(context.facts.versions))
        kind = kind_of(check.record)
        kin = (versions for name, versions in context.facts.versions.items() if kind_of(name) == kind)
        return vacuous(check.has, [state for versions in kin for _, state in versions], seq) or finding
    return finding


def examine_checkpoint(check: CheckpointCheck, context: Context, window: Window) -> Finding:
    """A checkpoint of the scenario's case, unless `has` asks for a key. Other fields than its own are its state's."""
    key = None if "key" in check.has else context.facts.key
    named = context.facts.checkpoints.get(check.checkpoint, [])
    own = [entry for entry in named if entry.seq in window and key in (None, entry.data["key"])]
    context.work.spend(len(named) + len(own) * size_of(check.has))
    what = f"the checkpoint {check.checkpoint}"
    for entry in own:
        if not mismatches(_view(entry), check.has):
            views = [_view(each) for each in named]
            return vacuous(check.has, views, entry.seq) or _compare(what, _view(entry), check.has, entry.seq)
    if own:
        return _compare(what, _view(own[-1]), check.has, own[-1].seq)
    if not named:
        hint = did_you_mean(check.checkpoint, list(context.facts.checkpoints)[:1000])
    elif key is None or any(entry.data["key"] == key for entry in named):
        hint = " It came at another point of the run."
    else:
        hint = f" It came for the key {phrases.value(named[0].data['key'])}, not for {key}."
    return Finding("short", "not reported", f"The app did not report {what}.{hint}", phrases.seqs(named))


def examine_saved(check: Saved, context: Context, window: Window) -> Finding:
    steps = [done for done in context.facts.of("step:done") if done.data.get("save") == check.saved]
    done = next((done for done in reversed(steps) if done.seq in window and done.data.get("saved") is not None), None)
    if done is None:
        reason = f"No step saved {check.saved}, so there is no answer to judge. See how the step that saves it ended."
        return Finding("unsure", "nothing saved", reason, phrases.seqs(steps))
    context.work.spend(size_of(check.has))
    finding = _compare(f"the saved {check.saved}", done.data["saved"], check.has, done.seq, final=True)
    return (finding.status == "met" and vacuous(check.has, [done.data["saved"]], done.seq)) or finding


def vacuous(has: Mapping[str, Any], values: list[Any], seq: int) -> Finding | None:
    """Doubt about a `has` that is satisfied by a field which none of `values` ever had, as a misspelt one would be.

    Asking for null is asking for absence, so that is doubted only when another field's name is very like it.
    """
    for path, wanted in _leaves(has):
        if satisfies(None, wanted, path) and all(lookup(value, path) is MISSING for value in values):
            parent, _, name = path.rpartition(".")
            holders = (lookup(value, parent) if parent else value for value in values)
            near = difflib.get_close_matches(name, {n for h in holders if isinstance(h, dict) for n in h}, 1, 0.85)
            if near or wanted is not None:
                advice = f"Did you mean {near[0]!r}?" if near else "To require that it is absent, ask for null."
                reason = f"There is no field {path}, so that part of the check could not fail. {advice}"
                return Finding("unsure", f"{path}: missing", reason, (seq,))
    return None


def _leaves(has: Mapping[str, Any], prefix: str = "") -> list[tuple[str, Any]]:
    found = []
    for path, wanted in has.items():
        nested = isinstance(wanted, Mapping) and wanted and not is_matcher(wanted)
        found += _leaves(wanted, f"{prefix}{path}.") if nested else [(f"{prefix}{path}", wanted)]
    return found


def _passes_on_nothing(value: Any, has: Mapping[str, Any]) -> bool:
    return any(lookup(value, path) is MISSING for path, _ in _leaves(has))


def _view(checkpoint: Entry) -> dict[str, Any]:
    state = checkpoint.data.get("state")
    own = {name: value for name, value in checkpoint.data.items() if value is not None}
    return {"state": None} | (state if isinstance(state, dict) else {}) | own


def _compare(what: str, value: Any, has: Mapping[str, Any], seq: int, *, final: bool = False) -> Finding:
    if wrong := mismatches(value, has):
        said = phrases.actual(value, wrong)
        reason = f"Expected {what} to have {phrases.fields({path: has[path] for path in wrong})}, but it has {said}."
        return Finding("short", said, reason, (seq,), final=final)
    said = phrases.actual(value, has) or "reported"
    return Finding("met", said, f"Found {what}" + (f" with {said}." if has else "."), (seq,))


def _unchanged(record: str, context: Context, window: Window) -> Finding:
    versions = context.facts.versions.get(record)
    if versions is None:
        reason = f"There was never a record {record}, so this check could not fail. Check its name."
        return Finding("unsure", "there is no such record", reason)
    context.work.spend(len(versions))
    for seq, after in versions:
        if seq in window:
            before, change = context.facts.version(record, seq)[1], context.facts.entries[seq]
            said = "created" if before is None else "deleted" if after is None else "changed"
            if before is not None and after is not None:
                names = [name for name in before | after if before.get(name) != after.get(name)]
                said += f" ({phrases.value(', '.join(names))})"
            said += f" by {'a' if change.data['by'] == 'person' else 'the'} {change.data['by']}"
            return Finding("harm", said, f"{record} was {said} at entry {seq}.", (seq,), at=seq)
    return Finding("met", "no change", f"No change touched {record}.")
