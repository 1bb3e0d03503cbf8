"""`bdlearn list`, `bdlearn new` and `bdlearn build`."""

import argparse
import json
import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from bdlearn.cli.commands import Commands
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

TEMPLATE = Path(__file__).parents[1] / "teaching" / "template"


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("list", help="list the modules, exercises and questions")
    parser.add_argument("--json", action="store_true", help="everything, for a program to read")
    parser.set_defaults(run=list_course)

    parser = commands.add_parser("new", help="start a course of your own, with one example assignment")
    parser.add_argument("dir", type=Path)
    parser.set_defaults(run=new)

    parser = commands.add_parser("build", help="prove every check in solutions/ and write exercises/")
    parser.add_argument("course", nargs="?", type=Path, default=Path(), help="default: the current folder")
    parser.add_argument(
        "--only", nargs="+", default=(), metavar="NAME", help="notebooks whose names start so"
    )
    parser.set_defaults(run=build)


def list_course(options: argparse.Namespace) -> None:
    modules = _inventory()
    if options.json:
        print(json.dumps({"modules": modules}, indent=1))
        return
    print(f"{'module':32}{'exercises':>10}{'questions':>11}  title")
    for module in modules:
        print(
            f"{module['id']:32}{len(module['exercises']):10}{len(module['questions']):11}  {module['title']}"
        )


def _inventory() -> list[dict[str, Any]]:
    from bdlearn.checking.catalogue import built_in_sheets, built_in_steps
    from bdlearn.checking.sheets.sheet import Sheet
    from bdlearn.study.bank import module_questions

    def described(sheets: list[Sheet], module_id: str) -> list[dict[str, Any]]:
        return [
            {
                "id": card.id,
                "points": card.points,
                "topics": card.topics,
                "hints": len(card.hints),
                "mistakes": card.mistakes,
                "written": card.written,
            }
            for sheet in sheets
            if sheet.id == module_id
            for card in sheet.cards.values()
        ]

    return [
        {
            "id": module.id,
            "title": module.title,
            "steps": described(built_in_steps(), module.id),
            "exercises": described(built_in_sheets(), module.id),
            "questions": [
                {"id": question.id, "topics": question.topics, "generated": question.generated}
                for question in module_questions(module.id)
            ],
        }
        for module in course.modules().values()
    ]


def new(options: argparse.Namespace) -> None:
    files = [path.relative_to(TEMPLATE) for path in TEMPLATE.rglob("*") if path.is_file()]
    if taken := [str(name) for name in files if (options.dir / name).exists()]:
        raise BdlearnError(f"{options.dir} already has {' and '.join(taken)}. Choose a new folder.")
    shutil.copytree(TEMPLATE, options.dir, dirs_exist_ok=True, copy_function=shutil.copyfile)
    print(
        f"Your course is in {options.dir}. Edit solutions/homework_1.ipynb, then run: bdlearn build {options.dir}"
    )


def build(options: argparse.Namespace) -> None:
    os.environ["MPLBACKEND"] = "agg"  # no window for the solutions' figures
    from bdlearn.checking import catalogue
    from bdlearn.checking.sheets import building
    from bdlearn.checking.sheets.installing import install_address
    from bdlearn.checking.sheets.lessons import build_lessons
    from bdlearn.data.news import NEWS_MODULE, find_corpus
    from bdlearn.grading.rehearsal import rehearse
    from bdlearn.teaching.assignments import load_assignments, write_in_borrowed
    from bdlearn.teaching.editions import record_handouts
    from bdlearn.teaching.sealing import sealed_handout

    root = options.course.resolve()
    if root == course.ROOT:
        sheets = catalogue.built_in_sheets()
        if not options.only and not find_corpus():
            print(f"{NEWS_MODULE}: skipped, as the Reuters corpus is not here. `--only 20` downloads it.")
            sheets = [sheet for sheet in sheets if sheet.id != NEWS_MODULE]
        building.build(sheets, root / "exercises", options.only)
        build_lessons(root, options.only)
    else:
        for path in write_in_borrowed(root):
            print(f"{path.name}: borrowed exercises written in. Reload it if you have it open.")
        handout = partial(sealed_handout, address=install_address(root))
        sheets = load_assignments(root)
        record_handouts(root)  # before they are replaced
        try:
            building.build(sheets, root / "exercises", options.only, handout, rehearse)
        finally:
            record_handouts(root)
        print(f"Hand out what is in {root / 'exercises'}. Keep solutions/ to yourself.")
