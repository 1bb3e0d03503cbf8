"""A notebook as a deck. nbconvert draws the code and its outputs; `paging` decides where slides end."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2
import nbformat
from bs4 import BeautifulSoup, Tag
from markupsafe import escape
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter
from traitlets.config import Config

from bdlearn.support.errors import BdlearnError
from bdlearn.support.markdown import typeset
from bdlearn.support.notebooks import read_cells
from bdlearn.teaching.exports.paging import Block, paginate

FORMATS = ["image/png", "image/jpeg", "image/svg+xml", "text/html", "text/latex", "text/plain"]
WIDGET = "application/vnd.jupyter.widget-view+json"
UNSHOWN = """script, style, iframe, link, meta, base, object, embed, video, audio, img:not([src^="data:"]),
    .output_stderr, [style*="opacity:0"]"""
IMPORTS = re.compile(r"^(from \S+ import (\([^)]*\)|.*)|import .*|%.*|needs\(.*)$", re.MULTILINE)
# In a paragraph on collapsed cells, the sentences that tell a reader how to work through the notebook.
ON_READING = re.compile(r"collapsed|\bbreak\b|sittings|[Rr]un (them|the)\b|be run|hint|draw")
LONG_OUTPUT = 30  # lines
LONG_CODE, LONG_TABLE = 18, 10  # lines and rows; longer ones may go on over a second slide


def deck(path: Path) -> tuple[bytes, int]:
    """The page, and how many slides it has."""
    content = path.read_bytes()
    read_cells(content)  # for its account of a damaged file
    try:
        notebook = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        notebook.cells = list(filter(_is_shown, notebook.cells))
        drawn = _drawn(notebook)
    except Exception as error:
        raise BdlearnError(f"nbconvert cannot read {path.name}: {str(error)[:200]}") from None
    blocks: list[Block] = []
    for cell in notebook.cells:
        parts = list(_code(cell, next(drawn)) if cell.cell_type == "code" else _prose(cell, path.parent))
        for block in parts:
            block.step = next((tag for tag in cell.metadata.get("tags", []) if tag.startswith("step:")), "")
            block.opens_cell = block is parts[0]
        blocks += parts
    if not (slides := paginate(blocks)):
        raise BdlearnError(f"{path.name} has nothing to show.")
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
    title = next((block.element.text for block in blocks if block.kind == "heading"), path.stem)
    colours = HtmlFormatter().get_token_style_defs(".highlight")
    page = templates.get_template("slides.html").render(title=title, slides=slides, colours=colours)
    return page.encode(errors="replace"), len(slides)


def _is_shown(cell: Any) -> bool:
    tags = cell.metadata.get("tags", [])
    if "install" in tags or cell.metadata.get("slideshow", {}).get("slide_type") in ("skip", "notes"):
        return False
    if cell.cell_type != "code":
        return bool(cell.cell_type == "markdown")
    cell.outputs = [output for output in cell.outputs if WIDGET not in output.get("data", {})]
    if any(tag.startswith("step:") for tag in tags) and re.match(r"check\(|\w+ = \.\.\.$", cell.source):
        return False  # a step's prompt and data are shown, but not its blank and its check
    sets_up = "use_course_style()" in cell.source or not IMPORTS.sub("", cell.source).strip()
    return bool(cell.outputs) or not sets_up


def _drawn(notebook: Any) -> Iterator[Tag]:
    settings = Config(NbConvertBase={"display_data_priority": FORMATS})
    exporter = HTMLExporter(settings, template_name="basic", exclude_markdown=True)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.output_type == "error":
            output.traceback = [f"{output.ename}: {output.evalue}"]
    return iter(_soup(exporter.from_notebook_node(notebook)[0]).select(".code_cell"))


def _code(cell: Any, drawn: Tag) -> Iterator[Block]:
    if not cell.metadata.get("jupyter", {}).get("source_hidden"):
        for code in drawn.select(".input_area pre"):
            text = code.decode_contents().strip("\n")
            for part in text.split("\n\n") if text.count("\n") >= LONG_CODE else [text]:
                yield Block("code", _soup(f'<pre class="highlight">{part.strip(chr(10))}</pre>'))
    elif "widget" in cell.metadata.get("tags", []):
        name = escape(cell.source.partition("\n")[0].lstrip("# "))
        yield Block("cue", _soup(f"<p>Live in the notebook · {name}</p>"))
    for unshown in drawn.select(UNSHOWN):
        unshown.extract()
    for output in drawn.select(".output_subarea"):
        if picture := output.select_one(":scope > img, :scope > svg"):
            yield Block("figure", picture)
        elif "output_latex" in output["class"]:
            yield Block("output", _soup(typeset(output.text.strip())))
        elif output.text.strip():
            if len(lines := output.text.strip().splitlines()) > LONG_OUTPUT and not output.table:
                shortened = "\n".join([*lines[:LONG_OUTPUT], f"… {len(lines) - LONG_OUTPUT} more lines"])
                output = _soup(f"<pre>{escape(shortened)}</pre>")
            yield Block("output", output)


def _prose(cell: Any, folder: Path) -> Iterator[Block]:
    text = cell.source.replace("](attachment:", "](")
    page = _soup(str(typeset(text)).replace("<br />", ""))  # a lesson wraps its lines
    for link in page.select("a:not([href^=http])"):  # the other notebooks do not travel with the deck
        link.unwrap()
    for picture in page.select("img"):
        picture["src"] = _embedded(unquote(str(picture["src"])), cell.get("attachments", {}), folder)
    for element in page.find_all(recursive=False):
        if element.name in ("h1", "h2", "h3", "h4", "h5", "h6"):
            yield Block("heading", element)
        elif element.name in ("ul", "ol"):
            for number, item in enumerate(
                element("li", recursive=False), int(str(element.get("start", "1")))
            ):
                yield Block("item", _soup(f'<{element.name} start="{number}">{item}</{element.name}>'))
        elif element.name == "table" and len(rows := element.select("tbody tr")) > LONG_TABLE:
            for first in range(0, len(rows), LONG_TABLE // 2):
                part = "".join(map(str, rows[first : first + LONG_TABLE // 2]))
                yield Block("rows", _soup(f"<table>{element.thead}{part}</table>"))
        elif element.img and not element.text.strip():
            yield from (Block("figure", picture) for picture in element("img"))
        elif element.name == "p" and "collapsed" in element.text and "cell" in element.text.lower():
            sentences = re.split(r"(?<=\.)\s+", element.decode_contents())
            if kept := " ".join(sentence for sentence in sentences if not ON_READING.search(sentence)):
                yield Block("text", _soup(f"<p>{kept}</p>"))
        elif element.text.strip():
            yield Block("text", element)


def _embedded(address: str, attachments: dict[str, Any], folder: Path) -> str:
    """A picture as data. One from the web is left to its alt text."""
    for kind, data in attachments.get(address, {}).items():
        return f"data:{kind};base64,{data}"
    if address.startswith("data:"):
        return address
    kind = mimetypes.guess_type(address)[0] or ""
    if kind.startswith("image/") and (folder / address).is_file():
        return f"data:{kind};base64,{base64.b64encode((folder / address).read_bytes()).decode()}"
    return "data:,"


def _soup(text: str) -> BeautifulSoup:
    return BeautifulSoup(text, "html.parser")
