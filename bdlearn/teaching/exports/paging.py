"""Cut a lesson into slides where a cut does least harm, as a typesetter cuts a paragraph into lines."""

import math
import re
from dataclasses import dataclass, replace
from itertools import zip_longest

from bs4 import Tag

ROOM = (
    570  # pixels under a slide's title. Heights here are estimates; the page shrinks what still spills over.
)
LINE, CODE_LINE, ROW, FIGURE, GAP = 38, 24, 36, 340, 16
LETTERS_A_LINE = 90
MOST_BLOCKS = 14
NEVER = 1000.0


@dataclass
class Block:
    kind: str  # heading, text, item, rows, code, output, figure, cue, or riddle (code without its output)
    element: Tag
    step: str = ""  # the tag of the "Your turn" step that it belongs to
    opens_cell: bool = False

    @property
    def asks(self) -> bool:
        return self.kind == "text" and bool(re.search(r"(?i)\bpredict\s+first\b", self.element.text))

    @property
    def height(self) -> float:
        if self.kind == "figure":
            return FIGURE
        if rows := self.element.select("tr"):
            return GAP + ROW * sum(1 + len(row.text) // LETTERS_A_LINE for row in rows)
        if self.element.name == "pre" or self.element.pre:
            return 2 * GAP + CODE_LINE * len(self.element.text.strip().splitlines())
        formulas = self.element.select("math[display=block]")
        return GAP + LINE * (math.ceil(len(self.element.text) / LETTERS_A_LINE) + len(formulas))


@dataclass
class Slide:
    title: Tag | None
    blocks: list[Block]


def paginate(blocks: list[Block]) -> list[Slide]:
    """Headings, steps and questions end a slide whatever room is left. Between them, `_cut` chooses."""
    runs, title, asked = [Slide(None, [])], None, False
    for block, following in zip_longest(blocks, blocks[1:]):
        run = runs[-1].blocks
        if block.kind == "heading":
            title = block.element
            runs.append(Slide(title, []))
        elif run and (block.step != run[-1].step or run[-1].kind == "cue" or asked and block.kind != "item"):
            prints = block.kind == "code" and following and following.kind == "output"
            if asked and prints and block.height < ROOM / 2:
                run.append(replace(block, kind="riddle"))  # the question may be what this code prints
            runs.append(Slide(title, [block]))
        else:
            run.append(block)
        asked = block.asks or asked and block.kind == "item"  # a list holds the question's choices
    slides: list[Slide] = []
    for each in runs:
        if each.title and each.title.name == "h1" and not any(slide.title is each.title for slide in slides):
            slides.append(Slide(each.title, []))
        slides += [Slide(each.title, part) for part in _cut(each.blocks)]
    return slides


def _cut(blocks: list[Block]) -> list[list[Block]]:
    heights = [block.height for block in blocks]
    best = [(0.0, 0)]  # for each place: the least cost of the slides before it, and where the last one starts
    for end in range(1, len(blocks) + 1):
        tie = _tie(blocks[end - 1], blocks[end]) if end < len(blocks) else 0
        starts = range(max(0, end - MOST_BLOCKS), end)
        best.append(min((best[s][0] + tie + _cost(blocks[s:end], sum(heights[s:end])), s) for s in starts))
    parts, end = [], len(blocks)
    while end:
        parts.append(blocks[best[end][1] : end])
        end = best[end][1]
    return parts[::-1]


def _cost(blocks: list[Block], height: float) -> float:
    kinds = " ".join(block.kind for block in blocks)
    results = len(re.findall(r"(?:output ?|figure ?)+", kinds))
    fill = height / ROOM
    misfit = (1 - fill) ** 2 if fill < 1 else 8 * (fill - 1) + 30 * (fill - 1) ** 2
    if "figure" in kinds and not re.search("text|item", kinds):
        misfit += 10
    return misfit + 2 * max(results - 1, 0) + 20 * max(kinds.count("figure") - 1, 0)


def _tie(before: Block, after: Block) -> float:
    """What it costs to part two neighbours."""
    match before.kind, after.kind:
        case ("figure", "text" | "item") | (_, "riddle" | "cue"):
            return NEVER
        case "code" | "output", "output" | "figure" if not after.opens_cell:
            return NEVER
        case _ if before.step or before.kind == "text" and before.element.text.rstrip().endswith(":"):
            return 5
        case "item", "item":
            return 4
        case ("text", "figure" | "item") | ("output", "text" | "output" | "figure"):
            return 2
        case "text" | "item" | "code", "code" | "output" | "figure":
            return 1
    if after.kind == "text" and after.element.select("tr, math[display=block]"):
        return 3
    return 2 if before.element.select("math[display=block]") else 0
