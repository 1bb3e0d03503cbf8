"""The one Markdown renderer. HTML in the text stays text."""

import html
import re
from xml.etree.ElementTree import tostring

import mistune
from markupsafe import Markup

# Spaces inside the signs, or a digit after the second, mean money: "from $5 to $6".
FORMULA = r"\$\$(?P<alone>[^$]+)\$\$|\$(?!\s)(?P<inline>[^$\n]+)(?<!\s)\$(?!\d)"
MAX_FORMULA = 5_000  # characters
_render = mistune.create_markdown(escape=True, plugins=["table"])


def markdown(text: str) -> Markup:
    return Markup(_render(text))


class _WithFormulas(mistune.HTMLRenderer):
    def formula(self, text: str, display: str) -> str:
        return _mathml(text, display)


def _read_formula(parser: mistune.InlineParser, found: re.Match[str], state: mistune.InlineState) -> int:
    display = "block" if found["alone"] else "inline"
    state.append_token(
        {"type": "formula", "raw": found["alone"] or found["inline"], "attrs": {"display": display}}
    )
    return found.end()


def _mathml(latex: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element

    try:
        if len(latex) > MAX_FORMULA or "command" in latex or r"\def" in latex:  # macros can grow without end
            raise ValueError(latex)
        formula = convert_to_element(latex, display=display)
    except Exception:  # whatever is wrong with it, the reader can still see what was typed
        return f"<code>${html.escape(latex)}$</code>"
    # The library's own serialiser would let markup inside `\text{...}` through.
    for element in formula.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib = {name: value for name, value in element.items() if name not in ("href", "style")}
    return tostring(formula, encoding="unicode", method="html")


_render_with_formulas = mistune.create_markdown(
    renderer=_WithFormulas(escape=True), hard_wrap=True, plugins=["table"]
)
_render_with_formulas.inline.register("formula", FORMULA, _read_formula, before="link")


def typeset(text: str) -> Markup:
    """For a page with no script: formulas become MathML, which browsers draw by themselves."""
    return Markup(_render_with_formulas(text))
