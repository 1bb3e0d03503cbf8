"""ArimaSearch against a plain statsmodels grid: `python benchmarks/forecasting.py [--parts N]`.

Both try the same 18 orders from the same 6 origins, six months ahead. ArimaSearch is timed on all 768 parts.
The plain grid needs some 15 minutes of processor time for those, so by default it gets a random 48.
"""

import argparse
import time
import warnings

import joblib
import numpy as np
from statsmodels.tsa.arima.model import ARIMA

from bdlearn.data import load_unit_costs
from bdlearn.forecasting import ArimaSearch


def plain_grid(costs: np.ndarray, search: ArimaSearch) -> float:
    """The validation MAPE of the best order."""
    logs = 100 * np.log(costs)  # statsmodels' optimiser does better on changes near 1 than near 0.01
    scores = []
    for order in search.orders:
        errors = []
        for cut in len(costs) - search.horizon - np.arange(search.origins):
            try:
                forecast = np.exp(ARIMA(logs[:cut], order=order).fit().forecast(search.horizon) / 100)
            except np.linalg.LinAlgError:
                forecast = np.inf
            errors.append(np.abs(forecast / costs[cut : cut + search.horizon] - 1))
        scores.append(np.mean(errors))
    return float(np.nanmin(scores))


def timed_grid(costs: np.ndarray, search: ArimaSearch) -> tuple[float, float]:
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):  # of poor starting values, and of fits that stop early
        return plain_grid(costs, search), time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=48, help="how many the plain grid gets, up to 768")
    size = parser.parse_args().parts
    history = load_unit_costs().iloc[:42]
    sample = history.sample(size, axis=1, random_state=0)

    cpu, wall = time.process_time(), time.perf_counter()
    search = ArimaSearch(horizon=6).fit(history)
    ours, one_core = (time.process_time() - cpu) / history.shape[1], time.perf_counter() - wall
    wall = time.perf_counter()
    ArimaSearch(horizon=6, n_jobs=-1).fit(history)
    all_cores = time.perf_counter() - wall

    grids = (joblib.delayed(timed_grid)(costs, ArimaSearch(horizon=6)) for costs in sample.to_numpy().T)
    plain_mape, plain = np.mean(joblib.Parallel(n_jobs=-1)(grids), axis=0)
    our_mape = search.best_mape_[sample.columns].mean()

    print(f"ArimaSearch, all {history.shape[1]} parts: {ours:.4f} CPU s a part")
    print(f"plain grid, a random {size} of them: {plain:.2f} CPU s a part")
    print(f"per core: {plain / ours:.0f} times as fast (target 5)")
    print(f"validation MAPE on those {size}: {our_mape:.3%} against {plain_mape:.3%}", end=", ")
    print(f"a ratio of {our_mape / plain_mape:.3f} (target 0.98 to 1.02)")
    print(
        f"elapsed: {one_core:.1f} s on one core, {all_cores:.1f} s on all {joblib.cpu_count()}, start-up included"
    )


if __name__ == "__main__":
    main()
