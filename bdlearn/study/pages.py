"""Turn study results into HTML and plain text. Each view is a pair of macros in `templates`."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from bdlearn.support.markdown import markdown

LETTERS = "ABC"


@cache
def _macros(file: str) -> Any:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("bdlearn.study"),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["markdown"] = markdown
    templates.globals["LETTERS"] = LETTERS
    return templates.get_template(file).module


def html(view: str, *arguments: Any) -> str:
    return str(getattr(_macros("views.html"), view)(*arguments))


def text(view: str, *arguments: Any) -> str:
    return str(getattr(_macros("views.txt"), view)(*arguments)).strip()


@dataclass(frozen=True, repr=False)
class Page:
    """One view of `subject`: HTML in a notebook, and plain text anywhere else."""

    view: str
    subject: Any

    def __repr__(self) -> str:
        return text(self.view, self.subject)

    def _repr_html_(self) -> str:
        return html("style") + html("frame", Markup(html(self.view, self.subject)))
