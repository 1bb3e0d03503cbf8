"""Read a private course's assignments, with each `# INCLUDE` cell replaced by what it names."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from bdlearn.checking.catalogue import built_in_sheet, read_sheets
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text, worked
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.study.bank import all_questions, read_questions
from bdlearn.study.questions import Question
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole
from bdlearn.teaching.editions import earlier_given

INCLUDE = re.compile(r"^ *#+ *INCLUDE +(.+)$", re.MULTILINE)


def load_assignments(root: Path) -> list[Sheet]:
    sheets = read_sheets(root)
    if not sheets:
        above = [folder for folder in root.absolute().parents[:2] if any(folder.glob("solutions/*.ipynb"))]
        advice = f"Did you mean {above[0]}?" if above else "`bdlearn new DIR` starts one."
        raise BdlearnError(f"{root} is not a course: it has no solutions/*.ipynb. {advice}")
    earlier = earlier_given(root)
    return [
        replace(
            sheet,
            cells=tuple(part for cell in sheet.cells for part in _borrowed(cell, sheet.id, root) or [cell]),
            earlier_given=tuple(map(tuple, earlier.get(sheet.id, []))),
        )
        for sheet in sheets
    ]


def write_in_borrowed(root: Path) -> Iterator[Path]:
    """Put what was borrowed into the notebooks themselves, so that no upgrade can change a set assignment."""
    for path in sorted(root.glob("solutions/*.ipynb")):
        borrowed = [_borrowed(cell, path.stem, root) for cell in Sheet.read(path).cells]
        if any(borrowed):
            notebook = json.loads(path.read_bytes())
            notebook["cells"] = [
                stored
                for original, cells in zip(notebook["cells"], borrowed, strict=True)
                for stored in (json.loads(notebook_text(cells))["cells"] if cells else [original])
            ]
            for number, stored in enumerate(notebook["cells"]):
                stored["id"] = f"cell-{number}"  # two borrowings may have come with the same ids
            write_whole(path, json.dumps(notebook | {"nbformat_minor": 5}, indent=1).encode())
            yield path


def _borrowed(cell: Cell, assignment: str, root: Path) -> list[Cell]:
    ids = " ".join(INCLUDE.findall(cell.source)).replace(",", " ").split() if cell.type == "code" else []
    if not ids:
        return []
    if cell.tree.body:
        raise BdlearnError(f"{assignment}: `# INCLUDE {ids[0]}` needs a cell with no other code in it.")
    own = [question for path in sorted(root.glob("questions/*.toml")) for question in read_questions(path)]
    questions = all_questions() | {question.id: question for question in own}
    cells: list[Cell] = []
    for source, group in groupby(ids, key=lambda name: None if name in questions else built_in_sheet(name)):
        if source:
            cells += _exercise_cells(source, list(group))
        else:
            cells += _question_cells([questions[name] for name in group], seed=assignment)
    return cells


def _exercise_cells(sheet: Sheet, ids: list[str]) -> Iterator[Cell]:
    """The exercises, the story that each belongs to, and the code that they need, in their original order."""
    cards = [sheet.cards[name] for name in ids]
    own = {index for card in cards for index in (card.answer_cell, card.check_cell, card.checker_cell)}
    others = {index for card in sheet.cards.values() for index in (card.answer_cell, card.check_cell)} - own
    imports = next(index for index, cell in enumerate(sheet.cells) if cell.type == "code")
    needed = {imports, *own, *(index for name in ids for index in sheet.cells_needed(name))}

    pieces = list(_pieces(sheet))
    wanted = {place for index, _, place in pieces if index in {card.answer_cell for card in cards}}
    wanted |= {(section, 0) for section, _ in wanted if section}
    shown = {i for i, cell, place in pieces if place in wanted and not cell.is_checker and i not in others}
    needed |= set(sheet.cells_behind(shown | needed))
    for index, cell, place in pieces:
        if cell.type == "markdown":
            if place in wanted:
                yield Cell("markdown", re.sub(r"^### \d+\. ", "### ", cell.source))
        elif index in own:
            yield cell
        elif index in needed:
            yield _helpers_only(cell) if cell.is_checker else Cell("code", worked(cell.source))


def _pieces(sheet: Sheet) -> Iterator[tuple[int, Cell, tuple[int, int]]]:
    """Each cell, with Markdown cut at its headings, and the `##` section and `###` task that it is in."""
    section = task = 0
    for index, cell in enumerate(sheet.cells):
        if cell.type != "markdown":
            yield index, cell, (section, task)
            continue
        for text in filter(str.strip, re.split(r"^(?=###? )", cell.source, flags=re.MULTILINE)):
            if text.startswith("## "):
                section, task = section + 1, 0
            elif text.startswith("### "):
                task += 1
            yield index, Cell("markdown", text.strip()), (section, task)


def _helpers_only(cell: Cell) -> Cell:
    """A checker cell without its exercise, for the sake of the helpers that it also defines."""
    kept = [part for part in map(ast.unparse, cell.tree.body) if not re.search(r"\bexercise\b *[.=]", part)]
    return Cell("code", "\n".join(["# CHECKER", *kept]))


def _question_cells(questions: list[Question], seed: str) -> Iterator[Cell]:
    vignette = ""
    for question in questions:
        # The seed settles where the right option falls, so it draws on text that students never see.
        posed = question.pose(f"{seed} {question.right} {question.wrong}")
        options = dict(zip("ABC", posed.options, strict=True))
        key, variable = "ABC"[posed.key], re.sub(r"\W|^(?=\d)", "_", posed.id)
        passage = "" if posed.vignette == vignette else posed.vignette  # a set's passage is shown once
        vignette = posed.vignette
        listed = "\n".join(f"- **{letter}.** {option.text}" for letter, option in options.items())
        parts = ["### Question", passage, posed.ask, listed, 'Answer with a letter in quotes, such as `"A"`.']
        yield Cell("markdown", "\n\n".join(filter(None, parts)).replace("$", r"\$"))
        yield Cell("code", f'{variable} = "{key}"  # SOLUTION')
        yield Cell("code", f'check("{posed.id}", {variable})')
        checker = [
            "# CHECKER",
            "from bdlearn.authoring import Choice, Exercise",
            f"exercise = Exercise({posed.id!r}, Choice(), topics={posed.topics!r}, explanation={options[key].why!r})",
        ]
        for letter, option in options.items():
            if letter != key:
                checker.append(f"exercise.mistake({option.why!r}, {letter!r})")
        checker.append(f"exercise.also_right({key.lower()!r})")
        yield Cell("code", "\n".join(checker))
