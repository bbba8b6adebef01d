"""The `wait` step."""

from collections.abc import Callable, Sequence

from greenroom.judge import may_belong
from greenroom.judge.definitions import parse_pattern
from greenroom.play.file.steps import Wait
from greenroom.play.outcomes import Stalled
from greenroom.play.steps.cue import Cue, Played
from greenroom_core.trace import Entry


async def wait(cue: Cue, step: Wait) -> Played:
    if step.quiet is not None:
        await cue.quiet(step.quiet)
        return Played()
    if step.exit is not None:
        entry = await _take(cue, _is_exit, "There was no further exit")
        if entry.data["status"] != step.exit:
            reason = f"The app exited with status {entry.data['status']}, not {step.exit}."
            raise Stalled(reason, saved={"status": entry.data["status"]})
    elif step.checkpoint is not None:
        missing = f"The checkpoint {step.checkpoint!r} was not reported{_for(step.key)}"
        entry = await _take(cue, lambda entry: _is_checkpoint(entry, step), missing)
    else:
        entry = await _take_effect(cue, step)
    cue.stage.tenant.traffic.forgive(_moved_on_at(entry, cue.stage.world.entries))
    return Played(entry.data, {"took": entry.seq})


def _moved_on_at(entry: Entry, entries: Sequence[Entry]) -> int:
    """The entry shows that the app is past each fault before this `seq`. A faulted call's own effect is not past it."""
    head = entries[entry.cause] if entry.kind == "effect" and entry.cause is not None else entry
    return head.cause if head.kind == "call" and "fault" in head.data and head.cause is not None else entry.seq


def _is_exit(entry: Entry) -> bool:
    return entry.kind == "app" and entry.data["event"] == "exited" and "process" not in entry.data


def _is_checkpoint(entry: Entry, step: Wait) -> bool:
    return (
        entry.kind == "checkpoint" and entry.data["name"] == step.checkpoint and step.key in (None, entry.data["key"])
    )


async def _take_effect(cue: Cue, step: Wait) -> Entry:
    # Which case an effect is of is derived, so `where.key` is a question for correlation and not for the pattern.
    where = dict(step.where)
    key = where.pop("key") if isinstance(where.get("key"), str) else step.key
    pattern = parse_pattern(step.effect or "", where)
    entries = cue.stage.world.entries
    return await _take(
        cue,
        lambda entry: entry.kind == "effect" and pattern.matches(entry.data),
        f"There was no {'matching ' if step.where else ''}{step.effect}{_for(key)}",
        lambda seqs: seqs if key is None else may_belong(entries, seqs, key),
    )


async def _take(
    cue: Cue,
    wanted: Callable[[Entry], bool],
    missing: str,
    of_the_case: Callable[[list[int]], Sequence[int]] = lambda seqs: seqs,
) -> Entry:
    """The earliest wanted entry that no other wait has taken."""
    entries, taken = cue.stage.world.entries, cue.stage.taken
    found: list[int] = []
    read = 0

    def earliest() -> Entry | None:
        nonlocal read
        found.extend(entry.seq for entry in entries[read:] if wanted(entry))
        read = len(entries)
        free = [seq for seq in found if seq not in taken]
        seq = min(of_the_case(free), default=None) if free else None
        if seq is None:
            return None
        taken.add(seq)
        return entries[seq]

    return await cue.expect(earliest, missing)


def _for(key: str | None) -> str:
    return "" if key is None else f" for {key}"
