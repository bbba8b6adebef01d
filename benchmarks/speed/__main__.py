"""python -m benchmarks.speed [MEASURE ...] [--rounds N]. Exits with 1 if a target is missed."""

import argparse
import sys

from benchmarks.speed.judging import judging
from benchmarks.speed.scenario import scenario
from benchmarks.speed.service import memory, opening, start
from benchmarks.speed.throughput import throughput

MEASURES = {measure.__name__: measure for measure in (throughput, opening, start, scenario, memory, judging)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
parser.add_argument("--rounds", type=int, default=3)
arguments = parser.parse_args()
if unknown := set(arguments.measures) - set(MEASURES):
    parser.error(f"{min(unknown)!r} is none of {', '.join(MEASURES)}")
met = [met for name in arguments.measures or MEASURES for met in MEASURES[name](arguments.rounds)]
sys.exit(0 if all(met) else 1)
