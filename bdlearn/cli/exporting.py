"""`bdlearn export`: one subcommand for each format."""

import argparse
from pathlib import Path

from bdlearn.cli import gradescope
from bdlearn.cli.commands import Commands
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole

MOST_DRAWS = 100


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("export", help="write questions, slides or a grader for another platform")
    formats = parser.add_subparsers(title="formats", metavar="FORMAT", required=True)
    _add_formats(formats)
    gradescope.add_format(formats)


def _add_formats(formats: Commands) -> None:
    for name, suffix, about in (("moodle", "XML", "Moodle XML"), ("qti", "ZIP", "a QTI package for Canvas")):
        parser = formats.add_parser(name, help=f"a module's questions as {about}")
        parser.add_argument("module", help="such as 07; with --course, a file in its questions/")
        parser.add_argument("--out", type=Path, required=True, metavar=suffix)
        parser.add_argument("--course", type=Path, metavar="DIR", help="a course of your own")
        parser.add_argument("--draws", type=int, default=5, help="of each generated question; default: 5")
        parser.add_argument("--seed", default="0", help="another seed draws other numbers")
        parser.set_defaults(run=export_questions, platform=name)

    parser = formats.add_parser("slides", help="a lesson as one HTML file of slides")
    parser.add_argument("module", help="such as 07, or the path of any notebook")
    parser.add_argument("--out", type=Path, required=True, metavar="HTML")
    parser.set_defaults(run=export_slides)


def export_questions(options: argparse.Namespace) -> None:
    from bdlearn.teaching.exports import quizzes

    if not 1 <= options.draws <= MOST_DRAWS:
        raise BdlearnError(f"--draws must be from 1 to {MOST_DRAWS}.")
    title, questions = quizzes.find_questions(options.module, options.course)
    groups = [quizzes.versions(question, options.draws, options.seed) for question in questions]
    write = quizzes.moodle if options.platform == "moodle" else quizzes.qti
    _save(options.out, write(title, groups))
    print(f"Wrote {len(groups)} questions, in {sum(map(len, groups))} versions, to {options.out}.")
    for question, group in zip(questions, groups, strict=True):
        if question.generated and len(group) < options.draws:
            print(f"{question.id}: found only {len(group)} of {options.draws} different versions.")


def export_slides(options: argparse.Namespace) -> None:
    from bdlearn.teaching.exports.slides import deck

    path = Path(options.module)
    if not path.is_file() and not path.suffix and path.name == options.module:
        path = course.ROOT / "notebooks" / f"{course.find_module(options.module).id}.ipynb"
    page, count = deck(path)
    _save(options.out, page)
    print(f"Wrote {count} slides to {options.out}.")


def _save(out: Path, content: bytes) -> None:
    if out.is_dir() or out.suffix.lower() in (".ipynb", ".toml"):
        raise BdlearnError(f"--out {out} names a folder, a notebook or a question file. Give a new name.")
    if not out.parent.is_dir():
        raise BdlearnError(f"--out {out}: there is no folder {out.parent}.")
    write_whole(out, content)
