"""Score one's own notebook before handing it in: the grader's fresh run, with the notebook's own checks."""

import ast
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.grading.grader import Grader, Job, Limits
from bdlearn.grading.intake.submitted import StudentNotebook, read_notebook, recognise
from bdlearn.grading.running.layout import Handout
from bdlearn.grading.running.names import tree_of
from bdlearn.grading.running.planning import Plan
from bdlearn.grading.running.pool import Pool, Run
from bdlearn.grading.scoring.identity import Identity
from bdlearn.grading.scoring.results import NotebookResult
from bdlearn.support.errors import BdlearnError

# What every grader has, besides Python's own library and whatever the handout imports.
COURSE_LIBRARIES = {
    *(
        "bdlearn",
        "bs4",
        "dateutil",
        "IPython",
        "ipywidgets",
        "joblib",
        "matplotlib",
        "mizani",
        "mpl_toolkits",
    ),
    *("nltk", "numpy", "openpyxl", "pandas", "PIL", "plotnine", "scipy", "seaborn", "simplemma", "sklearn"),
    *("statsmodels", "textblob", "tqdm", "wordcloud", "yaml", "google"),
}


@dataclass(frozen=True)
class Preview:
    result: NotebookResult
    worth: dict[str, float]  # of each exercise
    warnings: list[str]  # what works here and may not for the grader


def preview(path: Path) -> Preview:
    notebook, home = read_notebook(path.read_bytes()), path.resolve().parent
    cells = enumerate(notebook.cells, start=1)
    handed_out = [cell.source for number, cell in cells if notebook.is_as_handed_out(number)]
    # A private assignment may borrow built-in exercises, so its own checks come first.
    if notebook.loads_checks and (sealed := _from_sealed(notebook, home)):
        result, worth = sealed
    elif sheet := recognise(notebook, built_in_sheets()):
        with Grader(confined=False, workers=1, hidden=False) as grader:
            [(_, result)] = grader.grade([Job(None, sheet, notebook, home=home)])
        worth = {card.id: card.points for card in sheet.cards.values()}
        handed_out += [cell.source for cell in sheet.cells]
    else:
        raise BdlearnError(
            "This is not one of the course's exercise notebooks, which are in exercises/. If it is your "
            "instructor's own, copy back the handout's first cell, which loads the checks."
        )
    return Preview(result, worth, list(_warnings(notebook, result, handed_out)))


def _warnings(notebook: StudentNotebook, result: NotebookResult, handed_out: list[str]) -> Iterator[str]:
    files = [Path(name) for name in result.outside_files]
    provided = _imported(handed_out)
    for file in files:
        if file.stem not in provided and not any(file.name in source for source in handed_out):
            yield f"The notebook reads {file}. Hand that file in too, or the grader will not have it."
    own_modules = {name for file in files if file.suffix == ".py" for name in (file.stem, *file.parent.parts)}
    known = COURSE_LIBRARIES | sys.stdlib_module_names | provided | own_modules
    for library in sorted(_imported(notebook.code_cells) - known):
        if not any(f"%%writefile {library}.py" in code for code in notebook.code_cells):
            yield f"The course does not install {library}, so an answer that needs it may fail for the grader."


def _imported(sources: list[str]) -> set[str]:
    modules = []
    for node in (node for source in sources if (tree := tree_of(source)) for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}


def _from_sealed(notebook: StudentNotebook, home: Path) -> tuple[NotebookResult, dict[str, float]] | None:
    from bdlearn.grading.scoring.scorer import Scorer, Task
    from bdlearn.teaching.sealed import entries_in

    if not (entries := entries_in(notebook.code_cells)):
        return None
    plan = Plan(notebook, Handout.bare({name: entry.variable for name, entry in entries.items()}))
    probes = {name: entry.probe for name, entry in entries.items()}
    student_ids = Identity.of(plan, entries, own=["student"]).for_the_run
    with closing(Pool(1, Limits(), confined=False)) as pool:
        trace = pool.submit(Run(plan, probes, student_ids, home=home)).result()
    tasks = [Task(name, entry.points, entry.written, [entry]) for name, entry in entries.items()]
    return Scorer(plan, trace, {}, hidden=False).result("", tasks), {task.id: task.points for task in tasks}
