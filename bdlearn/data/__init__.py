"""Real data sets, read from the packages that ship them, and seeded simulators. docs/data.md lists them."""

from bdlearn.data.clicks import simulate_clicks
from bdlearn.data.listening import simulate_listening
from bdlearn.data.real import (
    load_bank_calls,
    load_bankruptcy,
    load_credit,
    load_film_reviews,
    load_food_reviews,
    load_loan_book,
    load_loan_outcomes,
    load_stock_prices,
)
from bdlearn.data.trades import simulate_trades, true_curves, true_variance

__all__ = [
    "load_bank_calls",
    "load_bankruptcy",
    "load_credit",
    "load_film_reviews",
    "load_food_reviews",
    "load_loan_book",
    "load_loan_outcomes",
    "load_stock_prices",
    "simulate_clicks",
    "simulate_listening",
    "simulate_trades",
    "true_curves",
    "true_variance",
]
