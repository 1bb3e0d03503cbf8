"""What the learner reads: a verdict, a hint or a worked solution, as HTML or as plain text."""

from dataclasses import dataclass
from html import escape
from typing import Literal

Status = Literal["passed", "failed", "not attempted", "recorded"]

# The symbol and the words carry the meaning. The colour only repeats it.
HEADINGS: dict[Status, tuple[str, str]] = {
    "passed": ("✓ Correct", "#009e73"),
    "failed": ("✗ Not yet", "#d55e00"),
    "not attempted": ("○ Not attempted", "#888888"),
    "recorded": ("✎ To be marked", "#0072b2"),
}


@dataclass(frozen=True, repr=False)
class Note:
    title: str
    exercise_id: str
    text: str  # Markdown
    verbatim: str = ""
    colour: str = "#0072b2"

    def __repr__(self) -> str:
        return "\n".join(filter(None, [f"{self.title} ({self.exercise_id})", self.text, self.verbatim]))

    def _repr_html_(self) -> str:
        from bdlearn.support.markdown import markdown

        # Text keeps the theme's colour, and the tint is faint enough for light and dark alike.
        style = f"border-left:4px solid {self.colour};background:{self.colour}14;padding:.5em 1em .1em"
        code_style = (
            "margin:0 0 .8em;background:none;white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere"
        )
        verbatim = f'<pre style="{code_style}">{escape(self.verbatim)}</pre>'
        return (
            f'<div class="bdlearn-note mathjax_ignore tex2jax_ignore" role="status" style="{style}">'
            f'<p style="margin-bottom:.4em"><strong>{escape(self.title)}</strong> · {escape(self.exercise_id)}</p>'
            f"{markdown(self.text)}{verbatim if self.verbatim else ''}</div>"
        )


@dataclass(frozen=True, repr=False)
class Verdict:
    exercise_id: str
    status: Status
    summary: str  # Markdown
    detail: str = ""  # plain text: the failing input, the learner's line
    mistake: str | None = None  # the known mistake that the answer behaves like
    credit: float = 0  # the share of the points that it earns though it failed

    @classmethod
    def not_attempted(cls, exercise_id: str) -> "Verdict":
        return cls(
            exercise_id, "not attempted", "Replace the `...` with your answer, run it, and check again."
        )

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def message(self) -> str:
        return f"{self.summary}\n{self.detail}".strip()

    def __bool__(self) -> bool:
        return self.passed

    def _note(self) -> Note:
        title, colour = HEADINGS[self.status]
        return Note(title, self.exercise_id, self.summary, self.detail, colour)

    def __repr__(self) -> str:
        return repr(self._note())

    def _repr_html_(self) -> str:
        return self._note()._repr_html_()
