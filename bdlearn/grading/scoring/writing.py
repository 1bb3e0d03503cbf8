"""Gather whatever a student wrote under a written question, in whichever kind of cell."""

import ast
import base64
import mimetypes
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from bdlearn.grading.intake.submitted import CHECK_CALL, squeezed
from bdlearn.grading.running.layout import Slot
from bdlearn.grading.running.names import tree_of
from bdlearn.grading.running.planning import Plan, PlannedCell
from bdlearn.support.notebooks import joined

PICTURE = re.compile(r"!\[([^\]\n]*)\]\(<?([^)\n>]+)>?\)|<img\b[^>]*?src=[\"']([^\"']+)[\"'][^>]*>")
FINDING = re.compile(r"^[✓✗○?] [\w ]+ \([\w.]+\)\..*", re.MULTILINE)  # a verdict that stands beside an answer
STUDY_CALL = re.compile(r"\s*(hint|solution|quiz|review|progress|exam)\(")
ELSEWHERE = "*Nothing is written under this question. This stands elsewhere in the notebook:*"
STRAY_WORDS = 8  # fewer are a heading or a name


@dataclass(frozen=True)
class Writing:
    plain: str  # from code cells
    markdown: str  # from text cells, with their pictures written in

    def __bool__(self) -> bool:
        return bool(self.plain or self.markdown)


class Gatherer:
    def __init__(self, plan: Plan, written: list[Slot], files: Mapping[str, bytes]) -> None:
        self.plan, self.written, self.files = plan, written, files

    def gather(self, slot: Slot, value: str) -> Writing:
        """`value` is the text that the exercise's variable held, if it held any."""
        cells = self._cells_under(slot)
        plain = [value, *(self._beside_the_value(cell, slot, value) for cell in cells if cell.runs)]
        markdown = [self._prose(cell) for cell in cells if not cell.runs]
        if not any(plain) and not any(markdown) and (strays := self._strays()):
            markdown = [ELSEWHERE, *strays]
        return Writing("\n\n".join(filter(None, plain)), "\n\n".join(filter(None, markdown)))

    def _cells_under(self, slot: Slot) -> list[PlannedCell]:
        """From its prompt to the next prompt, and its answer cells wherever they lie."""
        answers = self.plan.answers[slot.id]
        others = [cell for cells in self.plan.answers.values() for cell in cells if cell not in answers]
        return [
            cell
            for cell in self.plan.cells
            if cell in answers or (slot.previous_check < cell.place <= slot.check and cell not in others)
        ]

    def _own_lines(self, cell: PlannedCell) -> str:
        source = cell.cell.source
        if not cell.number or squeezed(source) in self.plan.handout.texts:
            return ""
        if self.plan.notebook.is_as_handed_out(cell.number):
            return ""
        lines = [line for line in source.split("\n") if self._is_own(line, cell.cell.type)]
        return "\n".join(lines).strip()

    def _is_own(self, line: str, cell_type: str) -> bool:
        is_a_call = bool(CHECK_CALL.search(line) or STUDY_CALL.match(line))
        if cell_type == "code" and is_a_call and not re.search(r"\)\s*#", line):
            return False
        return not re.search(r"\w", line) or squeezed(line) not in self.plan.handout.lines

    def _beside_the_value(self, cell: PlannedCell, slot: Slot, value: str) -> str:
        """Comments, prose that is not Python, and anything else but the assignment that gave the value."""
        own = self._own_lines(cell)
        tree = tree_of(own) if value else None
        for node in tree.body if tree else ():
            match node:
                case ast.Assign([ast.Name(name)]) if name == slot.variable and cell is self._last_answer(
                    slot
                ):
                    own = own.replace(ast.get_source_segment(own, node) or "", "")
                    break
        has_words = re.search(r"[^\W_]", own.replace(slot.variable, ""))
        return own.strip() if has_words else ""

    def _last_answer(self, slot: Slot) -> PlannedCell | None:
        return next(reversed(self.plan.answers[slot.id]), None)

    def _prose(self, cell: PlannedCell) -> str:
        own = self._own_lines(cell)
        return PICTURE.sub(lambda found: self._picture(found, cell), own) if re.search(r"\w", own) else ""

    def _picture(self, found: re.Match[str], cell: PlannedCell) -> str:
        target = found[2] or found[3]
        name = unquote(target).removeprefix("attachment:").removeprefix("./")
        if isinstance(pasted := cell.cell.attachments.get(name), dict) and pasted:
            media_type, content = next(iter(pasted.items()))
            target = f"data:{media_type};base64,{squeezed(joined(content))}"
        elif name in self.files:
            target = (
                f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(self.files[name]).decode()}"
            )
        if not re.match("data:image/(png|jpeg|gif|webp);", target):
            return f"(A picture that cannot be shown here: {name[:100]})"
        return f"![{found[1] or 'A picture'}]({target})"

    def _strays(self) -> list[str]:
        claimed = [cell for slot in self.written for cell in self._cells_under(slot)]
        prose = [self._prose(cell) for cell in self.plan.cells if not cell.runs and cell not in claimed]
        return [text for text in prose if len(text.split()) >= STRAY_WORDS or "](data:" in text]
