"""The course's figure style, and a way to show a figure with a description for screen readers."""

import base64
import html
import io
from typing import Any

import matplotlib.pyplot as plt
from cycler import cycler
from IPython.display import display

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
GREY = "#777777"
COLOURS = [BLUE, RED, GREEN, ORANGE, PURPLE, SKY]
# These styles survive in an untrusted notebook. A viewer that strips them shows the text as a caption.
UNSEEN = (
    '<div class="tex2jax_ignore mathjax_ignore" style="height:1px;overflow:hidden;opacity:0">Figure: {}</div>'
)


def use_course_style() -> None:
    """Give every later matplotlib figure the course's colours, size and light frame."""
    plt.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": "medium",
            "figure.constrained_layout.use": True,
            "figure.figsize": (6.4, 3.6),
            "legend.frameon": False,
        }
    )


def show(description: str, figure: Any = None) -> None:
    """Like `plt.show()`, with `description` as the alt text. Pass a plotnine plot as `figure`."""
    if figure is None:
        figure = plt.gcf()
    elif not hasattr(figure, "savefig"):
        figure = figure.draw()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=96, bbox_inches="tight", metadata={"Software": None})
    plt.close(figure)
    png = base64.b64encode(picture.getvalue()).decode()
    # JupyterLab ignores a PNG's alt text, so the description goes before it as well, hidden from sight only.
    display({"text/html": UNSEEN.format(html.escape(description))}, raw=True)
    formats = {"image/png": png, "text/plain": description}
    display(formats, metadata={"image/png": {"alt": description}}, raw=True)
