"""Fit one ARIMA order to thousands of short series at once.

The likelihood is the exact Gaussian one that statsmodels maximises. The speed comes from the layout: time
runs down the rows and series across the columns, so one NumPy call advances every series by a period.
"""

import numpy as np

Order = tuple[int, int, int]

MAX_ROUNDS = 40
TOLERANCE = 1e-5  # a fit is done when a round shrinks its sum of squares by less than this share
NUDGE = 1e-6  # for numerical derivatives


def forecast(series: np.ndarray, order: Order, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Forecasts and their standard errors, each `steps` rows by one column a series.

    Each column starts in row 0 and is filled up with NaN after its end. As in statsmodels, the model has a
    mean if d is 0 and no drift otherwise.
    """
    p, d, q = order
    changes = np.diff(series, d, axis=0)
    centre = np.nanmean(changes, axis=0) if d == 0 else np.zeros(series.shape[1])
    scale = np.sqrt(np.nanmean((changes - centre) ** 2, axis=0)) + 1e-12
    changes = np.pad((changes - centre) / scale, [(0, steps), (0, 0)], constant_values=np.nan)
    seen, changes = ~np.isnan(changes), np.nan_to_num(changes)

    parameters = _maximise_likelihood(changes[:-steps], seen[:-steps], order)
    predicted, variance = _predict_each_period(changes, seen, parameters, order)
    counts, columns = seen.sum(axis=0), np.arange(series.shape[1])
    shock_variance = (seen * (changes - predicted) ** 2 / variance).sum(axis=0) / counts

    ahead = centre + scale * predicted[counts + np.arange(steps)[:, np.newaxis], columns]
    echoes = _echoes(_stationary(parameters[:p]), -_stationary(parameters[p : p + q]), steps)
    for level in reversed(range(d)):  # undo the differencing
        last = np.diff(series, level, axis=0)[counts + d - level - 1, columns]
        ahead, echoes = last + ahead.cumsum(axis=0), echoes.cumsum(axis=0)
    return ahead, scale * np.sqrt(shock_variance * (echoes**2).cumsum(axis=0))


def _maximise_likelihood(values: np.ndarray, seen: np.ndarray, order: Order) -> np.ndarray:
    """Levenberg-Marquardt, as in module 10, with a damping for each series. One row a parameter."""
    p, d, q = order
    size = p + q + 1 if d == 0 else p + q  # the extra one is the mean
    parameters = np.zeros((size, values.shape[1]))
    if not size:
        return parameters
    if p:  # start from the first autocorrelation
        first = ((values[1:] * values[:-1]).sum(axis=0) / seen.sum(axis=0)).clip(-0.95, 0.95)
        parameters[0] = np.arctanh(first)
    residuals = _residuals(values, seen, parameters, order)
    damping = np.ones(values.shape[1])
    active = np.arange(values.shape[1])
    for _ in range(MAX_ROUNDS):
        y, mask, now, errors = (a.take(active, axis=1) for a in (values, seen, parameters, residuals))
        nudges = NUDGE * np.eye(size)[:, :, np.newaxis]
        slopes = np.stack([_residuals(y, mask, now + nudge, order) - errors for nudge in nudges]) / NUDGE
        curvature = np.einsum("itn,jtn->nij", slopes, slopes) + damping[active, None, None] * np.eye(size)
        step = np.linalg.solve(curvature, np.einsum("itn,tn->ni", slopes, errors)[..., np.newaxis])
        trial = now - step[..., 0].T.clip(-1, 1)
        trial_errors = _residuals(y, mask, trial, order)

        before, after = (errors**2).sum(axis=0), (trial_errors**2).sum(axis=0)
        better = after < before
        parameters[:, active[better]] = trial[:, better]
        residuals[:, active[better]] = trial_errors[:, better]
        damping[active] = np.maximum(damping[active] * np.where(better, 1 / 3, 10), 1e-4)
        active = active[~(np.abs(before - after) <= TOLERANCE * before)]
        if not active.size:
            break
    return parameters


def _residuals(values: np.ndarray, seen: np.ndarray, parameters: np.ndarray, order: Order) -> np.ndarray:
    """Errors scaled so that the least sum of squares is the greatest likelihood."""
    predicted, variance = _predict_each_period(values, seen, parameters, order)
    typical_variance = np.exp((seen * np.log(variance)).sum(axis=0) / seen.sum(axis=0))
    return seen * (values - predicted) * np.sqrt(typical_variance / variance)


def _predict_each_period(
    values: np.ndarray, seen: np.ndarray, parameters: np.ndarray, order: Order
) -> tuple[np.ndarray, np.ndarray]:
    """The Kalman filter's predictions, and their variances in units of the shock's.

    It uses the Chandrasekhar recursions, which update a vector where the usual form updates a matrix.
    """
    p, d, q = order
    ar, ma = _stationary(parameters[:p]), -_stationary(parameters[p : p + q])
    mean = parameters[-1] if d == 0 else 0.0
    lags = max(p, q, 1)
    covariances = _autocovariances(ar, ma, lags)
    gain = covariances[1:].copy()
    for lag in range(1, min(p + 1, lags)):
        gain[lag:] -= ar[lag - 1] * covariances[1:-lag]

    def advance(vector: np.ndarray) -> np.ndarray:
        moved = np.zeros_like(vector)
        moved[:-1] = vector[1:]
        moved[:p] += ar * vector[0]
        return moved

    state, direction, variance = np.zeros_like(gain), gain.copy(), covariances[0]
    weight, centred = -1 / variance, values - mean
    predicted, variances = np.empty(values.shape), np.empty(values.shape)
    for period in range(len(values)):
        predicted[period], variances[period] = state[0], variance
        state = advance(state) + gain * (seen[period] * (centred[period] - state[0]) / variance)
        lead, direction = direction[0], advance(direction)
        pull = weight * lead
        next_variance = np.maximum(variance + pull * lead, 1)  # rounding must not take it below the shock's
        gain += direction * pull
        direction -= gain * (lead / next_variance)
        weight, variance = weight * next_variance / variance, next_variance
    return predicted + mean, variances


def _stationary(free: np.ndarray) -> np.ndarray:
    """Map any numbers to the coefficients of a stationary process, by way of its partial autocorrelations."""
    coefficients = 0.9995 * np.tanh(free)
    for lag in range(1, len(free)):
        coefficients[:lag] -= coefficients[lag] * coefficients[:lag][::-1]
    return coefficients


def _echoes(ar: np.ndarray, ma: np.ndarray, count: int) -> np.ndarray:
    """How much of a shock is left 0, 1, 2, ... periods later."""
    echoes = np.zeros((count, ar.shape[1]))
    echoes[0] = 1
    echoes[1 : len(ma) + 1] = ma[: count - 1]
    for lag in range(1, count):
        echoes[lag] += (ar[:lag] * echoes[:lag][::-1][: len(ar)]).sum(axis=0)
    return echoes


def _autocovariances(ar: np.ndarray, ma: np.ndarray, lags: int) -> np.ndarray:
    """At lags 0 to `lags`, for shocks of variance 1."""
    series = ar.shape[1]
    weights, echoes = np.vstack([np.ones(series), ma]), _echoes(ar, ma, len(ma) + 1)
    left, right = np.tile(np.eye(lags + 1), (series, 1, 1)), np.zeros((series, lags + 1, 1))
    for lag in range(lags + 1):
        for back, coefficient in enumerate(ar, 1):
            left[:, lag, abs(lag - back)] -= coefficient
        right[:, lag, 0] = (weights[lag:] * echoes[: len(weights[lag:])]).sum(axis=0)
    return np.ascontiguousarray((np.linalg.solve(left, right) if len(ar) else right)[..., 0].T)
