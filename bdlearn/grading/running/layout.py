"""Where things stand in a handout, so that a student's cells can be placed against it."""

import ast
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.files import module_names
from bdlearn.checking.sheets.handout import files_stamp, handout_cells, handout_files
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.submitted import CHECK_CALL, squeezed
from bdlearn.grading.running.names import tree_of
from bdlearn.grading.running.protocol import Warmth

TOP = -1  # the place above the handout's first cell
TELLING = 15  # characters that make a line of prose unlikely to be typed again by chance
DATA_CALL = re.compile(r"(((?:load|simulate)_\w+)\(((\w+=)?([\d.]+|True|False)(, )?)*+\))")
# A library, the signs in a handout that answers will use it, and the parts of it to import.
LIKELY = {
    "matplotlib.pyplot": (r"<Plot>|\.plot\b|\.hist\(|plotnine", ""),
    "sklearn": (
        "<Model>|<Challenge>|sklearn|scikit-learn",
        ".compose .ensemble .feature_extraction.text .impute .linear_model .pipeline .svm",
    ),
    "openpyxl": (r"ExcelWriter|_excel\(", ""),
    "seaborn": ("seaborn", ""),
}


@dataclass(frozen=True)
class Slot:
    """An exercise's places in the handout. Its part runs from below the check before it to its own check."""

    id: str
    variable: str
    answer: int
    check: int
    previous_check: int


@dataclass(frozen=True)
class Handout:
    cells: Sequence[Cell]
    slots: Sequence[Slot]
    files: Mapping[str, bytes] = field(default_factory=dict)
    kinds: Sequence[str] = ()  # of its exercises, where that tells which libraries they need

    @classmethod
    def of(cls, sheet: Sheet) -> "Handout":
        kept = [position for position, cell in enumerate(sheet.cells) if not cell.is_checker]
        checks = [kept.index(card.check_cell) for card in sheet.cards.values()]
        slots = []
        for card, check in zip(sheet.cards.values(), checks, strict=True):
            answer = kept.index(card.answer_cell)
            previous_check = max((other for other in checks if other < answer), default=TOP)
            slots.append(Slot(card.id, card.variable, answer, check, previous_check))
        checkers = [cell for cell in sheet.cells if cell.is_checker]
        kinds = [
            kind for kind in ("Plot", "Model", "Challenge") if any(cell.calls(kind) for cell in checkers)
        ]
        return cls(handout_cells(sheet), slots, handout_files(sheet), kinds)

    @cached_property
    def opening(self) -> list[str]:
        """The cells of given code above the first answer."""
        first_answer = min((slot.answer for slot in self.slots), default=0)
        return [source for place, source in self.given.items() if place < first_answer and source.strip()]

    @cached_property
    def stamp(self) -> str:
        return files_stamp(self.files)

    @classmethod
    def bare(cls, variables: dict[str, str]) -> "Handout":
        """For when only the exercises are known: a blank and a check for each."""
        cells: list[Cell] = []
        slots = []
        for name, variable in variables.items():
            answer = len(cells)
            slots.append(Slot(name, variable, answer, check=answer + 1, previous_check=answer - 1))
            cells += [Cell("code", f"{variable} = ..."), Cell("code", f'check("{name}", {variable})')]
        return cls(cells, slots)

    @cached_property
    def texts(self) -> Counter[str]:
        return Counter(squeezed(cell.source) for cell in self.cells)

    @cached_property
    def lines(self) -> Counter[str]:
        return Counter(squeezed(line) for cell in self.cells for line in cell.source.split("\n"))

    @cached_property
    def given(self) -> dict[int, str]:
        """The code that the student need not touch, by its place."""
        answers = {slot.answer for slot in self.slots}
        code = {place: cell.source for place, cell in enumerate(self.cells) if cell.type == "code"}
        return {place: source for place, source in code.items() if place not in answers}

    def sharing_a_variable(self, slot: Slot) -> list[Slot]:
        return [other for other in self.slots if other.variable == slot.variable]

    def place_of(self, cell: Cell) -> int | None:
        """Which of the handout's cells this is: by its whole text, by its check, or by a line of its prose."""
        if (place := self._landmarks.get(squeezed(cell.source))) is not None:
            return place
        if cell.type == "code":
            checked = CHECK_CALL.findall(cell.source)
            return max((slot.check for slot in self.slots if slot.id in checked), default=None)
        lines = [squeezed(line) for line in cell.source.split("\n")]
        return max((self._landmarks[line] for line in lines if line in self._landmarks), default=None)

    @cached_property
    def _landmarks(self) -> dict[str, int]:
        """The cells, and the lines of prose, that stand only once in the handout."""
        found = {}
        for place, cell in enumerate(self.cells):
            if cell.source.strip() and self.texts[squeezed(cell.source)] == 1:
                found[squeezed(cell.source)] = place
            if cell.type == "markdown":
                lines = map(squeezed, cell.source.split("\n"))
                found |= {line: place for line in lines if len(line) >= TELLING and self.lines[line] == 1}
        return found

    @cached_property
    def warmth(self) -> Warmth:
        code = [cell for cell in self.cells if cell.type == "code"]
        nodes = [node for cell in code if "import" in cell.source for node in ast.walk(cell.tree)]
        imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        imports += self._likely_imports("\n".join(imports))
        needs = [call for cell in code for call in re.findall(r'^needs\("\w+"\)', cell.source, re.MULTILINE)]
        imports += [f"import bdlearn; bdlearn.{call}" for call in needs]
        own = module_names(self.files)  # not there until a run starts
        imports = [line for line in imports if own.isdisjoint(re.findall(r"\w+", line))]
        loaders = [name for cell in code for name in re.findall(r"\b(load_\w+)\(\)", cell.source)]
        if "load_news" in loaders:  # the warm process cannot download, and does not see NLTK_DATA
            from bdlearn.data.news import corpus_folder

            imports.append(f"import nltk; nltk.data.path.insert(0, {str(corpus_folder())!r})")
        imported = re.findall(
            r"\w+", " ".join(line for line in imports if "from bdlearn.data import" in line)
        )
        # Only where the cell is sure to make the call: one under an `if` may be far too large.
        lines = [ast.unparse(node) for cell in code for node in _assignments(cell)]
        calls = [found[1] for line in lines if (found := DATA_CALL.match(line)) and found[2] in imported]
        return Warmth(imports=_once(imports), loaders=_once(loaders), calls=_once(calls))

    def _likely_imports(self, imports: str) -> list[str]:
        """Libraries that the handout leaves to the student to import."""
        text = "\n".join([*(cell.source for cell in self.cells), *(f"<{kind}>" for kind in self.kinds)])
        return [
            f"import {library}{part}"
            for library, (sign, parts) in LIKELY.items()
            if library not in imports and re.search(sign, text)
            for part in parts.split() or [""]
        ]


def _assignments(cell: Cell) -> list[ast.expr]:
    tree = tree_of(cell.source)
    values = [node.value for node in tree.body if isinstance(node, ast.Assign)] if tree else []
    return [value for value in values if not isinstance(value, ast.IfExp)]


def _once(items: list[str]) -> list[str]:
    return list(dict.fromkeys(items))
