"""The feedback pages, the marking page, and the report's statistics."""

import re

import numpy as np
import pytest
from classroom import HW1, Classroom, notebook
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bdlearn.grading.intake.roster import Student
from bdlearn.grading.reports.analysis import analyse
from bdlearn.grading.reports.gradebook import AnswerSummary, Row


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


def test_feedback_has_the_students_code_and_mistake_but_nothing_of_the_solution(room):
    room.run(room.folder({"a.ipynb": notebook(rate=5, essay="<script>x</script>"), "b.ipynb": notebook()}))
    assert all(
        text in room.page("feedback/a.html")
        for text in ("rate = 5", "In percent.", "3 / 4", "&lt;script&gt;")
    )
    assert "0.05" not in room.page("feedback/a.html")
    for name in ("feedback/a.html", "feedback/b.html"):
        assert not re.search(
            "GIVEAWAY|MODEL ANSWER|RUBRIC LINE|<script|<link|src=|href=|url\\(", room.page(name)
        )


def test_written_answers_stand_beside_their_rubric(room):
    room.run(
        room.folder(
            {"a.ipynb": notebook(essay="Risk."), "b.ipynb": notebook(essay="<i>"), "c.ipynb": notebook()}
        )
    )
    page = room.page("marking.html")
    assert all(
        text in page for text in ("RUBRIC LINE", "Risk.", "&lt;i&gt;", "0 of 2 marked", "1 student gave no")
    )


def test_the_report_ranks_mistakes_and_topics_over_graded_work_alone(room):
    answers = [{"rate": 5}, {"rate": 5, "years": 1}, {"rate": 9}, {}]
    room.run(
        room.folder({f"{n}.ipynb": notebook(**given) for n, given in enumerate(answers)} | {"x.ipynb": "{"})
    )
    analysis = analyse(HW1, room.summary.rows, {"evaluation.roc": "ROC"})
    assert analysis.mistakes == [("hw1.rate", "In percent.", 2)]
    assert analysis.topics == [("own.rates", 0.25), ("ROC", 0.75)]
    assert analysis.bars == [("0", 1), ("1", 0), ("2", 0), ("3", 2), ("4", 1)]
    assert all(
        text in room.page("report.html") for text in ("4 of 5", "own.rates", "In percent.", "unreadable")
    )


@given(
    st.lists(
        st.tuples(st.booleans(), st.booleans(), st.sampled_from([0, 0.5, 1, 2])), min_size=5, max_size=30
    )
)
def test_difficulty_and_discrimination_agree_with_scipy(answers):
    rate, years, essay = np.array(answers, dtype=float).T
    rows = []
    for earned in zip(rate, 3 * years, 0 * rate, essay, strict=True):
        outcomes = {
            name: AnswerSummary("passed", p, None, "") for name, p in zip(HW1.cards, earned, strict=True)
        }
        rows.append(Row(Student("s"), HW1, "graded", outcomes=outcomes, marks={"hw1.essay": earned[-1]}))
    analysis = analyse(HW1, rows, {})
    first, second, worthless, written = analysis.items
    assert (first.difficulty, second.difficulty, written.difficulty) == pytest.approx(
        (rate.mean(), years.mean(), essay.mean() / 2)
    )
    assert worthless.difficulty is worthless.discrimination is None
    assert sum(students for _, students in analysis.bars) == len(rows)
    for item, own, rest in [(first, rate, 3 * years), (written, essay, rate + 3 * years)]:
        expected = stats.pearsonr(own, rest).statistic if np.ptp(own) and np.ptp(rest) else None
        assert item.discrimination == pytest.approx(expected, abs=1e-9)
