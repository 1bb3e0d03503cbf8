"""`bdlearn list` and `bdlearn build`."""

import argparse
import json
import os
from typing import Any

from bdlearn import course
from bdlearn.commands import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("list", help="list the modules, exercises and questions")
    parser.add_argument("--json", action="store_true", help="everything, for a program to read")
    parser.set_defaults(run=list_course)

    parser = commands.add_parser("build", help="prove every check in solutions/ and write exercises/")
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
    from bdlearn.checking.catalogue import built_in_sheets
    from bdlearn.study.bank import module_questions

    cards = {sheet.id: sheet.cards.values() for sheet in built_in_sheets()}
    return [
        {
            "id": module.id,
            "title": module.title,
            "exercises": [
                {
                    "id": card.id,
                    "points": card.points,
                    "topics": card.topics,
                    "hints": len(card.hints),
                    "mistakes": card.mistakes,
                    "written": card.written,
                }
                for card in cards.get(module.id, [])
            ],
            "questions": [
                {"id": question.id, "topics": question.topics, "generated": question.generated}
                for question in module_questions(module.id)
            ],
        }
        for module in course.modules().values()
    ]


def build(options: argparse.Namespace) -> None:
    os.environ["MPLBACKEND"] = "agg"  # no window for the solutions' figures
    from bdlearn.checking import building, catalogue

    building.build(catalogue.built_in_sheets(), course.ROOT / "exercises", options.only)
