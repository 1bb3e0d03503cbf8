"""What students do to a notebook without changing what it means. Each habit takes cells and returns cells."""

import ast
import re
from dataclasses import replace

from bdlearn.checking.sheets.cells import Cell

FOREIGN_LINES = [
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "from google.colab import userdata",
    'import os\nos.chdir(r"C:\\Users\\sam")',
    "import os; os.chdir('..')",
    "%cd /content/drive/MyDrive/Week 7",
    "import a_library_of_my_own as mine\nmine.set_theme('dark')",
    "import math, a_library_of_my_own, statistics",
    "from a_library_of_my_own import *",
    "!pip install -q yfinance",
    "%pip install seaborn",
    "pip install seaborn",
    "%load_ext nb_black",
    "%matplotlib widget",
    "%config InlineBackend.figure_format = 'retina'",
    "%run ~/setup.py",
    "my_name = input('Your name? ')",
    "print(a_typo)",
    "1 / 0",
    "assert False, 'remember to ask about this'",
    "notes_of_mine = open('/Users/sam/Desktop/notes.txt').read()",
    "print 'checking'",
    "this one took me ages, didn't it",
    "import warnings\nwarnings.filterwarnings('ignore')",
    "#@title My answer",
]
SCRATCH = [
    "dir()",
    "help(len)",
    "len?",
    "%who",
    "%ls",
    "for _try in range(3):\n    print(_try)",
    "def unused(:",
    "exit()",
]


def code(source):
    return Cell("code", source)


def is_check(cell):
    return cell.type == "code" and cell.source.startswith("check(")


def to_some(cells, rng, change, share=0.3):
    return [change(cell) if cell.type == "code" and rng.random() < share else cell for cell in cells]


def atop(line, cell):
    return cell if cell.source.startswith("%%") else code(f"{line}\n{cell.source}")


def foreign_line_atop(cells, rng):
    return to_some(cells, rng, lambda cell: atop(rng.choice(FOREIGN_LINES), cell))


def foreign_line_below(cells, rng):
    return to_some(cells, rng, lambda cell: code(f"{cell.source}\n{rng.choice(FOREIGN_LINES)}"))


def scratch_cells(cells, rng):
    cells = list(cells)
    for source in rng.sample(SCRATCH + FOREIGN_LINES, 5):
        cells.insert(rng.randrange(len(cells)), code(source))
    return cells


def own_notes(cells, rng):
    cells = list(cells)
    for text in ("Sam Lee", "TODO: x = 3?", "## My working", ""):
        cells.insert(rng.randrange(len(cells)), Cell(rng.choice(["markdown", "raw"]), text))
    return cells


def cell_magic(cells, rng):
    return to_some(cells, rng, lambda cell: atop(rng.choice(["%%time", "%%capture"]), cell))


def checks_deleted(cells, rng):
    return [cell for cell in cells if not (is_check(cell) and rng.random() < 0.5)]


def checks_commented_out(cells, rng):
    return to_some(cells, rng, lambda cell: code(f"# {cell.source}") if is_check(cell) else cell)


def checks_printed(cells, rng):
    return to_some(cells, rng, lambda c: code(re.sub(r"(?m)^check\(.*\)$", r"print(\g<0>)", c.source)), 0.5)


def checks_run_twice(cells, rng):
    return [copy for cell in cells for copy in [cell] * (2 if is_check(cell) and rng.random() < 0.5 else 1)]


def hints_asked(cells, rng):
    return to_some(cells, rng, lambda cell: code(cell.source.replace("# Stuck? Run ", "")), 0.7)


def prompts_deleted(cells, rng):
    return [cell for cell in cells if cell.type == "code" or rng.random() < 0.5]


def prompts_annotated(cells, rng):
    return [
        replace(c, source=f"{c.source}\n\nDone!") if c.type == "markdown" and rng.random() < 0.3 else c
        for c in cells
    ]


def first_cell_deleted(cells, rng):
    return [cell for cell in cells if "find_spec" not in cell.source]


def cells_merged(cells, rng):
    merged = []
    for cell in cells:
        joins = (
            merged
            and merged[-1].type == cell.type == "code"
            and "%%" not in cell.source
            and rng.random() < 0.4
        )
        merged.append(code(f"{merged.pop().source}\n\n{cell.source}") if joins else cell)
    return merged


def statements(cell):
    try:
        return [ast.unparse(statement) for statement in ast.parse(cell.source).body]
    except SyntaxError:
        return [cell.source]


def reformatted(cells, rng):
    return to_some(cells, rng, lambda cell: code("\n".join(statements(cell))), 0.6)


def cells_split(cells, rng):
    """A figure is drawn in one cell, so those stay whole."""
    may_split = [c.type == "code" and not re.search(r"plt\.|\.plot|\bax", c.source) for c in cells]
    return [
        part
        for cell, splits in zip(cells, may_split, strict=True)
        for part in (map(code, statements(cell)) if splits and rng.random() < 0.3 else [cell])
    ]


def imports_moved_to_the_end(cells, rng):
    only_imports = [
        c for c in cells if c.type == "code" and all(re.match(r"(import|from) ", s) for s in statements(c))
    ]
    return [cell for cell in cells if cell not in only_imports] + only_imports


def imports_deleted(cells, rng):
    """The kernel that had run them went on working."""
    return [c for c in cells if not (c.type == "code" and re.fullmatch(r"((import|from) .*\s*)+", c.source))]


def blank_lines_and_spaces(cells, rng):
    return to_some(cells, rng, lambda c: c if c.source.startswith("%%") else code(f"\n\n{c.source}  \n"), 0.5)


HABITS = [
    *(foreign_line_atop, foreign_line_below, scratch_cells, own_notes, cell_magic, checks_deleted),
    *(
        checks_commented_out,
        checks_printed,
        checks_run_twice,
        hints_asked,
        prompts_deleted,
        prompts_annotated,
    ),
    *(first_cell_deleted, cells_merged, reformatted, cells_split, imports_moved_to_the_end, imports_deleted),
    blank_lines_and_spaces,
]
