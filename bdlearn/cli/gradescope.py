"""`bdlearn export gradescope`."""

import argparse
from pathlib import Path

from bdlearn.cli.commands import Commands
from bdlearn.cli.grading import course_sheets, named_assignment
from bdlearn.support.errors import BdlearnError


def add_format(formats: Commands) -> None:
    parser = formats.add_parser("gradescope", help="an autograder for one assignment")
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="ZIP", help="the file to write")
    add("--course", type=Path, help="your own course's folder (default: the built-in course)")
    add("--assignment", default="", metavar="NAME", help="which one; the start of its name is enough")
    when = ["after_published", "after_due_date", "visible"]
    add("--show", choices=when, default=when[0], help=f"when students see marks (default: {when[0]})")
    add("--memory-mb", type=int, default=768, metavar="N", help="as set on Gradescope (default: 768)")
    add("--minutes", type=int, default=10, metavar="N", help="the timeout set on Gradescope (default: 10)")
    parser.set_defaults(run=export)


def export(options: argparse.Namespace) -> None:
    from bdlearn.grading.gradescope.packing import write_autograder

    sheets = course_sheets(options.course)
    if len(sheets) > 1 and not options.assignment:
        raise BdlearnError(f"Choose one with --assignment: {', '.join(sheet.id for sheet in sheets)}.")
    if options.memory_mb < 768 or options.minutes < 1:
        raise BdlearnError("The autograder needs at least 768 MB and one minute.")
    sheet = named_assignment(sheets, options.assignment)
    write_autograder(sheet, options.out, options.show, options.memory_mb, options.minutes)
    cards = sheet.cards.values()
    print(f"Wrote {options.out}. It holds the solutions to {sheet.id}, so keep it from students.")
    print(f"On Gradescope, set the autograder's points to {sum(c.points for c in cards if not c.written):g}.")
    if any("load_news(" in cell.python for cell in sheet.cells if cell.type == "code"):
        print(
            "The zip does not hold the Reuters corpus, which is for research purposes only. Gradescope's build "
            "downloads it with NLTK, and fails if it cannot. In that case, use `bdlearn grade`."
        )
    if written := [f"{card.id} ({card.points:g})" for card in cards if card.written]:
        print(f"Enable manual grading, and add a question with its points for each of: {', '.join(written)}.")
