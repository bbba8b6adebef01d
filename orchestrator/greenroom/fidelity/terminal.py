"""The terminal's report of probes and of a replay."""

from collections import Counter

from rich.console import Console

from greenroom.fidelity.probing import OUTCOMES
from greenroom.fidelity.summaries import Summary
from greenroom.report.style import plain, say
from greenroom.report.text import clip, count

_MAX_SHOWN = 40


def print_probes(console: Console, summary: Summary) -> None:
    live = "base_url" in summary
    for service in dict.fromkeys(probe["service"] for probe in summary["probes"]):
        probes = [probe for probe in summary["probes"] if probe["service"] == service]
        for probe in probes:
            _print_probe(console, probe, live=live)
        outcomes = Counter(probe["outcome"] for probe in probes)
        evidence = Counter(probe["evidence"] for probe in probes).most_common()
        say(console, plain(service, "bold"), f": {count(len(probes), 'probe')}: {_tally(outcomes)}.")
        say(console, plain(f"Evidence: {', '.join(f'{number} {name}' for name, number in evidence)}.", "dim"), indent=2)
    if summary["failed"]:
        say(console, plain(f"✗ {count(summary['failed'], 'probe')} that must agree did not.", "bold red"))
    elif not summary.get("stopped"):
        say(console, plain("✓ Every probe that ran and must agree does.", "bold green"))
    if live:
        _print_ending(console, summary)


def _print_probe(console: Console, probe: Summary, *, live: bool) -> None:
    name = f"{probe['name']} ({probe['evidence']})"
    if probe["outcome"] == "agree" and probe["gap"] and not live:
        say(console, plain("! now agrees  ", "bold yellow"), f"{name} is listed as a gap: {probe['gap']}")
    elif probe["outcome"] in ("differ", "unsupported"):
        label = plain("- gap  ", "yellow") if probe["gap"] else plain(f"✗ {probe['outcome']}  ", "bold red")
        say(console, label, name)
        for line in [probe["gap"]] if probe["gap"] and not live else probe["problems"]:
            say(console, line, indent=4)


def _print_ending(console: Console, summary: Summary) -> None:
    if summary["stopped"]:
        say(console, plain("? The run did not finish: ", "bold yellow"), summary["stopped"])
    say(console, f"The clean-up removed {count(summary['removed'], 'object')}.")
    for problem in summary["left_behind"]:
        say(console, plain("Left in the account: ", "bold yellow"), clip(problem, 500))
    say(console, f"Record: {summary['record']}")


def print_replay(console: Console, summary: Summary) -> None:
    _print_unlisted(console, summary)
    if gaps := [gap for gap in summary["gaps"] if gap["calls"]]:
        say(console, plain("Listed gaps", "bold"))
        for gap in gaps:
            say(console, f"{gap['calls']:>4}  {gap['name']}: {gap['why']}", indent=2)
    if summary["not_judged"]:
        say(console, plain("Not judged", "bold"))
        for group in summary["not_judged"]:
            say(console, f"{group['calls']:>4}  {group['outcome']}: {group['reason']}", indent=2)
    calls = count(len(summary["calls"]), "call")
    say(console, plain(summary["service"], "bold"), f": {calls}: {_tally(summary)}.")
    if summary["share"] is None:
        say(console, plain("? No call could be judged.", "bold yellow"))
        return
    judged = summary["agree"] + summary["differ"]
    # Rounded down, so that a share just under a threshold never reads as meeting it.
    share = f"{1000 * summary['agree'] // judged / 10}% of the {count(judged, 'judged call')} agree."
    if summary["unlisted"]:
        say(console, plain(f"✗ {share} Calls with an unlisted difference: {summary['unlisted']:,}.", "bold red"))
    else:
        say(console, plain(f"✓ {share} No difference is unlisted.", "bold green"))


def _print_unlisted(console: Console, summary: Summary) -> None:
    groups: dict[tuple[str, str], dict[int, tuple[Summary, Summary]]] = {}
    for call in summary["calls"]:
        for each in call["differences"]:
            if each["gap"] is None:
                subject = f"{each['field']} of {call['route']}" if each["field"].startswith("(") else each["field"]
                groups.setdefault((subject, each["kind"]), {}).setdefault(call["line"], (call, each))
    if groups:
        say(console, plain("Unlisted differences, by the number of calls", "bold"))
    for (subject, kind), calls in sorted(groups.items(), key=lambda group: -len(group[1]))[:_MAX_SHOWN]:
        call, first = next(iter(calls.values()))
        say(console, f"{len(calls):>4}  {subject} ({kind})", indent=2)
        values = f"recorded {clip(first['recorded'], 120)}, twin {clip(first['twin'], 200)}"
        say(console, plain(f"line {call['line']}, {call['route']}: {values}", "dim"), indent=8)
    if len(groups) > _MAX_SHOWN:
        say(console, f"And {len(groups) - _MAX_SHOWN} more, which --json lists.", indent=2)


def _tally(counts: Summary) -> str:
    return ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in OUTCOMES)
