"""Questions as Moodle XML and as a QTI 1.2 package for Canvas."""

import html
import io
import re
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2

from bdlearn.study.bank import module_questions, read_questions
from bdlearn.study.questions import Posed, Question
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest
from bdlearn.support.markdown import markdown

TRIES_PER_DRAW = 20
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Stricter than a notebook, since our own quiz shows every sign as money: "US$", "($)" and "$5 or" open nothing.
OPENING = r"(?<![\w\\$])\$(?![\s)/,.]|\d[\w,.;]*\s+[A-Za-z]{2})"
FORMULA = re.compile(rf"\$\$[^$`]+\$\$|{OPENING}[^$`\n]+(?<![\s(\\/])\$(?![\w$])")


def find_questions(name: str, root: Path | None) -> tuple[str, list[Question]]:
    """The title and the questions of a built-in module, or of one file in the course at `root`."""
    if root is None:
        module = course.find_module(name)
        title, questions = module.title, module_questions(module.id)
    else:
        files = {path.stem: path for path in sorted(root.glob("questions/*.toml"))}
        if not files:
            raise BdlearnError(f"{root} has no questions/*.toml.")
        start = Path(name).name.lower().removesuffix(".toml")
        padded = start.zfill(2) if start.isdigit() else start
        found = [stem for stem in files if stem.lower() == start]
        found = found or [stem for stem in files if stem.lower().startswith(padded)]
        if len(found) != 1:
            raise BdlearnError(f"{name!r} does not pick out one question file. They are: {', '.join(files)}.")
        title, questions = found[0], read_questions(files[found[0]])
    if not questions:
        raise BdlearnError(f"{name} has no quiz questions.")
    [(commonest, count)] = Counter(question.id for question in questions).most_common(1)
    if count > 1:
        raise BdlearnError(f"{title} has {count} questions with the id {commonest}.")
    return title, questions


def versions(question: Question, draws: int, seed: str) -> list[Posed]:
    """Up to `draws` versions, no two of which differ only in the order of their options."""
    found: dict[object, Posed] = {}
    for attempt in range(draws * TRIES_PER_DRAW if question.generated else 1):
        try:
            # The seed settles where the right option falls, so it draws on text that students never see.
            posed = question.pose(f"{seed} {attempt} {question.right}")
        except BdlearnError:
            raise
        except Exception as error:  # a hand-written formula that fails on some numbers only
            raise BdlearnError(f"Question {question.id} fails on one of its draws: {error}") from None
        found.setdefault((posed.ask, frozenset(option.text for option in posed.options)), posed)
        if len(found) == draws:
            break
    return list(found.values())


def moodle(title: str, groups: list[list[Posed]]) -> bytes:
    return _filled("moodle.xml", title=title, groups=groups)


def qti(title: str, groups: list[list[Posed]]) -> bytes:
    # Canvas matches what it imports by id, so another quiz must have other ids.
    quiz = f"q{digest(ascii((title, groups)).encode())}"
    files = {"imsmanifest.xml": "manifest.xml", f"{quiz}/{quiz}.xml": "qti.xml"}
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, template in files.items():
            entry = zipfile.ZipInfo(name)  # undated, and the same on every system
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, _filled(template, quiz=quiz, title=title, groups=groups))
    return package.getvalue()


def _filled(template: str, **values: Any) -> bytes:
    loader = jinja2.PackageLoader("bdlearn.teaching.exports")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters["html"] = platform_html
    return _printable(templates.get_template(template).render(values)).encode()


def _printable(text: str) -> str:
    """XML cannot hold a control character, even escaped, so it gets that character's picture."""
    return NOT_IN_XML.sub(lambda bad: chr(0x2400 + ord(bad[0])) if bad[0] < " " else "\ufffd", text)


def platform_html(text: object) -> str:
    """HTML in which the platform's MathJax finds each formula, and its other filters find nothing."""
    hidden = FORMULA.sub(lambda formula: f"\x01{formula[0].encode().hex()}\x01", _printable(str(text)))
    page = str(markdown(hidden)).strip().replace("<table>", '<table border="1" cellpadding="4">')
    pieces, in_code = re.split(r"(<[^>]*>|\x01\w+\x01)", page), False
    for place, piece in enumerate(pieces):
        if piece.startswith("<"):
            in_code = piece.startswith("<code")
        elif piece.startswith("\x01"):
            typed = html.escape(bytes.fromhex(piece[1:-1]).decode(), quote=False)
            pieces[place] = _inert(typed) if in_code else re.sub(r"^\$([^$]+)\$$", r"\\(\1\\)", typed)
        else:
            pieces[place] = _inert(piece)
    return "".join(pieces)


def _inert(text: str) -> str:
    # Moodle's filters read the HTML as written: they would replace @@PLUGINFILE@@, and draw the "(n)" of
    # print(n) as a thumb. MathJax reads what is shown, but no delimiter that an element cuts in two.
    text = re.sub(r"[-@(){]", lambda sign: f"&#{ord(sign[0])};", text)
    return re.sub(r"[$\\]", r"<span>\g<0></span>", text)
