"""Run by another Python: prove a module's checks there, and record what its solutions give for our inputs."""

import json
import sys
from pathlib import Path

import matplotlib

from bdlearn.checking.catalogue import built_in_sheets, built_in_steps
from bdlearn.checking.observing import observe
from bdlearn.checking.sheets.proving import prove

if __name__ == "__main__":
    matplotlib.use("agg")
    module, probes, report = sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes()), Path(sys.argv[3])
    sheets = [sheet for sheet in built_in_sheets() + built_in_steps() if sheet.id == module]
    observed = {
        name: observe(probes[name], sheet.load(name).solution)
        for sheet in sheets
        for name in sheet.cards
        if name in probes
    }
    problems = [problem for sheet in sheets for problem in prove(sheet)]
    report.write_text(json.dumps({"problems": problems, "observed": observed}))
