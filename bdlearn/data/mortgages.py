"""Mortgage applications in Boston, with the lender's decision on each."""

import pandas as pd

from bdlearn.data.packaged import r_dataset

NUMBERS = {"pirat": "payments_to_income", "lvrat": "loan_to_value"}
YES_OR_NO = {"phist": "bad_record", "selfemp": "self_employed", "afam": "african_american", "deny": "denied"}


def load_mortgage_decisions() -> pd.DataFrame:
    """2,380 applications. `denied` is 1 where the lender refused; the data does not say who repaid."""
    source = r_dataset("AER", "HMDA")
    numbers = source[list(NUMBERS)].rename(columns=NUMBERS)
    flags = (source[list(YES_OR_NO)] == "yes").astype(int).rename(columns=YES_OR_NO)
    return numbers.join(flags)
