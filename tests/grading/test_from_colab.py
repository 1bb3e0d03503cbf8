"""Work that was right on Colab's older libraries earns its points on the locked ones."""

import json

import pytest
from three_answers import SHEET, answered, cells, grade, points

from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.grading.grader import Grader
from bdlearn.grading.intake.submitted import read_notebook

pytestmark = pytest.mark.slow
TABLE = "import pandas as pd\ntable = pd.DataFrame({'x': [1, None]})\n"
CHAINED = TABLE + "def mend():\n    table['x'].fillna(2, inplace=True)\nmend()\nt = table['x'].sum()"
FORWARD = TABLE + "t = table.fillna(method='ffill').x.sum() + 1"


@pytest.fixture(scope="module")
def grader():
    with Grader([SHEET]) as grader:
        yield grader


def saved(t, metadata=(), output=""):
    notebook = json.loads(notebook_text(cells(*answered(t=t))))
    notebook["metadata"] |= dict(metadata)
    notebook["cells"][3]["outputs"] = [{"output_type": "stream", "text": output}]
    return read_notebook(json.dumps(notebook).encode())


@pytest.mark.parametrize(
    "notebook",
    [
        saved(CHAINED, metadata={"colab": {}}),
        saved(CHAINED, output="✓ Correct (x.t)"),
        saved(CHAINED, output="cell.py:3: FutureWarning: A value is trying to be set"),
        saved(FORWARD),
    ],
)
def test_an_older_spelling_earns_its_points(grader, notebook):
    result = grade(grader, notebook)
    assert points(result) == [1, 1, 1] and not any(answer.doubt for answer in result.answers)
    assert result.flags == ("x.t is right only on Colab's older libraries. It has its points.",)


@pytest.mark.parametrize(
    "notebook",
    [
        saved(CHAINED),
        saved(CHAINED, metadata={"colab": {}}, output="✗ Not yet (x.t)\n✓ Correct (x.last)"),
        saved(CHAINED.replace("(2,", "(3,"), metadata={"colab": {}}),
    ],
)
def test_work_that_was_wrong_where_it_was_written_stays_wrong(grader, notebook):
    assert points(grade(grader, notebook)) == [0, 1, 1]
