"""Runs each installed twin's probes, and writes the summary that receipts quote. Run it after changing a probe."""

import asyncio
import json

from greenroom.fidelity.gaps import load_gaps
from greenroom.fidelity.probes import load_probes
from greenroom.fidelity.probing import probe_twin
from greenroom.fidelity.subject import subjects
from greenroom.fidelity.summaries import for_receipts
from greenroom.receipts.provenance import SUMMARY

for subject in subjects().values():
    results = asyncio.run(probe_twin(subject, load_probes(subject.vendor)))
    summary = for_receipts(results, load_gaps(subject.vendor))
    (subject.vendor.folder / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n")
