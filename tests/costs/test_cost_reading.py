import io
import zipfile
from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from bdlearn.costs import cells, reading, sheets
from bdlearn.costs.cells import Ambiguous
from bdlearn.costs.reading import read_costs
from bdlearn.support.errors import BdlearnError

EXPECTED = [
    ("007", "2024-12", 1250.5),
    ("007", "2025-01", 1300.0),
    ("NA", "2024-12", 2.25),
    ("NA", "2025-01", 2.5),
]
LONG = "part,month,cost\n007,2024-12,1250.5\n007,2025-01,1300\nNA,2024-12,2.25\nNA,2025-01,2.5\n"
DECEMBER, JANUARY = datetime(2024, 12, 31), datetime(2025, 1, 2)


def read(content, **choices):
    return read_costs(content.encode() if isinstance(content, str) else content, "costs", choices)


def rows(content, **choices):
    costs = read(content, **choices).costs
    return list(zip(costs["part"], costs["month"].dt.strftime("%Y-%m"), costs["cost"], strict=True))


def workbook(**tables):
    book = Workbook()
    for title, table in tables.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


WIDE_SHEET = [["Costs"], [], ["Part", DECEMBER, JANUARY], ["007", 1250.5, 1300], ["NA", 2.25, "2,5"]]
FILES = {
    "long": LONG,
    "an empty corner": ",Dec-24,Jan-25\n007,1250.5,1300\nNA,2.25,２．５",
    "utf-16": LONG.encode("utf-16"),
    "a row a part": "SKU,Description,Dec 2024,Jan 2025,Total\n007,Axle,1250.5,1300,9\nNA,,2.25,2.5,9\nTotal,,9,9,9",
    "a row a month": "Month,007,NA,Total\n2025-01,1300,2.5,9\n2024-12,1250.5,2.25,9\nTotal,9,9,9",
    "an unheaded index": ",month,007,NA\n0,2024-12,1250.5,2.25\n1,2025-01,1300,2.5",
    "continental": "Export\n\nUnit price (EUR);Date;Part No.\n1.250,50 €;31.12.2024;007\n1.300;02.01.2025;007\n"
    ";;\n2,25;01.12.2024;NA\n2,5;01.01.2025;NA\nSource: purchasing",
    "year apart": "item,year,month,price\n007,2024,12,1250.5\n007,2025,Jan,1300\nNA,2024,December,2.25\nNA,2025,1,2.5",
    "workbook": workbook(readme=[["Ask Ann"]], costs=WIDE_SHEET),
}


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_table(name):
    assert rows(FILES[name]) == EXPECTED


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y/%m", "%Y%m", "%Y%m%d", "%YM%m", "%m/%Y", "%b-%y", "%B %Y", "%d-%b-%y", "%b %d, %Y"]
        + ["%Y-%m-%dT23:00:00-05:00", "%A, %d %B %Y", "%Y %b", "%Y-%b-%d", "%d/%m/%Y", "%m/%d/%y", "%y-%m-%d"]
    ),
)
def test_a_date_is_read_rightly_or_asked_about(day, form):
    written = day.strftime(form)
    try:
        found = [cells.read_months({written: "Row 2"}, {})]
    except Ambiguous as question:
        assert form in ("%d/%m/%Y", "%m/%d/%y", "%y-%m-%d")
        found = [cells.read_months({written: "Row 2"}, {"dates": order}) for order in question.options]
    assert {written: day.replace(day=1)} in found


@given(st.integers(-(10**10), 10**10), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_an_amount_in_cents_is_read_in_any_convention(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert cells.read_amounts({written: "Row 2"}, {}) == {written: cents / 100}


@given(st.text("0123456789-/.,: eE()JanM²٣", max_size=14))
def test_no_cell_crashes_the_readers(written):
    for reader in (cells.read_months, cells.read_amounts):
        try:
            assert written in reader({written: "Row 2"}, {})
        except BdlearnError as error:
            assert "Row 2" in str(error)


@pytest.mark.parametrize(
    ("content", "topic", "answers"),
    [
        (
            "part,date,cost\nA,01/02/2024,5",
            "dates",
            {"day first": ("2024-02", 5), "month first": ("2024-01", 5)},
        ),
        (
            "part;date;cost\nA;2024-02;1.234",
            "numbers",
            {"decimal point": ("2024-02", 1.234), "decimal comma": ("2024-02", 1234)},
        ),
        (
            "part,date,cost,price\nA,2024-02,5,6",
            "cost",
            {"cost (column 3)": ("2024-02", 5), "price (column 4)": ("2024-02", 6)},
        ),
        ("part,date,total cost\nA,2024-02,5", "cost", {"total cost (column 3)": ("2024-02", 5)}),
        (
            workbook(
                **{
                    name: [["part", "date", "cost"], ["A", JANUARY, cost]]
                    for name, cost in [("a", 1.234), ("b", 2)]
                }
            ),
            "sheet",
            {"a": ("2025-01", 1.234), "b": ("2025-01", 2)},
        ),
    ],
    ids=["dates", "numbers", "two costs", "no cost", "sheets"],
)
def test_doubt_gets_a_question(content, topic, answers):
    with pytest.raises(Ambiguous) as raised:
        read(content)
    assert (raised.value.topic, raised.value.options) == (topic, list(answers))
    for option, answer in answers.items():
        assert rows(content, **{topic: option}) == [("A", *answer)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("part,month,cost\n", "no costs"),
        (LONG + "A,soon,5", 'Row 6: "soon" is not a month'),
        ("part,month,cost\nA,2025-01,ask", 'Most costs are not numbers.*"ask" in row 2'),
        (LONG + 'A,2025-01,"2,5"', "Row 6.*does not fit the numbers"),
        (LONG + "A,13/01/2025,5\nB,01/13/2025,5", "Row 7.*does not fit the dates"),
        (LONG + ",2025-01,5", "Row 6: each cost needs a part"),
        (LONG + "A,2052-01,5", "Row 6.*over a year after"),
        (LONG + "A,2025-01,€5\nB,2025-01,£5", "several currencies"),
        ("part,2024-11,Dez 2024,2025-01\nA,1,2,3", '"Dez 2024" is not a month'),
        ("month,A,,B\n2025-01,1,2,3", "needs a part"),
        (workbook(a=[["part", "month", "cost"], ["A", 2025.1, 5]]), "not a month"),
        (workbook(a=WIDE_SHEET)[:900], "cannot be opened"),
        (b"\xd0\xcf\x11\xe0 an old .xls file", "Save it as .xlsx"),
    ],
    ids=lambda value: "file" if isinstance(value, bytes) else value[-20:],
)
def test_a_fault_is_named(content, message):
    with pytest.raises(BdlearnError, match=message):
        read(content)


def test_invoices_of_one_month_are_weighted_and_credit_notes_set_aside():
    file = read(
        "part,date,cost,qty\nA,2025-01-03,10,1\nA,2025-01-20,20,3\nA,2025-01-21,(20),3\nB,2025-01-03,0,\nC,2025-01,n/a,"
    )
    assert file.costs["cost"].tolist() == [17.5, 0]
    assert file.costs["quantity"][0] == 4 and pd.isna(file.costs["quantity"][1])
    assert '"C"' in file.notes[0] and "repeat" in file.notes[1]


def test_an_unreadable_cell_is_reported_and_spares_the_rest():
    content = LONG + "007,2025-02,#DIV/0!"
    assert rows(content) == EXPECTED
    assert '"#DIV/0!" in row 6' in read(content).notes[0]


def test_a_wrong_recorded_size_does_not_cut_a_sheet_short():
    with (
        zipfile.ZipFile(io.BytesIO(workbook(a=WIDE_SHEET))) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        assert b'"A1:C5"' in old.read("xl/worksheets/sheet2.xml")
        for member in old.namelist():
            new.writestr(member, old.read(member).replace(b'"A1:C5"', b'"A1:B4"'))
    assert rows(file.getvalue()) == EXPECTED


@pytest.mark.parametrize(
    ("module", "limit"),
    [(reading, "MAX_PARTS"), (reading, "MAX_COSTS"), (sheets, "MAX_CELLS"), (sheets, "MAX_UNPACKED")],
)
def test_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(BdlearnError, match="limit"):
        read(FILES["workbook"])
