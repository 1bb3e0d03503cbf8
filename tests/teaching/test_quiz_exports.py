"""The exports are read back as Moodle's and Canvas's importers read them, and compared with the bank."""

import html
import io
import re
import zipfile
from collections import namedtuple
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from bdlearn.cli import main
from bdlearn.study.bank import module_questions
from bdlearn.study.questions import Option, Posed
from bdlearn.support import course
from bdlearn.support.markdown import markdown
from bdlearn.teaching.exports import quizzes

Read = namedtuple("Read", "name ask options right explanation")  # options is {HTML: feedback}
PLATFORMS = pytest.mark.parametrize("platform", ["moodle", "qti"])
SUM = """[[question]]
id = "own.sum"
topics = []
ask = "What is {a} + 10?"
numbers = { a = "integer(1, 30)" }
format = "${:.0f}"
right = { value = "a + 10", why = "Add {a}." }
wrong = [{ value = "a - 10", why = "Subtracted." }, { value = "a * 100", why = "Multiplied." }]
"""


def read_moodle(content):
    """Groups, each of which gives a student one question. A question falls in the last category named."""
    assert content.startswith(b"<?xml")
    # Outside CDATA, Moodle's parser loses white space that stands alone between two entities.
    content = re.sub(rb"(?s)(<!\[CDATA\[.*?]]>)|(&#?\w+;)\s+(?=&)", rb"\1\2", content)
    groups = {}
    for question in ElementTree.fromstring(content):
        if question.get("type") == "category":
            context, top, _, *group = re.split("(?<!/)/(?!/)", question.findtext("category/text"))
            assert (context, top) == ("$course$", "top") and len(group) <= 1
            continue
        assert (question.get("type"), question.findtext("single")) == ("multichoice", "true")
        assert question.find("questiontext").get("format") == "html"
        answers = question.findall("answer")
        assert sorted(answer.get("fraction") for answer in answers) == ["0", "0", "100"]
        read = Read(
            question.findtext("name/text"),
            question.findtext("questiontext/text"),
            {answer.findtext("text"): answer.findtext("feedback/text") for answer in answers},
            question.findtext("answer[@fraction='100']/text"),
            question.findtext("generalfeedback/text"),
        )
        groups.setdefault(group[0] if group else read.name, []).append(read)
    return list(groups.values())


def read_qti(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    name = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    quiz = ElementTree.fromstring(archive.read(name))
    for element in quiz.iter():
        element.tag = element.tag.removeprefix("{http://www.imsglobal.org/xsd/ims_qtiasiv1p2}")
    idents = [part.get("ident") for part in quiz.iter() if part.tag in ("item", "section")]
    assert len(set(idents)) == len(idents)
    entries = list(quiz.find("assessment/section"))
    for group in (entry for entry in entries if entry.tag == "section"):
        assert group.findtext("selection_ordering/selection/selection_number") == "1"
    return [[read_item(item) for item in entry.iter("item")] for entry in entries]


def read_item(item):
    fields = {field[0].text: field[1].text for field in item.iter("qtimetadatafield")}
    assert fields == {"question_type": "multiple_choice_question", "points_possible": "1"}
    assert all(text.get("texttype") == "text/html" for text in item.iter("mattext"))
    texts = {part.get("ident"): part.findtext(".//mattext") for part in item.iter() if part.get("ident")}
    weights, feedback = {}, {}
    for condition in item.iter("respcondition"):
        if choice := condition.findtext("conditionvar/varequal"):
            weights[choice] = condition.findtext("setvar")  # a later condition overrules an earlier one
            for shown in condition.iter("displayfeedback"):
                assert not re.search("general|all|wrong|correct|solution|_I?C$", shown.get("linkrefid"), re.I)
                feedback.setdefault(texts[choice], texts[shown.get("linkrefid")])
    [right] = [texts[choice] for choice, weight in weights.items() if weight == "100"]
    ask = item.findtext("presentation/material/mattext")
    return Read(item.get("title"), ask, feedback, right, texts["general_fb"])


READERS = {"moodle": read_moodle, "qti": read_qti}


def seen(page):
    return html.unescape(re.sub("<[^>]*>", "", str(page))).strip()


def quizzed(text):
    return seen(markdown(text))


def export(tmp_path, platform, *arguments):
    assert main(["export", platform, *map(str, arguments), "--out", str(tmp_path / "out")]) == 0
    return (tmp_path / "out").read_bytes()


def own_course(tmp_path, **files):
    (tmp_path / "questions").mkdir()
    for name, text in files.items():
        (tmp_path / "questions" / f"{name}.toml").write_text(text, encoding="utf-8")
    return tmp_path


def read_back(platform, text):
    options = (Option(why=text, text=text), Option("why b", "option b"), Option("why c", "option c"))
    written = getattr(quizzes, platform)("A/B <&>", [[Posed('a/"b"', ("<t>",), "", text, options, 0)]])
    [[read]] = READERS[platform](written)
    assert read.name == 'a/"b"' and read.ask == read.right == read.options[read.right] == read.explanation
    return read.ask


@pytest.mark.slow
@PLATFORMS
@pytest.mark.parametrize("module", [module for module in course.modules() if module_questions(module)])
def test_a_modules_export_holds_what_its_quiz_shows(tmp_path, platform, module):
    groups = READERS[platform](export(tmp_path, platform, module, "--draws", 2))
    for question, group in zip(module_questions(module), groups, strict=True):
        assert len(group) == (2 if question.generated else 1)
        for posed, read in zip(quizzes.versions(question, 2, "0"), group, strict=True):
            right = posed.options[posed.key] if question.generated else question.right
            assert read.name.startswith(question.id)
            assert seen(read.ask).startswith(quizzed(question.vignette))
            assert seen(read.ask).removeprefix(quizzed(question.vignette)).strip() == quizzed(posed.ask)
            assert (seen(read.right), seen(read.explanation)) == (quizzed(right.text), quizzed(right.why))
            assert {seen(text): seen(why) for text, why in read.options.items()} == {
                quizzed(option.text): quizzed(option.why) for option in posed.options
            }


@PLATFORMS
def test_each_draw_is_different_and_has_its_own_key_and_mistakes(tmp_path, platform):
    root = own_course(tmp_path, week_1=SUM, week_10="")
    [group] = READERS[platform](export(tmp_path, platform, "Week_1", "--course", root, "--draws", 12))
    drawn = [int(re.search(r"\d+", seen(read.ask))[0]) for read in group]
    assert len(set(drawn)) == 12
    for a, read in zip(drawn, group, strict=True):
        reasons = {f"${a + 10}": f"Add {a}.", f"${a - 10}": "Subtracted.", f"${a * 100}": "Multiplied."}
        assert {seen(text): seen(why) for text, why in read.options.items()} == reasons
        assert seen(read.right) == f"${a + 10}"
    assert len({list(read.options).index(read.right) for read in group}) > 1


def test_a_question_with_few_versions_gives_those_and_says_so(tmp_path, capsys):
    root = own_course(tmp_path, few=SUM.replace("(1, 30)", "(1, 2)"))
    [group] = read_moodle(export(tmp_path, "moodle", "few", "--course", root))
    assert len(group) == 2 and "own.sum: found only 2 of 5" in capsys.readouterr().out


@PLATFORMS
def test_the_bytes_depend_on_the_seed_and_not_on_how_the_module_is_named(tmp_path, platform):
    root = own_course(tmp_path, **{"07_sums": SUM})
    same = {export(tmp_path, platform, name, "--course", root) for name in ("7", "07", "07_sums.toml")}
    assert len(same) == 1 and export(tmp_path, platform, "7", "--course", root, "--seed", 1) not in same
    if platform == "qti":
        assert {entry.date_time[0] for entry in zipfile.ZipFile(tmp_path / "out").infolist()} == {1980}


@PLATFORMS
@pytest.mark.parametrize(
    "text",
    [
        "x[y[0]]> 1 & a<b <script>alert(1)</script> <![CDATA[",
        "from $5 to $6, or $5-$6, in US$ or A$",
        "profit ($) against cost ($), in $/EUR or EUR/$",
        r"\$x\$ and $$ and \\(x\\) and \\[y\\]",
        "`a` `b` (c) *d* < e",
        "`$x$`, and $5 for `y$`",
        "```python\nprint(n)\nre.sub(r'\\(', '$a$', s)\n```",
        "@@PLUGINFILE@@ {1:MC:=a~b} {mlang en} :-) (y) 8-o",
    ],
)
def test_text_stays_text(platform, text):
    page = read_back(platform, text)
    assert seen(page) == quizzed(text)
    assert not re.search(r"@@|\$\$|\\[(\[]|[({]|:-|8-|<script", page)
    assert not any(re.search(r"\$\$|\\[(\[]", run) for run in BeautifulSoup(page, "html.parser").strings)


@PLATFORMS
@given(
    st.text(st.sampled_from("ab <>&]\"'@({\\\n\r\x00\x01\x1b\x7f\uffff€😀") | st.characters(), max_size=20)
)
def test_any_text_gives_a_file_that_parses(platform, text):
    read_back(platform, f"x{text}")


@PLATFORMS
def test_formulas_get_the_delimiters_of_mathjax(platform):
    page = read_back(platform, r"Is $a_1 * b_2 * c < \{1\}$ worth $5? $$\frac{1}{2}$$")
    assert r"Is \(a_1 * b_2 * c &lt; \{1\}\) worth <span>$</span>5? $$\frac{1}{2}$$" in page


def test_a_control_character_is_shown():
    assert seen(read_back("moodle", "a\x00b\x1b")) == "a␀b␛"


@PLATFORMS
@pytest.mark.parametrize(
    ("file", "arguments", "message"),
    [
        (SUM, ["other"], "They are: own."),
        (SUM, ["own", "--draws", "0"], "--draws must be"),
        (SUM, ["own", "--course", "nowhere"], "nowhere has no questions"),
        (SUM, ["own", "--out", "nowhere/out"], "there is no folder nowhere"),
        (SUM, ["own", "--out", "questions"], "names a folder"),
        (SUM, ["own", "--out", "questions/own.toml"], "a question file"),
        ("", ["own"], "no quiz questions"),
        (SUM + SUM, ["own"], "2 questions with the id own.sum"),
        (SUM[:-9], ["own"], "own.toml is not valid TOML"),
        (SUM.replace("[[question]]", "[question]"), ["own"], "[[question]]"),
        (SUM.replace("a - 10", "b - 10"), ["own"], "own.sum"),
        (SUM.replace("a - 10", "range(29)[a]"), ["own", "--draws", "30"], "own.sum"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_the_old_file(
    tmp_path, monkeypatch, capsys, platform, file, arguments, message
):
    monkeypatch.chdir(own_course(tmp_path, own=file))
    (tmp_path / "out").write_text("old")
    assert main(["export", platform, "--course", ".", "--out", "out", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert (tmp_path / "out").read_text() == "old" and (tmp_path / "questions/own.toml").read_text() == file


def test_a_wrong_module_lists_the_modules(tmp_path, capsys):
    assert main(["export", "moodle", "99", "--out", str(tmp_path / "out")]) == 1
    assert "07_training_evaluation" in capsys.readouterr().err and not list(tmp_path.iterdir())
