import pytest

from bdlearn.industry.examples import MAX_ROWS, read_examples
from bdlearn.support.errors import BdlearnError

CLEAN = "description,code,title\nCafé,56122,Cafes\nRice farm,01120,Rice\n"


def read(text, encoding="utf-8"):
    return read_examples(text.encode(encoding), "firms.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", ";"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("Our clients\n\n" + CLEAN.replace("\n", "\r\n,,\r\n"), "utf-8"),
        (CLEAN.replace("01120", "'01120"), "utf-8"),
        (CLEAN.replace("01120", '="01120"'), "utf-8"),
        (CLEAN.replace("description,code,title", "Business Description,SSIC 2020,SSIC Title"), "utf-8"),
        ("postcode,TITLE,Code,text\n1,Cafes, 56122 ,CAFÉ\n2,Rice,01120,Rice farm\n", "utf-8"),
    ],
)
def test_files_as_people_save_them(text, encoding):
    examples = read(text, encoding)
    assert examples.rows.to_numpy().tolist() == [["café", "56122"], ["rice farm", "01120"]]
    assert examples.titles == {"01120": "Rice", "56122": "Cafes"}
    assert examples.skipped == []


def test_incomplete_rows_are_counted_and_titles_are_optional():
    examples = read("description,code\nbank,k\nfarm,A\n,A\nshop,\nmine,n/a\nlender,K\n")
    assert examples.skipped == [4, 5, 6]
    assert examples.titles == {"A": "", "K": ""}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", 'no "description" column'),
        ("description,kind\nbank,64\n", 'no "code" column'),
        ("description,nace,ssic\nbank,64,641\n", '"nace" and "ssic" could each be the code'),
        ("description,code\nbank,64\nlender,64\n", "firms.csv has 1"),
        (CLEAN + "Paddy,1120,Rice\n", "both the codes 01120 and 1120"),
        (CLEAN + "Tea room,56122.0,Cafes\n", "both the codes 56122 and 56122.0"),
        pytest.param(CLEAN + "Paddy,01120,Rice\n" * MAX_ROWS, "the limit is 20,000", id="too long"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(BdlearnError, match=cause):
        read(text)
