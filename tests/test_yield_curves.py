import pandas as pd

from bdlearn.data import load_yield_curves


def test_every_month_has_a_yield_at_each_maturity():
    yields = load_yield_curves()
    assert yields.columns.tolist() == [1, 2, 3, 5, 6, 11, 12, 36, 60, 120]
    assert yields.index.equals(pd.date_range("1946-12-01", "1991-02-01", freq="MS"))
    assert ((yields > 0) & (yields < 20)).all(axis=None)


def test_the_dates_line_up_with_the_fall_in_rates_of_april_1980():
    assert load_yield_curves()[3].diff().idxmin() == pd.Timestamp("1980-04-01")


def test_editing_the_table_does_not_change_the_next_one():
    yields = load_yield_curves()
    yields.iloc[0, 0] = -1
    assert load_yield_curves().iloc[0, 0] == 0.325
