"""When two numbers, or two arrays of them, count as the same, and what to say when they do not."""

import math

import numpy as np

NOISE = 1e-12  # what floating point leaves behind where the answer is zero


def agree(got: np.ndarray, expected: np.ndarray, tolerance: float) -> bool:
    """Counts must be exact. Anything else may be off by `tolerance` of its size, or properly rounded."""
    if expected.dtype.kind in "biu":
        return bool(np.allclose(got, expected, rtol=0, atol=1e-9))
    return bool(matches(got, expected, tolerance).all()) or _is_rounded(got, expected)


def matches(got: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    largest = np.abs(expected[np.isfinite(expected)].astype(float)).max(initial=1)
    floor = NOISE * largest + _size(expected) * tolerance / 100
    return np.isclose(got, expected, rtol=tolerance, atol=floor, equal_nan=True)


def _size(values: np.ndarray) -> float:
    """A typical small value, so that one huge entry cannot excuse errors in the rest."""
    sizes = np.abs(values[np.isfinite(values)].astype(float))
    sizes = np.sort(sizes[sizes > NOISE * sizes.max(initial=1)])
    return float(sizes[len(sizes) // 4]) if len(sizes) else 0.0


def _is_rounded(got: np.ndarray, expected: np.ndarray) -> bool:
    """0.62 stands for 0.6207, but 0.6 does not: two significant digits at least, and a decimal below 100."""
    if not (size := _size(expected)):
        return False
    fewest = 0 if size >= 100 else max(1, 1 - math.floor(math.log10(size)))
    for decimals in range(fewest, fewest + 6):
        unit = 10.0**-decimals
        if np.allclose(got, np.round(got, decimals), rtol=0, atol=unit * 1e-6, equal_nan=True):
            return bool(np.allclose(got, expected, rtol=0, atol=unit * 0.500001, equal_nan=True))
    return False


def what_is_off(got: np.ndarray, expected: np.ndarray, tolerance: float) -> str:
    """Describe the gap between arrays of one shape, without giving the expected values."""
    got, truth = got.astype(float), expected.astype(float)
    if (np.isnan(got) & ~np.isnan(truth)).any():
        return "There is a missing value (NaN) where a number belongs. Look for a gap in the data, or 0 / 0."
    if (np.isnan(truth) & ~np.isnan(got)).any():
        return "There is a number where the result should be missing (NaN)."
    slips = [
        (got / 100, "That looks like a percentage. Give it as a fraction: 0.25, not 25."),
        (got * 100, "That is 100 times too small. Is a percentage wanted, where you gave a fraction?"),
        (-got, "The size is right but the sign is not. Check the order of a subtraction."),
    ]
    if expected.dtype.kind == "f":
        slips.append((1 - got, "That is one minus the answer: you have measured the opposite outcome."))
    for repaired, message in slips:
        if _size(truth) and (agree(repaired, truth, tolerance) or matches(repaired, truth, 0.005).all()):
            return message
    if got.size > 1:
        if agree(np.sort(got, axis=None), np.sort(truth, axis=None), tolerance):
            return "The values are right, but they are in the wrong places."
        return f"{(~matches(got, truth, tolerance)).sum():,} of the {got.size:,} values are off."
    direction = "high" if got.item() > truth.item() else "low"
    if expected.dtype.kind in "iu" and abs(got.item() - truth.item()) == 1:
        return f"That is one too {direction}. Check where the counting starts and stops."
    if expected.dtype.kind == "f" and matches(got, truth, 0.02).all():
        return f"That is close, but a little too {direction}. If you rounded on the way, keep more digits."
    return f"That is too {direction}."
