"""python -m tests.fuzz SECONDS [TARGET ...]: fuzzes each parser with atheris, and keeps a failing input in found/."""

import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

OURS = ("greenroom", "greenroom_core", "greenroom_relay", "greenroom_stripe", "greenroom_slack", "greenroom_zendesk")
FOUND = Path(__file__).with_name("found")

with atheris.instrument_imports(include=OURS):
    from greenroom.twins import installed_twins
    from tests.fuzz.targets import TARGETS

    installed_twins()
    seconds, *names = sys.argv[1:]
    if len(names) == 1:
        function, samples = TARGETS[names[0]]
        for sample in samples:  # the twins import their routes at the first call
            function(sample)

if len(names) != 1:
    failed = [name for name in names or TARGETS if subprocess.call([sys.executable, "-m", "tests.fuzz", seconds, name])]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)

FOUND.mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as corpus:
    for number, sample in enumerate(samples):
        Path(corpus, str(number)).write_bytes(sample)
    atheris.enabled_hooks.add("RegEx")
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=2048", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *limits, f"-artifact_prefix={FOUND}/{names[0]}-", corpus], function)
    atheris.Fuzz()
