"""When two numbers, or two arrays of them, count as the same, and what to say when they do not."""

import numpy as np

NOISE = 1e-12  # what floating point leaves behind where the answer is zero
EXACT_IN_FLOAT = 2**53
UNIT_FACTORS = (100, 1_000, 10_000, 1_000_000)


def are_whole(values: np.ndarray) -> bool:
    return values.dtype.kind in "biuO"  # NumPy keeps integers past 64 bits as objects


def agree(got: np.ndarray, expected: np.ndarray, tolerance: float, rounding: bool = True) -> bool:
    """Counts must be exact. Anything else may be off by `tolerance` of its size, or properly rounded."""
    close = matches(got, expected, tolerance)
    if close.all() or are_whole(expected) or not rounding:
        return bool(close.all())
    got, expected = got.astype(float), expected.astype(float)
    if (~close & _beyond_rounding(got, expected)).any():  # the usual case, and far quicker to see
        return False
    return bool((close | _each_rounded(got, expected)).all()) or _rounded_together(got, expected)


def matches(got: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    ours, truth = got.astype(float), expected.astype(float)
    largest = np.abs(truth[np.isfinite(truth)]).max(initial=1)
    if not are_whole(expected):
        floor = NOISE * largest + _size(truth) * tolerance / 100
        return np.isclose(ours, truth, rtol=tolerance, atol=floor, equal_nan=True)
    if largest < EXACT_IN_FLOAT:
        return np.isclose(ours, truth, rtol=0, atol=1e-9)
    return np.asarray(got.astype(object) == expected.astype(object))


def _size(values: np.ndarray) -> float:
    """A typical small value, so that one huge entry cannot excuse errors in the rest."""
    sizes = np.abs(values[np.isfinite(values)])
    sizes = np.sort(sizes[sizes > NOISE * sizes.max(initial=1)])
    return float(sizes[len(sizes) // 4]) if len(sizes) else 0.0


def _fewest_decimals(values: np.ndarray | float) -> np.ndarray:
    """0.62 stands for 0.6207, but 0.6 does not: two significant digits at least, and a decimal below 100."""
    sizes = np.maximum(np.abs(values), NOISE)
    return np.where(sizes >= 100, 0, np.maximum(1, 1 - np.floor(np.log10(sizes))))


def _beyond_rounding(got: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Two significant digits move a value by at most 5%, and two decimals by at most 0.005."""
    with np.errstate(invalid="ignore"):
        return np.abs(got - expected) > 0.051 * np.abs(expected) + 0.0051


def _rounded_to(decimals: np.ndarray | int, got: np.ndarray, expected: np.ndarray) -> np.ndarray:
    units = got * 10.0**decimals
    is_round = np.isclose(units, np.round(units), rtol=0, atol=1e-6, equal_nan=True)
    return is_round & np.isclose(units, expected * 10.0**decimals, rtol=0, atol=0.500001, equal_nan=True)


def _each_rounded(got: np.ndarray, expected: np.ndarray) -> np.ndarray:
    fewest = _fewest_decimals(np.nan_to_num(expected))
    return np.any([_rounded_to(fewest + more, got, expected) for more in range(6)], axis=0)


def _rounded_together(got: np.ndarray, expected: np.ndarray) -> bool:
    """`table.round(2)` may cost the smallest entries their digits, so long as most keep theirs."""
    fewest = max(2, int(_fewest_decimals(_size(expected))))
    return any(_rounded_to(fewest + more, got, expected).all() for more in range(6))


def _rounded_too_far(got: np.ndarray, expected: np.ndarray) -> bool:
    # Any guess of 0 or 1 is some number rounded, so the rounded value must also be near.
    near = np.mean(np.isclose(got, expected, rtol=0.1, atol=0, equal_nan=True)) > 0.5
    return bool(near) and any(_rounded_to(decimals, got, expected).all() for decimals in range(12))


def what_is_off(got: np.ndarray, expected: np.ndarray, tolerance: float) -> str:
    """Describe the gap between arrays of one shape, without giving the expected values or guessing why."""
    ours, truth = got.astype(float), expected.astype(float)
    if (np.isnan(ours) & ~np.isnan(truth)).any():
        return "There is a missing value (NaN) where a number belongs."
    if (np.isnan(truth) & ~np.isnan(ours)).any():
        return "There is a number where the result should be missing (NaN)."
    if not are_whole(expected) and _rounded_too_far(ours, truth):
        return "That has been rounded too far. Keep more digits."
    if relation := _relation(ours, expected, tolerance):
        return relation
    if got.size > 1:
        if agree(np.sort(got, axis=None), np.sort(expected, axis=None), tolerance):
            return "The values are right, but they are in the wrong places."
        wrong = (~matches(got, expected, tolerance)).sum()
        return f"{wrong:,} of the {got.size:,} values {'is' if wrong == 1 else 'are'} off."
    direction = "high" if got.item() > expected.item() else "low"
    if are_whole(expected):
        if got.item() in (expected.item() - 1, expected.item() + 1):
            return f"That is one too {direction}."
    elif matches(got, expected, 0.02).all():
        return f"That is close, but a little too {direction}."
    return f"That is too {direction}."


def _relation(got: np.ndarray, expected: np.ndarray, tolerance: float) -> str | None:
    truth = expected.astype(float)
    if not _size(truth) or not _size(got):
        return None
    relatives = [(-truth, "The size is right but the sign is not.")]
    for factor in UNIT_FACTORS:
        relatives += [
            (truth * factor, f"That is {factor:,} times too large. Check which unit the task asks for."),
            (truth / factor, f"That is {factor:,} times too small. Check which unit the task asks for."),
        ]
    if not are_whole(expected) and not matches(got, truth, 0.05).all():  # near a half, it is chance
        relatives.append((1 - truth, "That is one minus the expected value."))
    for other, message in relatives:
        # 62 would not pass for 62.07, but it is a hundred times a number that passes for 0.6207.
        if any(agree(got / unit, other / unit, tolerance) for unit in (1, 100)):
            return message
    return None
