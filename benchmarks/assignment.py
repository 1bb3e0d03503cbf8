"""One assignment of eight exercises, written out for bdlearn and for nbgrader, and a class that answers it."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from nbformat import NotebookNode, v4

CASES = 5  # hidden inputs for each function

SET_UP = """import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def simulate_loans(rng, rows):
    loans = pd.DataFrame({"income": rng.lognormal(4, 0.4, rows), "debt": rng.lognormal(3, 0.6, rows)})
    loans["grade"] = rng.choice(list("ABCD"), rows)
    loans["bad"] = (rng.random(rows) < 1 / (1 + np.exp(3 - 4 * loans["debt"] / loans["income"]))).astype(int)
    return loans


loans = simulate_loans(np.random.default_rng(1), 2000)
X, y = loans[["income", "debt"]], loans["bad"]"""

LABELS = "rng.integers(0, 2, 40), rng.integers(0, 2, 40)"


@dataclass(frozen=True)
class Question:
    name: str
    right: str
    also_right: str
    wrong: str
    parameters: str = ""  # for a function
    inputs: str = ""

    def answer(self, expression: str, mark: str = "") -> str:
        if self.parameters:
            return f"def {self.name}({self.parameters}):\n    return {expression}{mark}"
        return f"{self.name} = {expression}{mark}"

    def as_value(self, expression: str) -> str:
        return f"lambda {self.parameters}: {expression}" if self.parameters else expression


QUESTIONS = [
    Question("bad_rate", 'loans["bad"].mean()', "y.sum() / len(y)", "y.sum()"),
    Question(
        "rate_by_grade",
        'loans.groupby("grade")["bad"].mean()',
        'y.groupby(loans["grade"]).mean()',
        'loans.groupby("grade")["bad"].sum()',
    ),
    Question(
        "debt_ratio",
        'table["debt"] / table["income"]',
        "table.debt.div(table.income)",
        "table.income / table.debt",
        "table",
        "simulate_loans(rng, 30),",
    ),
    Question(
        "precision",
        "(truth & flagged).sum() / flagged.sum()",
        "truth[flagged == 1].mean()",
        "flagged[truth == 1].mean()",
        "truth, flagged",
        LABELS,
    ),
    Question(
        "standardise",
        "(values - values.mean()) / values.std()",
        "values.sub(values.mean()).div(values.std())",
        "values - values.mean()",
        "values",
        "pd.Series(rng.normal(5, 2, 30)),",
    ),
    Question(
        "test_rate",
        "train_test_split(y, test_size=0.25, random_state=0)[1].mean()",
        "train_test_split(X, y, random_state=0)[3].mean()",
        "train_test_split(y, test_size=0.25, random_state=0)[1].sum()",
    ),
    Question(
        "model",
        "make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)",
        "LogisticRegression().fit(X, y)",
        "LogisticRegression().fit(X, 1 - y)",
    ),
    Question(
        "auc",
        "roc_auc_score(y, X.debt / X.income)",
        "1 - roc_auc_score(y, X.income / X.debt)",
        "roc_auc_score(y, X.income)",
    ),
]
UNSEEN = 'unseen = simulate_loans(rng, 500)\nrows = unseen[["income", "debt"]], unseen["bad"]'


def _prompt(question: Question) -> NotebookNode:
    return v4.new_markdown_cell(f"Using the simulated loans above, define `{question.name}`.")


def answers_of(student: int) -> list[str]:
    """Mostly right, in one of two ways; sometimes wrong or blank. No two students' cells are alike."""
    rng = random.Random(student)
    chosen = [rng.choices([q.right, q.also_right, q.wrong, "..."], [9, 6, 4, 1])[0] for q in QUESTIONS]
    return [q.answer(answer, f"  # student {student}") for q, answer in zip(QUESTIONS, chosen, strict=True)]


def bdlearn_notebook(answers: list[str] | None = None) -> NotebookNode:
    """A submission with these answers or, without any, the solutions notebook."""
    cells = [v4.new_code_cell(f"from bdlearn import check\n{SET_UP}")]
    for number, question in enumerate(QUESTIONS):
        answer = answers[number] if answers else question.answer(question.right, "  # SOLUTION")
        check = f'check("loans.{question.name}", {question.name})'
        cells += [_prompt(question), v4.new_code_cell(answer), v4.new_code_cell(check)]
        if not answers:
            cells.append(v4.new_code_cell(_checker(question)))
    return v4.new_notebook(cells=cells)


def _checker(question: Question) -> str:
    kind, helper = "Value()", ""
    if question.parameters:
        kind = f"Function(lambda rng: [({question.inputs}) for _ in range({CASES})])"
    elif question.name == "model":
        kind = "Model(held_out)"
        helper = "\n    ".join(["def held_out(rng):", *UNSEEN.splitlines(), "return rows"])
    return f"""# CHECKER
from bdlearn.authoring import Exercise, Function, Model, Value
{helper}
exercise = Exercise("loans.{question.name}", {kind})
exercise.also_right({question.as_value(question.also_right)})
exercise.mistake("A known slip.", {question.as_value(question.wrong)})"""


def nbgrader_notebook() -> NotebookNode:
    """The source notebook. Its tests hold the expected values as literals, so they cost nothing to compute."""
    cells = [v4.new_code_cell(SET_UP)]
    for question in QUESTIONS:
        answer = f"### BEGIN SOLUTION\n{question.answer(question.right)}\n### END SOLUTION"
        test = (
            f"### BEGIN HIDDEN TESTS\nrng = np.random.default_rng(2)\n{_test(question)}\n### END HIDDEN TESTS"
        )
        common = {"schema_version": 3, "task": False}
        solution = common | {"grade_id": question.name, "solution": True, "grade": False, "locked": False}
        graded = common | {
            "grade_id": f"{question.name}_test",
            "solution": False,
            "grade": True,
            "locked": True,
        }
        cells += [
            _prompt(question),
            v4.new_code_cell(answer, metadata={"nbgrader": solution}),
            v4.new_code_cell(test, metadata={"nbgrader": graded | {"points": 1}}),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _test(question: Question) -> str:
    names: dict[str, Any] = {"rng": np.random.default_rng(2)}
    exec(f"{SET_UP}\n{question.answer(question.right)}", names)
    if question.name == "model":
        score = "roc_auc_score(rows[1], model.predict_proba(rows[0])[:, 1])"
        exec(UNSEEN, names)
        return f"{UNSEEN}\nassert {score} >= {eval(score, names) - 0.02}"
    result = question.name
    if question.parameters:
        result = f"[{question.name}({question.inputs}) for _ in range({CASES})]"
    return f"np.testing.assert_allclose({result}, {np.asarray(eval(result, names)).tolist()}, rtol=1e-4)"
