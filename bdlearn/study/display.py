"""Have a notebook show quizzes and exams as widgets. Anywhere else they stay text."""

import sys
from typing import TypeVar

from bdlearn.study import pages
from bdlearn.study.exam import Exam
from bdlearn.study.quiz import Quiz

Shown = TypeVar("Shown")
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def with_widget(result: Shown) -> Shown:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and hasattr(shell, "kernel"):
        for kind in (Quiz, Exam):
            shell.display_formatter.ipython_display_formatter.for_type(kind, _display)
    return result


def _display(sitting: Quiz | Exam) -> None:
    from IPython.display import display

    from bdlearn.study.widgets import ExamView, QuizView

    view = ExamView(sitting) if isinstance(sitting, Exam) else QuizView(sitting)
    # A saved notebook keeps this note but not the widget. It shows once the widget is gone.
    display({"text/html": pages.html("asleep", isinstance(sitting, Exam)), "text/plain": ""}, raw=True)
    # ipywidgets 7 and 8 share this format, but no method that returns it. The text is for viewers without them.
    model = {"version_major": 2, "version_minor": 0, "model_id": view.box.model_id}
    display({WIDGET_VIEW: model, "text/plain": repr(sitting)}, raw=True)
