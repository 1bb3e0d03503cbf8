"""Whatever people and spreadsheets do to a platform's files, the same students get the same grades."""

import csv
import io
import random
import re
import unicodedata
from dataclasses import dataclass, field

import pytest
from classroom import Classroom, notebook, zipped
from openpyxl import Workbook


@dataclass
class Person:
    first: str
    last: str
    number: str  # the university's
    key: str  # the platform's
    login: str
    score: int | None

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def work(self):
        slips = {4: {}, 3: {"rate": 5}, 1: {"years": 1}, 0: {"rate": 5, "years": 1}}[self.score]
        return notebook(note=self.login, **slips)


CLASS = [
    Person("Mara", "Quill", "004101", "7001", "mquill", 4),
    Person("Noé", "Otera-Lind", "004102", "7002", "n.otera", 3),
    Person("Pia", "van Tol", "004103", "7003", "p_tol", 1),
    Person("Mara", "O'Weiß", "004104", "7004", "00123", 0),
    Person("Tom", "Quill", "004105", "7005", "tq5", None),
]
PRESENT = [person for person in CLASS if person.score is not None]
WORKSHEETS = {
    "en": "Identifier|Full name|Email address|Status|Grade|Maximum Grade|Grade can be changed|"
    "Last modified (grade)|Feedback comments|Participant |Submitted for grading|Yes|12.00",
    "de": "ID|Vollständiger Name|E-Mail-Adresse|Status|Bewertung|Bestwertung|Bewertung kann geändert werden|"
    "Zuletzt geändert (Bewertung)|Feedback als Kommentar|Teilnehmer/in|Zur Bewertung abgegeben|Ja|12,00",
    # Made-up headings, for a language of which bdlearn knows no word.
    "other": "識別|氏名|メール|状態|評点|最大評点|変更可能|最終更新日時 (評定)|コメント|参加者|提出済み|はい|12.00",
}


def moodle(language, blind=False):
    *header, participant, status, yes, most = WORKSHEETS[language].split("|")
    rows = [
        [participant + p.key, p.name, f"{p.login}@example.edu", status, "", most, yes, "-", "- see me"]
        for p in CLASS
    ]
    for row in rows if blind else []:
        row[1] = f"{row[0]} ({row[1]})"
    shown = participant.strip().replace("/", "")
    files = {f"{shown if blind else p.name}_{p.key}_assignsubmission_file/hw.ipynb": p.work for p in PRESENT}
    return Case(
        "Moodle", [header, *rows], files, header[0], header[4], {participant + p.key: p for p in PRESENT}
    )


def canvas():
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Notes", "HW (55)", "Current Score"]
    rows = [[f"{p.last}, {p.first}", p.key, p.number, p.login, "A", "- see me", "", "80"] for p in CLASS]
    settings = [
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", *[""] * 5, "12", "(read only)"],
    ]
    test_student = ["Student, Test", "9999", "", "4c96" * 10, "A", "", "", ""]
    files = {
        re.sub(r"\W", "", p.last + p.first).lower() + f"_{p.key}_88{p.key}_hw.ipynb": p.work for p in PRESENT
    }
    return Case(
        "Canvas",
        [header, *settings, *rows, test_student],
        files,
        "ID",
        "HW (55)",
        {p.key: p for p in PRESENT},
    )


def blackboard():
    header = [
        "Last Name",
        "First Name",
        "Username",
        "Student ID",
        "HW [Total Pts: 12 Score] |33",
        "Grading Notes",
    ]
    rows = [[p.last, p.first, p.login, p.number, "Needs Grading", "- see me"] for p in CLASS]
    files = {}
    for p in PRESENT:
        stem = f"HW_1_{p.login}_attempt_2031-03-04-21-05-09"
        files |= {f"{stem}_hw.ipynb": p.work, f"{stem}.txt": f"Name: {p.name} ({p.login})\n".encode()}
    return Case("Blackboard", [header, *rows], files, "Username", header[4], {p.login: p for p in PRESENT})


def brightspace(joined=False):
    header = ["OrgDefinedId", "Last Name", "First Name", "HW Points Grade <Numeric MaxPoints:12>"]
    header += ["Remark Text Grade", "End-of-Line Indicator"]
    table = [header, *([f"#A{p.number}", p.last, p.first, "", "- see me", "#"] for p in CLASS)]
    files = {f"5{p.key}-9200 - {p.name} - Mar 4, 2031 905 PM - hw.ipynb": p.work for p in PRESENT}
    if joined:  # and an export without names
        files = {f"5{p.key}-9200 - A{p.number}_{p.name}_Mar 4, 2031 905 PM_hw.ipynb": p.work for p in PRESENT}
        table = [row[:1] + row[3:] for row in table]
    files["index.html"] = b""
    return Case("Brightspace", table, files, header[0], header[3], {f"#A{p.number}": p for p in PRESENT})


def class_list(path):
    table = [["Student ID", "First name", "Last name", "Email"]]
    table += [[p.number, p.first, p.last, f"{p.login}@example.edu"] for p in CLASS]
    return Case("", table, {path(p): p.work for p in PRESENT})


def gradescope():
    case = class_list(lambda p: f"submission_{p.key}/hw.ipynb")
    case.files["submission_metadata.yml"] = "".join(
        f"submission_{p.key}:\n  :submitters:\n  - :name: {p.name}\n    :sid: '{p.number}'\n" for p in PRESENT
    ).encode()
    return case


@dataclass
class Case:
    platform: str
    table: list
    files: dict
    id_heading: str = ""
    grade_heading: str = ""
    expected: dict = field(default_factory=dict)
    above: list = field(default_factory=list)
    style: dict = field(default_factory=dict)
    encoding: str = "utf-8"
    is_workbook: bool = False


CASES = {
    "Canvas": canvas,
    "Moodle": lambda: moodle("en"),
    "Moodle, blind": lambda: moodle("en", blind=True),
    "Moodle, German": lambda: moodle("de"),
    "Moodle, German, blind": lambda: moodle("de", blind=True),
    "Moodle, other": lambda: moodle("other"),
    "Moodle, other, blind": lambda: moodle("other", blind=True),
    "Blackboard": blackboard,
    "Brightspace": brightspace,
    "Brightspace, joined": lambda: brightspace(joined=True),
    "Gradescope": gradescope,
    "ids and names": lambda: class_list(lambda p: f"{p.number}_{p.last}_{p.first}_hw1_2031.ipynb"),
    "a folder each": lambda: class_list(lambda p: f"{p.name}/week 7/hw.ipynb"),
    "emails": lambda: class_list(lambda p: f"{p.login}@example.edu.ipynb"),
}


# What happens to the table.


def another_separator(case, rng):
    case.style["delimiter"] = rng.choice(";\t|")


def everything_quoted(case, rng):
    case.style["quoting"] = csv.QUOTE_ALL


def other_line_ends(case, rng):
    case.style["lineterminator"] = rng.choice("\n\r")


def another_encoding(case, rng):
    is_western = "識別" not in case.table[0]
    case.encoding = rng.choice(["utf-8-sig", "utf-16", "cp1252" if is_western else "utf-16"])


def saved_as_a_workbook(case, rng):
    case.is_workbook = True


def a_title(case, rng):
    case.above = rng.choice([[["Week 7 grades"], []], [["Group", ""], ["Exported 4 March (final)"]]])


def headings_in_another_case(case, rng):
    case.table[0] = list(map(rng.choice([str.upper, str.lower]), case.table[0]))


def rows_sorted(case, rng):
    case.table[1:] = rng.sample(case.table[1:], len(case.table) - 1)


def columns_moved(case, rng):
    if "識別" not in case.table[0]:  # where no heading is known, the order is all there is
        order = rng.sample(range(len(case.table[0])), len(case.table[0]))
        case.table = [[row[at] for at in order] for row in case.table]


def leading_zeros_lost(case, rng):
    case.table = [[str(int(cell)) if cell.isdigit() else cell for cell in row] for row in case.table]


def a_group_column(case, rng):
    case.table = [[*row, f"Team {n}" if n else "group"] for n, row in enumerate(case.table)]


def an_empty_column(case, rng):
    case.table = [["", *row] if case.above else [*row, ""] for row in case.table]


def the_header_repeated(case, rng):
    case.table.insert(3, case.table[0])


def a_row_of_totals(case, rng):
    first = next(at for at, cell in enumerate(case.table[0]) if cell)
    case.table.append(["Total" if at == first else "" for at in range(len(case.table[0]))])


def empty_rows(case, rng):
    for _ in range(3):
        case.table.insert(rng.randrange(1, len(case.table)), rng.choice([[], [""] * len(case.table[0])]))


# What happens to the download.


def accents_decomposed(case, rng):
    case.files = {unicodedata.normalize("NFD", name): content for name, content in case.files.items()}


def a_browser_added_txt(case, rng):
    case.files = {re.sub(r"ipynb$", rng.choice(["ipynb.txt", "IPYNB"]), n): c for n, c in case.files.items()}


def students_zipped_their_work(case, rng):
    case.files = dict(
        (re.sub(r"(?i)\.ipynb.*", ".zip", name), zipped({"work/a.ipynb": content, "work/x.csv": ""}))
        if re.search(r"(?i)\.ipynb", name) and rng.random() < 0.5
        else (name, content)
        for name, content in case.files.items()
    )


def opened_in_jupyter(case, rng):
    for folder in {name.rpartition("/")[0] for name in case.files}:
        case.files[f"{folder}/.ipynb_checkpoints/hw-checkpoint.ipynb".lstrip("/")] = notebook()


def put_in_a_folder(case, rng):
    folder = rng.choice(["submissions", "FIN301-Week 7-5501", "Downloads/week 7 (1)"])
    case.files = {f"{folder}/{name}": content for name, content in case.files.items()}


def packed_on_a_mac(case, rng):
    forks = {"__MACOSX/" + "/._".join(name.rpartition("/")[::2]): b"\0\5" for name in case.files}
    case.files |= forks | {".DS_Store": b"\0", "Thumbs.db": b"\0"}


def zipped_again(case, rng):
    case.files = {"download.zip": zipped(case.files)}


def in_another_order(case, rng):
    case.files = dict(rng.sample(sorted(case.files.items()), len(case.files)))


CHANGES = [
    *(another_separator, everything_quoted, other_line_ends, another_encoding, saved_as_a_workbook, a_title),
    *(
        rows_sorted,
        columns_moved,
        headings_in_another_case,
        leading_zeros_lost,
        a_group_column,
        an_empty_column,
    ),
    *(the_header_repeated, a_row_of_totals, empty_rows, accents_decomposed, a_browser_added_txt),
    *(students_zipped_their_work, opened_in_jupyter, put_in_a_folder, packed_on_a_mac, zipped_again),
    in_another_order,
]


def saved(case):
    rows = case.above + case.table
    if case.is_workbook:
        book, file = Workbook(), io.BytesIO()
        for row in rows:
            book.active.append(
                [int(cell) if re.fullmatch(r"[1-9]\d*", cell) else cell or None for cell in row]
            )
        book.create_sheet("Notes").append(["Remember the deadline"])
        book.save(file)
        return file.getvalue()
    text = io.StringIO()
    csv.writer(text, **case.style).writerows(rows)
    return text.getvalue().encode(case.encoding)


def imported(case, path):
    """The grades that the platform would take from the file, which it must find in its own format."""
    content = path.read_bytes()
    text = content.decode(
        "utf-16" if content.startswith(b"\xff") and case.platform == "Blackboard" else "utf-8-sig"
    )
    other = {"Canvas": ";", "Blackboard": "\t"}.get(case.platform, ",")
    header, *rows = csv.reader(io.StringIO(text), delimiter=other if other in text else ",")
    folded = [cell.upper() for cell in header]
    if case.platform == "Canvas":
        assert header[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        assert "Points Possible" in rows.pop(0)[0]
    if case.platform == "Brightspace":
        assert folded[-1] == "END-OF-LINE INDICATOR"
    assert case.platform == "Moodle" or "GROUP" not in folded
    assert all("- see me" in row for row in rows)
    who, grade = folded.index(case.id_heading.upper()), folded.index(case.grade_heading.upper())
    return {row[who]: float(row[grade].replace(",", ".")) for row in rows}


def check(room, name, seed):
    rng, case = random.Random(f"{name} {seed}"), CASES[name]()
    changes = [change for change in CHANGES if seed and rng.random() < 0.35]
    for change in changes:
        change(case, rng)
    download = room.folder(case.files) if rng.random() < 0.5 else room.zip(case.files)
    room.run(download, roster=saved(case))
    done = [change.__name__ for change in changes]
    people = {text.lstrip("0"): p for p in CLASS for text in (p.key, p.number, f"A{p.number}", p.login)}
    scores = {people.get(row["student"].lstrip("0"), CLASS[0]).login: row["score"] for row in room.rows}
    assert scores == {p.login: "" if p.score is None else str(p.score) for p in CLASS}, done
    assert len(room.rows) == len(CLASS) and not any(row["needs_a_look"] for row in room.rows), done
    if case.platform:
        grades = imported(case, room.out / "upload.csv")
        assert grades == {key: 2 * person.score for key, person in case.expected.items()}, done


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 6))])
@pytest.mark.parametrize("name", CASES)
def test_the_same_students_get_the_same_grades(tmp_path, monkeypatch, name, seed):
    check(Classroom(tmp_path, monkeypatch), name, seed)
