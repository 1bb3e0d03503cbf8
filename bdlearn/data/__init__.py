"""Real data sets, read from the packages that ship them, and seeded simulators. docs/data.md lists them."""

from bdlearn.data.answers import simulate_answer_ratings
from bdlearn.data.clicks import simulate_clicks
from bdlearn.data.demand import DEMAND_FEATURES, demand_features, load_demand, true_response
from bdlearn.data.leads import simulate_leads
from bdlearn.data.listening import simulate_listening
from bdlearn.data.markets import load_bond_yields, load_core_cpi, load_market_returns, load_sp500_index
from bdlearn.data.mortgages import load_mortgage_decisions
from bdlearn.data.nace import load_nace, load_nace_titles
from bdlearn.data.news import load_cut_labels, load_earnings_labels, load_news, load_word_lists
from bdlearn.data.parts import load_unit_costs, simulate_part_costs
from bdlearn.data.patrols import simulate_patrols
from bdlearn.data.real import (
    load_bank_calls,
    load_bankruptcy,
    load_card_applications,
    load_credit,
    load_film_reviews,
    load_food_reviews,
    load_loan_book,
    load_loan_outcomes,
    load_stock_prices,
    load_yield_curves,
)
from bdlearn.data.safety import (
    load_neighbourhoods,
    load_police_stops,
    load_state_borders,
    load_state_murders,
    load_state_profiles,
    load_wildlife_strikes,
)
from bdlearn.data.trades import simulate_trades, true_curves, true_variance

__all__ = [
    "DEMAND_FEATURES",
    "demand_features",
    "load_bank_calls",
    "load_bankruptcy",
    "load_bond_yields",
    "load_card_applications",
    "load_core_cpi",
    "load_credit",
    "load_cut_labels",
    "load_demand",
    "load_earnings_labels",
    "load_film_reviews",
    "load_food_reviews",
    "load_loan_book",
    "load_loan_outcomes",
    "load_market_returns",
    "load_mortgage_decisions",
    "load_nace",
    "load_nace_titles",
    "load_neighbourhoods",
    "load_news",
    "load_police_stops",
    "load_sp500_index",
    "load_state_borders",
    "load_state_murders",
    "load_state_profiles",
    "load_stock_prices",
    "load_unit_costs",
    "load_wildlife_strikes",
    "load_word_lists",
    "load_yield_curves",
    "simulate_answer_ratings",
    "simulate_clicks",
    "simulate_leads",
    "simulate_listening",
    "simulate_part_costs",
    "simulate_patrols",
    "simulate_trades",
    "true_curves",
    "true_response",
    "true_variance",
]
