"""Two assignments of eight exercises, written out for bdlearn and for nbgrader, and a class that answers them."""

import random
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from nbformat import NotebookNode, v4

CASES = 5  # hidden inputs for each function

LOANS_SET_UP = """import numpy as np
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
    is_plot: bool = False  # of bars

    def answer(self, expression: str, mark: str = "") -> str:
        if self.parameters:
            return f"def {self.name}({self.parameters}):\n    return {expression}{mark}"
        return f"{self.name} = {expression}{mark}"

    def as_value(self, expression: str) -> str:
        if self.is_plot:  # on a figure of its own
            return expression.replace("bar(", 'bar(ax=__import__("matplotlib.pyplot").pyplot.subplots()[1], ')
        return f"lambda {self.parameters}: {expression}" if self.parameters else expression


LOANS = [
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

SHOPS_SET_UP = """import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeRegressor


def simulate_sales(rng, days):
    index = pd.MultiIndex.from_product([pd.date_range("2024-01-01", periods=days), ["hill", "quay", "mall"]])
    sales = index.to_frame(index=False, name=["day", "shop"])
    sales["price"] = rng.uniform(2, 6, len(sales)).round(2)
    sales["units"] = rng.poisson(200 / sales["price"] + 10 * (sales["day"].dt.day_of_week > 4))
    return sales


sales = simulate_sales(np.random.default_rng(1), 730)
rents = pd.DataFrame({"shop": ["hill", "quay", "mall"], "rent": [40, 65, 90]})"""
SALES = "simulate_sales(rng, 45),"
BARS = '.plot.bar(xlabel="Shop", ylabel="Units")'
SHOPS = [
    Question(
        "takings", "(sales.price * sales.units).sum()", "sales.price @ sales.units", "sales.units.sum()"
    ),
    Question(
        "monthly",
        'table.set_index("day")["units"].resample("MS").sum()',
        'table.resample("MS", on="day")["units"].sum()',
        'table.set_index("day")["units"].resample("MS").mean()',
        "table",
        SALES,
    ),
    Question(
        "by_weekday",
        'sales.pivot_table("units", sales.day.dt.day_of_week, "shop")',
        'sales.groupby([sales.day.dt.day_of_week, "shop"])["units"].mean().unstack()',
        'sales.pivot_table("units", sales.day.dt.day_of_week, "shop", "sum")',
    ),
    Question(
        "rent_paid",
        'sales.merge(rents)["rent"].sum()',
        'sales["shop"].map(rents.set_index("shop")["rent"]).sum()',
        'rents["rent"].sum()',
    ),
    Question(
        "smooth",
        "values.rolling(7).mean()",
        "values.rolling(7).sum() / 7",
        "values.rolling(7, center=True).mean()",
        "values",
        "pd.Series(rng.normal(5, 2, 30)),",
    ),
    Question(
        "shop_chart",
        f'sales.groupby("shop")["units"].sum(){BARS}',
        f'sales["units"].groupby(sales["shop"]).sum(){BARS}',
        f'sales.groupby("shop")["units"].max(){BARS}',
        is_plot=True,
    ),
    Question(
        "flat_error",
        "mean_absolute_error(sales.units, np.full(len(sales), sales.units.median()))",
        "(sales.units - sales.units.median()).abs().mean()",
        "sales.units.std()",
    ),
    Question(
        "tree_fit",
        'cross_val_score(DecisionTreeRegressor(max_depth=3), sales[["price"]], sales.units, cv=3).mean()',
        'np.mean(cross_val_score(DecisionTreeRegressor(max_depth=3), sales[["price"]], sales.units, cv=3))',
        'cross_val_score(DecisionTreeRegressor(), sales[["price"]], sales.units, cv=3).mean()',
    ),
]


@dataclass(frozen=True)
class Assignment:
    name: str
    set_up: str
    questions: list[Question]


ASSIGNMENTS = [Assignment("loans", LOANS_SET_UP, LOANS), Assignment("shops", SHOPS_SET_UP, SHOPS)]


def _prompt(question: Question) -> NotebookNode:
    return v4.new_markdown_cell(f"Using the simulated data above, define `{question.name}`.")


def answers_of(assignment: Assignment, student: int) -> list[str]:
    """Mostly right, in one of two ways; sometimes wrong or blank. No two students' cells are alike."""
    rng, questions = random.Random(student), assignment.questions
    chosen = [rng.choices([q.right, q.also_right, q.wrong, "..."], [9, 6, 4, 1])[0] for q in questions]
    return [q.answer(answer, f"  # student {student}") for q, answer in zip(questions, chosen, strict=True)]


def bdlearn_notebook(assignment: Assignment, answers: list[str] | None = None) -> NotebookNode:
    """A submission with these answers or, without any, the solutions notebook."""
    cells = [v4.new_code_cell(f"from bdlearn import check\n{assignment.set_up}")]
    for number, question in enumerate(assignment.questions):
        answer = answers[number] if answers else question.answer(question.right, "  # SOLUTION")
        check = f'check("{assignment.name}.{question.name}", {question.name})'
        cells += [_prompt(question), v4.new_code_cell(answer), v4.new_code_cell(check)]
        if not answers:
            cells.append(v4.new_code_cell(_checker(assignment, question)))
    return v4.new_notebook(cells=cells)


def _checker(assignment: Assignment, question: Question) -> str:
    kind, helper = "Plot()" if question.is_plot else "Value()", ""
    if question.parameters:
        kind = f"Function(lambda rng: [({question.inputs}) for _ in range({CASES})])"
    elif question.name == "model":
        kind = "Model(held_out)"
        helper = "\n    ".join(["def held_out(rng):", *UNSEEN.splitlines(), "return rows"])
    return f"""# CHECKER
from bdlearn.authoring import Exercise, Function, Model, Plot, Value
{helper}
exercise = Exercise("{assignment.name}.{question.name}", {kind})
exercise.also_right({question.as_value(question.also_right)})
exercise.mistake("A known slip.", {question.as_value(question.wrong)})"""


def nbgrader_notebook(assignment: Assignment) -> NotebookNode:
    """The source notebook. Its tests hold the expected values as literals, so they cost nothing to compute."""
    cells = [v4.new_code_cell(assignment.set_up)]
    for question in assignment.questions:
        answer = f"### BEGIN SOLUTION\n{question.answer(question.right)}\n### END SOLUTION"
        test = f"rng = np.random.default_rng(2)\n{_test(assignment, question)}"
        test = f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"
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


def _test(assignment: Assignment, question: Question) -> str:
    names: dict[str, Any] = {"rng": np.random.default_rng(2)}
    plt.close("all")  # or these bars would join those of an earlier call
    exec(f"{assignment.set_up}\n{question.answer(question.right)}", names)
    if question.name == "model":
        score = "roc_auc_score(rows[1], model.predict_proba(rows[0])[:, 1])"
        exec(UNSEEN, names)
        return f"{UNSEEN}\nassert {score} >= {eval(score, names) - 0.02}"
    result = f"[bar.get_height() for bar in {question.name}.patches]" if question.is_plot else question.name
    if question.parameters:
        result = f"[{question.name}({question.inputs}) for _ in range({CASES})]"
    expected = repr(np.asarray(eval(result, names)).tolist()).replace("nan", "np.nan")
    return f"np.testing.assert_allclose({result}, {expected}, rtol=1e-4)"
