import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from bdlearn.support.errors import BdlearnError
from bdlearn.support.tabular import inert, number, parse_table, read_table, table_text

CELLS = st.text('abéÖ€01 ,;\t"\n=', max_size=8).map(str.strip)


def parse(content):
    return parse_table(content, "list.csv", {"studentid", "name"}.__contains__)


@given(
    st.lists(st.tuples(CELLS.filter(bool), CELLS).map(list), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([[], [["Name"], []], [["Class list", ""], ["", ""]]]),
    st.sampled_from([["student id", "name"], ["STUDENT_ID ", "Name"]]),
)
def test_however_a_table_is_saved_the_same_rows_come_back(rows, separator, encoding, above, header):
    table = parse(table_text([*above, header, [], *rows, ["", ""]], separator).encode(encoding))
    assert (table.columns("name", "studentid"), list(table.rows.values())) == ([1, 0], rows)


def test_rows_are_numbered_as_a_spreadsheet_shows_them_and_padded():
    assert parse(b"sep=;\nname;student id\n\nAl\nname;student id\nBo;2;;\n").rows == {
        4: ["Al", ""],
        6: ["Bo", "2"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name,student id\nQuill, Mara,1\n", "row 2 has more cells"),
        (b'name,student id\n"Mara,1\nAl,2\n', "row 2: check the quotation marks"),
        (b"PK\x03\x04", "is a workbook"),
        (b"\x89PNG\0\0\x81\x8d\x90", "not a text table"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(content, message):
    with pytest.raises(BdlearnError, match=message):
        parse(content)


def test_a_workbook_is_read_as_a_spreadsheet_shows_it(tmp_path):
    def read():
        book.save(tmp_path / "list.xlsx")
        return read_table(tmp_path / "list.xlsx", {"studentid", "name"}.__contains__)

    book = Workbook()
    for row in (["Class list"], ["Student ID", "Name"], [7, "Quill, Mara"], [123456789012, " Al"]):
        book.active.append(row)
    book.active["A3"].number_format = "000"
    book.create_sheet("Notes").append(["Ask", "about the room"])
    assert read().rows == {3: ["007", "Quill, Mara"], 4: ["123456789012", " Al"]}
    book.copy_worksheet(book.active)
    with pytest.raises(BdlearnError, match="a table on each of Sheet, Sheet Copy"):
        read()


def test_numbers():
    assert [number(text) for text in ("2", " 1,5 ", "-.5", "0,125", "1.25E+00")] == [
        2,
        1.5,
        -0.5,
        0.125,
        1.25,
    ]
    assert {number(text) for text in ("", "1,200", "1/2", "inf", "50%", "1 2")} == {None}


def test_formulas_are_disarmed_and_numbers_left_alone():
    assert [inert(text) for text in ("=1+1", "@x", "\t+A1", "-2", "-", "007")] == [
        "'=1+1",
        "'@x",
        "'\t+A1",
        "-2",
        "-",
        "007",
    ]
    assert table_text([["a;=1+1"]]) == '"a;=1+1"\r\n'
