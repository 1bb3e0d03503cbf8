"""The one Markdown renderer. HTML in the text stays text."""

import mistune
from markupsafe import Markup

_render = mistune.create_markdown(escape=True, plugins=["table"])


def markdown(text: str) -> Markup:
    return Markup(_render(text))
