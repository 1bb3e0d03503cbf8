import io
import zipfile
from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from bdlearn.costs import cells, reading
from bdlearn.costs.choices import Ambiguous, Choices
from bdlearn.costs.reading import read_costs
from bdlearn.support import workbooks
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


def read_cell(written, topic, **choices):
    return cells.read_column(pd.Series([written], [2]), topic, Choices(choices))[2]


def left_out(file):
    return dict(zip(file.left_out["row"], file.left_out["why"], strict=True))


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
    "a row a month, year apart": "Year,Month,007,NA\n2024,Dec,1250.5,2.25\n2025,Jan,1300,2.5",
    "an unheaded index": ",month,007,NA\n0,2024-12,1250.5,2.25\n1,2025-01,1300,2.5",
    "continental": "Export\n\nUnit price (EUR);Date;Part No.\n1.250,50 €;31.12.2024;007\n1.300;02.01.2025;007\n"
    ";;\n2,25;01.12.2024;NA\n2,5;01.01.2025;NA\nSource: purchasing",
    "year apart": "item,year,month,price\n007,2024,12,1250.5\n007,2025,Jan,1300\nNA,2024,December,2.25\nNA,2025,1,2.5",
    "wordy headings": "Item description,Date,Unit cost ex VAT,Qty invoiced\n007,2024-12-03,1250.5,1\n"
    "007,2025-01-03,1300,1\nNA,2024-12-03,2.25,4\nNA,2025-01-03,2.5,4",
    "a ledger": "Supplier,Department,Cost centre,Due date,Invoice date,Part no,Part description,Unit price,Total\n"
    "Total,Works,41,2025-03-01,2024-12-03,007,Axle,1250.5,9\nTotal,Works,41,2025-03-01,2025-01-03,007,Axle,1300,9\n"
    ",,,,,007 Total,,2550.5,18\nBP,Works,41,2025-03-01,2024-12-03,NA,Oil,2.25,9\n"
    "BP,Works,41,2025-03-01,2025-01-03,na,Oil,2.5,9\nBP Total,,,,,,,4.75,18\nAverage,,,,,,,638.8,9",
    "a pivot table": "Sum of price,,,\nItem,Dec-24,Jan-25,Average\nAxles,,,\n007,1250.5,1300,9\n"
    "007 Total,1250.5,1300,9\nNA,2.25,2.5,9\nTotal for NA,2.25,2.5,9\nAverage,9,9,9\nGrand Total,9,9,9",
    "monthly subtotals": LONG + "Sub-total,2024-12,9\n,2025-01 Total,9\nTotal cost,2025-01,9",
    "a mean beside the parts": "Month,007,NA,Average\n2024-12,1250.5,2.25,9\n2025-01,1300,2.5,9\nMean,9,9,9",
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
        found = [read_cell(written, "dates")]
    except Ambiguous as question:
        assert form in ("%d/%m/%Y", "%m/%d/%y", "%y-%m-%d")
        found = [read_cell(written, "dates", dates=order) for order in question.options]
    assert day.replace(day=1) in found


@given(st.integers(-(10**10), 10**10), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_an_amount_in_cents_is_read_in_any_convention(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_cell(written, "numbers") == cents / 100


@given(st.text("0123456789-/.,: eE()JanM²٣", max_size=14))
def test_no_cell_crashes_the_readers(written):
    for topic in ("dates", "numbers"):
        try:
            assert read_cell(written, topic) is not None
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
    assert raised.value.topic == topic and set(answers) <= set(raised.value.options)
    for option, answer in answers.items():
        assert rows(content, **{topic: option}) == [("A", *answer)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("month\n2025-01", "cannot be read"),
        ("part,month,cost\n", "no header with costs"),
        ("part,month,cost\nA,2025-01,ask", 'cost is not a number.*row 2.*"ask"'),
        (LONG + 'A,2025-01,"2,5"', "Row 6.*does not fit the numbers"),
        (LONG + "A,13/01/2025,5\nB,01/13/2025,5", "Row 7.*does not fit the dates"),
        (LONG + "A,2025-01,€5\nB,2025-01,£5", "several currencies"),
        ("part,month,cost\nA,2025-01,5\n,2025-02,5\n,2025-03,5", "no part's name.*row 3"),
        ("part,month,cost\n1.23457E+11,2025-01,5\n1.23457E+11,2025-01,90", "rounded the part's number"),
        (workbook(a=[["part", "month", "cost"], ["A", 2025.1, 5]]), "no month"),
        (workbook(a=WIDE_SHEET)[:900], "cannot be opened"),
        (b"\xd0\xcf\x11\xe0 an old .xls file", "Save it as .xlsx"),
    ],
    ids=lambda value: "file" if isinstance(value, bytes) else value[-20:],
)
def test_a_fault_is_named(content, message):
    with pytest.raises(BdlearnError, match=message):
        read(content)


def test_every_column_and_row_is_accounted_for():
    file = read("Purchases 2025\n" + FILES["a ledger"])
    assert file.notes[:2] == [
        "Taken as month: Invoice date (column 5); year: none; part: Part no (column 6); cost: Unit price (column 8); "
        "quantity: none; currency: none; spellings: one part.",
        "Columns left out: Supplier (column 1); Department (column 2); Cost centre (column 3); Due date (column 4); "
        "Part description (column 7); Total (column 9).",
    ]
    assert left_out(file) == {
        1: "above the header",
        5: "a total or remark",
        8: "a total or remark",
        9: "a total or remark",
    }
    assert "Dez 2024 (column 3)" in read("part,2024-11,Dez 2024,2025-01\nA,1,2,3").notes[1]
    assert read("month,A,,B\n2025-01,1,2,3").notes[1] == "Columns left out: (column 3)."


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("007,2025-02,#DIV/0!", "not a number"),
        ("A,soon,5", "no month"),
        ("A,31/02/2025,5", "no month"),
        (",2025-01,5", "no part's name"),
        ("1.23457E+11,2025-01,5", "rounded"),
    ],
)
def test_an_unreadable_row_is_named_and_spares_the_rest(line, why):
    with pytest.warns(UserWarning, match=f"{why}.*row 6"):
        file = read(LONG + line)
    assert file.costs.equals(read(LONG).costs) and file.unread == 1
    assert file.left_out[["part", "month", "cost"]].to_numpy().tolist() == [line.split(",")]


def test_each_guess_can_be_changed():
    content = "Item,Code,Date,Due,Price,Rate,Qty,Boxes\nA,x,2025-01,2025-02,5,6,7,8"
    assert read(content).costs.iloc[0].tolist() == ["A", pd.Timestamp("2025-01"), 5, 7]
    other = {
        "part": "Code (column 2)",
        "month": "Due (column 4)",
        "cost": "Rate (column 6)",
        "quantity": "Boxes (column 8)",
    }
    assert read(content, **other).costs.iloc[0].tolist() == ["x", pd.Timestamp("2025-02"), 6, 8]
    with pytest.raises(Ambiguous, match=r"Boxes \(column 8\)"):
        read(content, quantity="Box")
    content = "part,month,cost\nTotal,2025-01,1\nTotal Quartz,2025-01,2\nBOLT,2025-01,3\nBolt,2025-02,4"
    assert set(read(content).costs["part"]) == {"Total Quartz", "BOLT"}
    changed = read(content, totals=["Total Quartz"], spellings="different parts")
    assert set(changed.costs["part"]) == {"Total", "BOLT", "Bolt"}


def test_unknown_headings_are_asked_about_in_turn():
    content, answers = "Einkauf\nArtikel;Datum;Preis\n007;31.12.2024;1,5\n007;31.01.2025;2,5", {}
    for topic, answer in [
        ("month", "Datum (column 2)"),
        ("part", "Artikel (column 1)"),
        ("cost", "Preis (column 3)"),
    ]:
        with pytest.raises(Ambiguous) as raised:
            read(content, **answers)
        answers[raised.value.topic] = answer
        assert raised.value.topic == topic
    assert rows(content, **answers) == [("007", "2024-12", 1.5), ("007", "2025-01", 2.5)]


def test_a_lines_amount_is_divided_by_its_quantity_on_request():
    content = "Item,Date,Qty,Amount\nA,2025-01,4,10\nA,2025-02,2,9\nA,2025-02,-2,-9"
    with pytest.raises(Ambiguous, match="What is each cost for"):
        read(content, cost="Amount (column 4)")
    assert rows(content, cost="Amount (column 4)", per="the whole quantity") == [("A", "2025-01", 2.5)]


def test_invoices_of_one_month_are_weighted_and_free_lines_set_aside():
    file = read(
        "part,date,cost,qty\nA,2025-01,10,1\nA,2025-01,20,3\nA,2025-01,0,3\nB,2025-01,0,\nC,2025-01,n/a,"
    )
    assert file.costs["cost"].tolist() == [17.5, 0]
    assert file.costs["quantity"][0] == 4 and pd.isna(file.costs["quantity"][1])
    assert list(left_out(file)) == [4, 6]


@pytest.mark.parametrize("month", ["2025-01", "2025-03"])
@pytest.mark.parametrize("reversal", ["-90,5", "(90),5", "90,-5", "-90,-5", "90.00 CR,5", "90-,5"])
def test_a_reversal_cancels_its_invoice(month, reversal):
    file = read(f"part,date,cost,qty\na,{month},{reversal}\nA,2025-01,90,5\nA,2025-01,9,5")
    assert file.costs[["cost", "quantity"]].to_numpy().tolist() == [[9, 5]]
    assert left_out(file) == {2: "a credit note, taken off its invoice", 3: "an invoice that was reversed"}


def test_a_return_lowers_the_quantity_and_no_credit_reaches_forward():
    file = read("part,date,cost,qty\nA,2024-12,9,-5\nA,2025-01,9,5\nA,2025-02,9,-2\nB,2025-02,9,-3")
    assert file.costs[["cost", "quantity"]].to_numpy().tolist() == [[9, 3]]
    assert left_out(file)[2] == left_out(file)[5] == "a credit note that matches no invoice"


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from("AB"), st.integers(1, 3), st.sampled_from([5, 7, -5, -7])), max_size=8)
)
def test_each_row_is_either_counted_or_listed(lines):
    lines = [("C", 1, 5), *lines]
    file = read(
        "part,month,cost,qty\n" + "\n".join(f"{part},2025-0{month},{cost},1" for part, month, cost in lines)
    )
    assert file.costs["quantity"].sum() + len(file.left_out) == len(lines)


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
    [(reading, "MAX_PARTS"), (reading, "MAX_COSTS"), (workbooks, "MAX_CELLS"), (workbooks, "MAX_UNPACKED")],
)
def test_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(BdlearnError, match="limit"):
        read(FILES["workbook"])
