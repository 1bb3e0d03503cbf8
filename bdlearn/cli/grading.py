"""`bdlearn grade`."""

import argparse
import atexit
import gc
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from bdlearn.cli.commands import Commands
from bdlearn.support.course import CAPSTONE, ROOT
from bdlearn.support.errors import BdlearnError

if TYPE_CHECKING:
    from bdlearn.checking.sheets.sheet import Sheet
    from bdlearn.grading.batch import Summary

LIMITS = {
    "cell_seconds": "the time that one cell may take",
    "total_seconds": "the time that one notebook may take",
    "memory_mb": "the memory that one notebook may take",
}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("grade", help="grade a class: gradebook, feedback and report")
    add = parser.add_argument
    add(
        "submissions",
        nargs="+",
        type=Path,
        metavar="SUBMISSIONS",
        help="notebooks, folders or a platform's zips",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="where to write; use the same one to regrade")
    add("--course", type=Path, help="your own course's folder (default: the built-in course)")
    add("--roster", type=Path, metavar="CSV", help="a class list or the platform's export, as text or .xlsx")
    add("--column", metavar="TITLE", help="the column of that gradebook to fill")
    add("--assignment", metavar="NAME", help="grade this one alone; the start of its name is enough")
    for name, meaning in LIMITS.items():
        add(f"--{name.replace('_', '-')}", type=_positive, metavar="N", help=meaning)
    add(
        "--workers", type=_positive, metavar="N", help="notebooks to run at once (default: one for each core)"
    )
    add("--unconfined", action="store_true", help="let student code read, change and send whatever you can")
    parser.set_defaults(run=grade)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def grade(options: argparse.Namespace) -> None:
    # Python would search the libraries for garbage again and again as they are imported, and once more as it exits.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from bdlearn.checking.sheets.sheet import Sheet
    from bdlearn.grading.batch import Batch, grade_class
    from bdlearn.grading.running.limits import Limits

    sheets = course_sheets(options.course)
    if all(sheet.id != CAPSTONE for sheet in sheets):  # any course may end in a project
        sheets = [*sheets, Sheet.read(ROOT / "solutions" / f"{CAPSTONE}.ipynb")]
    batch = Batch(
        options.submissions,
        options.out,
        sheets,
        roster=options.roster,
        assignment=None if options.assignment is None else named_assignment(sheets, options.assignment),
        column=options.column,
        confined=not options.unconfined,
        limits=Limits(**{name: getattr(options, name) for name in LIMITS if getattr(options, name)}),
        workers=options.workers,
        private=[options.course] if options.course else [],
    )
    try:
        _print(grade_class(batch), options.out)
    except KeyboardInterrupt:
        print("\nStopped. What was graded is kept: run the same command to go on.", file=sys.stderr)
        raise


def course_sheets(course: Path | None) -> list["Sheet"]:
    if course:
        from bdlearn.teaching.assignments import load_assignments

        return load_assignments(course)
    from bdlearn.checking.catalogue import built_in_sheets

    return built_in_sheets()


def named_assignment(sheets: list["Sheet"], name: str) -> "Sheet":
    wanted = name.casefold().removesuffix(".ipynb")
    start = wanted.zfill(2) if wanted.isdecimal() else wanted
    found = [s for s in sheets if s.id.casefold() == wanted] or [
        s for s in sheets if s.id.casefold().startswith(start)
    ]
    if len(found) != 1:
        raise BdlearnError(
            f"{name!r} does not pick out one assignment of: {', '.join(s.id for s in sheets)}."
        )
    return found[0]


def _print(summary: "Summary", out: Path) -> None:
    from bdlearn.grading.reports.wording import counted

    statuses = Counter(row.status for row in summary.rows).most_common()
    print(", ".join(f"{rows:,} {status}" for status, rows in statuses) + ".", end=" ")
    print(f"Ran {counted(summary.notebooks_run, 'new or changed notebook')}.")
    if flagged := sum(bool(row.flags) for row in summary.rows):
        print(f"Take a look at {counted(flagged, 'submission')}: the report says why.")
    for remark in summary.remarks:
        print(
            "".join(c if c.isprintable() else "?" for c in remark)
        )  # a file's name could steer the terminal
    print(f"The report is {out / 'report.html'}, beside gradebook.csv and feedback/.")
