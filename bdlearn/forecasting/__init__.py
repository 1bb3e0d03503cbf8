"""Forecast many series at once."""

from bdlearn.forecasting.search import FEWEST_TO_FIT, ORDERS, ArimaSearch

__all__ = ["FEWEST_TO_FIT", "ORDERS", "ArimaSearch"]
