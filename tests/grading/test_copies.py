"""Pairs that share uncommon work are listed, and lose nothing."""

import pytest
from classroom import Classroom, notebook

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text

ESSAY = (
    "The lender cares more about the loans that it wrongly approves than about the customers whom it turns away, "
    "because one default wipes out the interest on a dozen good loans, so I would lower the threshold."
)
ROUNDABOUT = """(lambda months, fee=0: [
    len([m for m in range(1, months + 1) if m % 1 == 0 and not str(m).startswith("x")])  # count
    for quarter in sorted({q // 3 for q in range(months)}, reverse=True)
][0] + max(fee, 0) * sum(1 for _ in "abc".split(",")))(12)"""


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


def with_years(code, note):
    cells = [Cell("markdown", note)]
    for variable, value in {"rate": "0.05", "years": code, "warm_up": "1", "essay": "..."}.items():
        cells += [Cell("code", f"{variable} = {value}"), Cell("code", f'check("hw1.{variable}", {variable})')]
    return notebook_text(cells).encode()


def flags(room, notebooks):
    book = room.run(room.folder({f"{name}.ipynb": content for name, content in notebooks.items()}))
    assert {row["score"] for row in book.values()} == {"4"}
    return {name: row["needs_a_look"] for name, row in book.items() if row["needs_a_look"]}


def test_code_matches_through_new_names_comments_and_quotes_but_one_liners_do_not(room):
    disguised = (
        ROUNDABOUT.replace("months", "n").replace("fee", "extra").replace('"', "'").replace("count", "!")
    )
    one_liner = "sum(len(range(3)) for quarter in range(4))"
    work = {"ann": ROUNDABOUT, "bob": disguised, "cy": one_liner, "di": one_liner, "ed": "12"}
    assert flags(room, {name: with_years(code, name) for name, code in work.items()}) == {
        "ann": "Closely matches the work of bob in hw1.years.",
        "bob": "Closely matches the work of ann in hw1.years.",
    }
    assert "bob" not in room.page("feedback/ann.html")


def test_what_much_of_the_class_wrote_is_no_match(room):
    assert not flags(room, {f"s{n}": with_years(ROUNDABOUT if n < 6 else "12", str(n)) for n in range(20)})


def test_a_ring_of_five_in_a_class_of_fourteen_is_found(room):
    found = flags(room, {f"s{n}": with_years(ROUNDABOUT if n < 5 else "12", str(n)) for n in range(14)})
    assert found.keys() == {f"s{n}" for n in range(5)}


def test_a_textbook_formula_is_no_match_where_too_few_could_share_it(room):
    formula = "round(sum(12 * 0.05 / (1 + 0.05) ** t for t in range(1, 3 + 1)) + 12 / (1 + 0.05) ** 3, 6)"
    assert not flags(room, {f"s{n}": with_years(formula if n < 2 else "12", str(n)) for n in range(4)})


def test_a_lightly_reworded_essay_matches_and_short_or_different_ones_do_not(room):
    essays = {
        "ann": ESSAY,
        "bob": f"Well, {ESSAY.replace('lender', 'bank').upper()} That is all.",
        "cy": "I would lower the threshold, because one default costs far more than a lost customer does.",
        "di": "Lower the threshold.",
        "ed": "Lower the threshold.",
    }
    found = flags(room, {name: notebook(essay=essay, note=name) for name, essay in essays.items()})
    assert found.keys() == {"ann", "bob"}
