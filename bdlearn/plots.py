"""The course's figure style, boxes and arrows for diagrams, and alt text for screen readers."""

import base64
import html
import io
from typing import Any

import matplotlib.pyplot as plt
from cycler import cycler
from IPython.display import display
from matplotlib.colors import to_rgb
from matplotlib.text import Text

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


def diagram(title: str, width: float = 7, height: float = 3) -> None:
    """Start a figure with no axes, in which x runs from 0 to `width` and y from 0 to `height`, in inches."""
    figure = plt.figure(figsize=(width, height), layout="none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height), title=title)
    axes.set_axis_off()


def box(x: float, y: float, text: str, colour: str = BLUE, shape: str = "round") -> Text:
    """Words in a tinted box, centred on (x, y). `shape` may also be "square" or "circle"."""
    tint = [0.85 + 0.15 * part for part in to_rgb(colour)]
    frame = {"boxstyle": f"{shape},pad=0.45", "facecolor": tint, "edgecolor": colour}
    return plt.text(x, y, text, ha="center", va="center", bbox=frame)


def arrow(start: Text, end: Text, label: str = "", colour: str = GREY, bend: float = 0) -> None:
    """An arrow from the edge of one box to the edge of another. A `bend` such as 0.3 or -0.3 curves it."""
    (x0, y0), (x1, y1) = start.get_position(), end.get_position()
    style = {"arrowstyle": "-|>", "color": colour, "connectionstyle": f"arc3,rad={bend}"}
    edges = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
    plt.annotate("", (x1, y1), (x0, y0), arrowprops=style | edges, zorder=4)
    if label:
        x, y = (x0 + x1 + bend * (y1 - y0)) / 2, (y0 + y1 - bend * (x1 - x0)) / 2  # the middle of the curve
        paper = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        plt.text(x, y, label, ha="center", va="center", size="small", bbox=paper, zorder=5)
