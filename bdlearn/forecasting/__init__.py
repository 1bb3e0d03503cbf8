"""Forecast many series at once."""

from bdlearn.forecasting.search import ORDERS, ArimaSearch

__all__ = ["ORDERS", "ArimaSearch"]
