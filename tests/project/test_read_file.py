"""A file as people save it gives the same table as a clean one, or a message that names the cause."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from bdlearn import BdlearnError
from bdlearn.project import read_file

ROWS = [
    ["id", "date", "name", "amount", "rate", "count"],
    ["007", datetime(2024, 3, 1), "Noé", 1200.0, 0.125, 3],
    ["012", datetime(2024, 3, 25), "Müller; Co", -4.2, None, 4],
    ["120", datetime(2024, 4, 2), "Total", 30.5, 0.05, 9],
]
EXPECTED = pd.DataFrame(ROWS[1:], columns=ROWS[0])
CLEAN = """id,date,name,amount,rate,count
007,2024-03-01,Noé,1200,0.125,3
012,2024-03-25,Müller; Co,-4.2,,4
120,2024-04-02,Total,30.5,0.05,9
"""
GERMAN = """Loans, March;;;;;
;;;;;
id;date;name;amount;rate;count
007;01.03.2024;Noé;1.200,00 €;12,5%;3

012;25.03.2024;"Müller; Co";-4,20 €;n/a;4
120;02.04.2024;Total;30,50 €;5%;9
Summe;;;1.226,30 €;;16
"""
AMERICAN = """Exported:,4/5/2024
id,date,name,amount,rate,count,
007,3/1/24,Noé,"$1,200",12.5%,3,
012,3/25/24, Müller; Co ,(4.2),#DIV/0!,4,
120,4/2/24,Total,$30.50,5.0%,9,
,,Grand total,"$1,226.30",,16,
Source: the loan system
"""
NAMED = CLEAN.replace("2024-03-01", "1-Mar-24").replace("2024-03-25", '"March 25, 2024"')
FILES = {
    "clean": CLEAN.encode(),
    "Windows-1252": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "money": AMERICAN.encode("utf-8-sig"),
    "a row of units": CLEAN.replace("count\n", "count\n,,,USD,%,items\n").encode(),
    "named months": NAMED.encode(),
    "a total with no label": f"{CLEAN},,,1226.3,,16".encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "file.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(tmp_path / "file.csv", **options)

    return read


def assert_expected(table):
    pd.testing.assert_frame_equal(table.reset_index(drop=True), EXPECTED, check_dtype=False)
    assert "".join(dtype.kind for dtype in table.dtypes) == "OMOffi"


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_table(read, name):
    assert_expected(read(FILES[name]))


def test_it_says_what_it_left_out_and_keeps_the_row_numbers(read, capsys):
    assert list(read(GERMAN).index) == [4, 6, 7]
    said = capsys.readouterr().out
    assert "header is in row 3" in said and "Left out row 8" in said and "2024-03-01" in said


def test_a_workbook(tmp_path):
    book, path = Workbook(), tmp_path / "loans.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Loans")
    for row in [["Loans"], [], *ROWS, ["Total", None, None, 1226.3, None, 16]]:
        sheet.append(row)
    book.save(path)
    assert_expected(read_file(path))
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(BdlearnError, match='sheet="Loans" or sheet="Loans Copy"'):
        read_file(path)
    assert_expected(read_file(path, sheet="Loans"))


@pytest.mark.parametrize(
    ("content", "option", "value"),
    [
        ("a;b\nx;1.234\ny;2.500", {"numbers": "decimal comma"}, 1234),
        ('a,b\nx,"1,234"\ny,7', {"numbers": "decimal point"}, 1234),
        ("a,b\nx,01/02/2024\ny,01/03/2024", {"dates": "day first"}, pd.Timestamp("2024-02-01")),
    ],
)
def test_what_is_ambiguous_is_asked(read, content, option, value):
    with pytest.raises(BdlearnError, match=f"Row 2, column 'b'.*Add {next(iter(option))}="):
        read(content)
    assert read(content, **option)["b"].iloc[0] == value


def test_one_column_settles_another(read):
    table = read("a;b;c;d\n1.234;0,5;01/02/2024;13/02/2024\n2.500;1,5;01/03/2024;14/02/2024")
    assert (table["a"].iloc[0], table["c"].iloc[0].month) == (1234, 2)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [([*"123456789", "ten"], 'row 11 has "ten"'), (["$5", "€5"], "currencies"), (["1" * 18, "2"], "")],
)
def test_a_column_that_cannot_be_converted_stays_as_written(read, capsys, cells, cause):
    assert list(read("a,b\n" + "\n".join(f"x,{cell}" for cell in cells))["b"]) == cells
    assert cause in capsys.readouterr().out


@pytest.mark.parametrize(
    "content",
    [
        "firm,sales,staff\nShell,5,1\nBP,6,2\nTotal,7,9",
        "rating,a,b\naverage,1,2\ngood,3,4\naverage,,5",
        "a,b,c\n1,1,1\n0,2,5\n1,,9",
        'text\tlabel\nup, up, and away\tNA\ndown, down, and out\tnone\n"two\nlines"\tNA',
    ],
)
def test_real_rows_and_words_are_kept(read, content):
    table = read(content)
    assert len(table) == 3 and table.iloc[:, -1].notna().all()


def test_account_details_above_a_narrow_table(read):
    table = read("Account:,0012345\nPeriod:,2024\n\nday,close\n1,$5\n2,$6")
    assert table.to_dict("list") == {"day": [1, 2], "close": [5, 6]}


def test_a_cell_merged_down_a_column_counts_for_each_row(tmp_path):
    book = Workbook()
    for row in [["firm", "sales"], ["a", 1], [None, 2], ["b", 3], [None, 4]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert read_file(tmp_path / "a.xlsx")["firm"].fillna("gap").tolist() == ["a", "a", "b", "gap"]


def test_names_are_made_distinct(read):
    assert list(read(",a,a\n1,x,y\n2,z,w")) == ["column 1", "a", "a (column 3)"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "column names"), ("1.5,2\n3,4", "column names"), ("a,b\n1,2\n3,4,5\n6,7", "row 3")],
)
def test_bad_files_are_refused_by_cause(read, content, cause):
    with pytest.raises(BdlearnError, match=cause):
        read(content)


def test_a_missing_file_shows_what_is_there(tmp_path):
    (tmp_path / "Loans 2024.csv").touch()
    with pytest.raises(BdlearnError, match="Loans 2024.csv"):
        read_file(tmp_path / "loans.csv")


@pytest.mark.slow
@settings(max_examples=20)
@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8), st.sampled_from([",.", ";,", "\t,"]))
def test_what_pandas_writes_is_read_back(tmp_path_factory, cents, marks):
    path, values = tmp_path_factory.mktemp("read") / "a.csv", np.array(cents) / 100
    pd.DataFrame({"name": "x", "value": values}).to_csv(path, sep=marks[0], decimal=marks[1], index=False)
    assert list(read_file(path)["value"]) == list(values)


@pytest.mark.parametrize("top", ["", 'Loans\n\n"March\n2024"\n'])
@pytest.mark.parametrize(
    "odd", ["", " ,\t,", "id,name,amount", "9,x", '9,"a\nb",1', '9,"a,1\n9,"b",2', "9,x,1,2"]
)
def test_a_large_file_is_read_as_a_small_one_is(read, monkeypatch, top, odd):
    def outcome():
        try:
            table = read(f"{top}id,name,amount\n{rows}{odd}\n{rows}")
        except BdlearnError as error:
            return str(error)
        return table.to_csv(), list(table.dtypes)

    rows = "".join(f"{number},Noé,{number}.5\n" for number in range(80))
    expected = outcome()
    monkeypatch.setattr("bdlearn.project.reading.LARGE", 1000)
    assert outcome() == expected
