"""The Boston mortgage applications."""

import pytest

from bdlearn.data import load_mortgage_decisions


def test_denial_rates_are_those_of_stock_and_watsons_textbook():
    mortgages = load_mortgage_decisions()
    assert len(mortgages) == 2380 and mortgages.notna().all(axis=None)
    rates = mortgages.groupby("african_american")["denied"].mean()
    assert rates.tolist() == pytest.approx([0.09, 0.28], abs=0.005)


def test_the_first_application_keeps_its_values_under_the_new_names():
    first = load_mortgage_decisions().iloc[0]
    assert first[["payments_to_income", "loan_to_value"]].tolist() == pytest.approx([0.221, 0.8])
    assert first[["bad_record", "self_employed", "african_american", "denied"]].tolist() == [0, 0, 0, 0]
