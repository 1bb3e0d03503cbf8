"""`bdlearn check`."""

import argparse
import glob
from pathlib import Path
from textwrap import indent

from bdlearn.cli.commands import Commands
from bdlearn.support.errors import BdlearnError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("check", help="run a saved notebook afresh and score it as the grader would")
    parser.add_argument("notebook", type=Path)
    parser.set_defaults(run=check)


def check(options: argparse.Namespace) -> None:
    from bdlearn.checking.verdict import HEADINGS
    from bdlearn.grading.preview import preview

    if not options.notebook.is_file():
        near = sorted(options.notebook.parent.glob(f"{glob.escape(options.notebook.stem)}*.ipynb"))
        advice = f"Did you mean {near[0]}?" if near else "Give the path of one .ipynb file."
        raise BdlearnError(f"There is no notebook at {options.notebook.absolute()}. {advice}")
    seen = preview(options.notebook)
    result, worth = seen.result, seen.worth
    width = max(map(len, worth), default=0)
    for answer in result.answers:
        verdict = answer.verdict
        points = "?" if verdict.status == "recorded" else f"{answer.points:g}"
        print(
            f"{HEADINGS[verdict.status][0]:17}{answer.exercise_id:{width}}  {points}/{worth[answer.exercise_id]:g}"
        )
        for remark in [verdict.message, *answer.notes] if verdict.status == "failed" else answer.notes:
            print(indent(remark, "    "))
    if result.notes:
        print("", *result.notes, sep="\n")
    for warning in seen.warnings:
        print(f"\nWarning: {warning}")
    undecided = sum(
        worth[answer.exercise_id] for answer in result.answers if answer.verdict.status == "recorded"
    )
    later = f", with {undecided:g} more to be decided when it is marked" if undecided else ""
    print(f"\nScore: {sum(answer.points for answer in result.answers):g} of {sum(worth.values()):g}{later}.")
