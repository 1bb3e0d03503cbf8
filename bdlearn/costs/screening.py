"""Judge the last months' costs against bands drawn from the months before them."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.costs.bands import LEVEL, make_bands
from bdlearn.costs.reasons import likely_reason
from bdlearn.costs.scope import TOO_OLD, in_scope
from bdlearn.support.errors import BdlearnError

JUDGED = ["above", "inside", "below"]
MAX_REVIEW = 12
NARROWEST = np.log(1.01)  # so that a fixed price is not flagged for its rounding
REHEARSAL_NEEDS = 30  # parts
USUAL_STRETCH = 1.6  # about what the sample's real series need; for files too small to rehearse on
MAX_STRETCH = 3.0  # so that one turbulent spell cannot blind the screen


@dataclass(frozen=True)
class Screening:
    months: pd.DataFrame  # a row a part and month, with its cost, band, status, reason and sum at stake
    parts: pd.DataFrame  # a row a part, with the treatment that its history got
    stretch: float  # the factor by which the textbook bands were widened
    rehearsed: bool  # whether that factor was measured on these costs
    review: int  # months
    left_out: pd.DataFrame  # the rows that were neither history nor reviewed, and `why`

    @property
    def reviewed(self) -> pd.DataFrame:
        """The rows of `months` that are under review."""
        return self.months[self.months["status"] != "history"]

    @property
    def coverage(self) -> float:
        """The share of the judged costs that lie inside their band."""
        status = self.months["status"]
        return float((status[status.isin(JUDGED)] == "inside").mean())

    def doubts(self, reviewed: pd.DataFrame | None = None) -> list[str]:
        """Why a lack of flags would be no all-clear: in all, or among some of the rows under review."""
        if reviewed is None:
            reviewed = self.reviewed
        judged = reviewed["status"].isin(JUDGED).sum()
        doubts = []
        if not judged:
            doubts.append("No cost under review could be judged.")
        elif 2 * judged < len(reviewed):
            doubts.append(f"Only {judged:,} of the {len(reviewed):,} costs under review could be judged.")
        before = self.months.loc[self.months["status"] == "history", "month"]
        last_year = before[before > before.max() - pd.DateOffset(years=1)]
        usual = self.review * len(last_year) / 12
        if 2 * len(self.reviewed) < usual:
            doubts.append(f"Costs under review: {len(self.reviewed):,}, where {usual:,.0f} are usual.")
        counts = self.left_out["why"].value_counts().drop(TOO_OLD, errors="ignore")
        return doubts + [f"Costs not judged ({why}): {count:,}." for why, count in counts.items()]


def screen(costs: pd.DataFrame, review: int = 6, until: Any = None, **search_options: Any) -> Screening:
    """`costs` has the columns `part`, `month`, `cost` and perhaps `quantity`, in one row a part and month.

    The `review` months end with `until`: by default the last month of costs, stray dates and zeros aside. None of
    their costs has any say in the bands. `search_options` go to `ArimaSearch`.
    """
    costs, left_out = in_scope(costs, until)
    calendar = pd.date_range(costs["month"].min(), costs["month"].max(), freq="MS", name="month")
    if not 1 <= review <= MAX_REVIEW:
        raise BdlearnError(f"Review from 1 to {MAX_REVIEW} months.")
    if len(calendar) <= review:
        raise BdlearnError(f"Reviewing {review} of {len(calendar)} months leaves no history. Review fewer.")
    wide = costs.pivot(index="month", columns="part", values="cost").reindex(calendar).astype(float)
    usable = wide.where((wide > 0) & np.isfinite(wide))
    history, logs = usable.iloc[:-review], np.log(usable)

    bands = make_bands(history, review, **search_options)
    measured = _rehearse(history, review, search_options)
    stretch = measured or USUAL_STRETCH
    centre = bands.centre.set_axis(calendar[-review:])
    reach = (stretch * bands.reach).clip(NARROWEST, 50).set_axis(centre.index)  # 50 keeps exp() finite
    excess = logs.iloc[-review:] - centre
    flagged = excess > reach
    reasons = {
        part: likely_reason(logs[part].to_numpy(), excess[part].to_numpy(), flagged[part].to_numpy())
        for part in wide.columns[flagged.any()]
    }

    edges = {"expected": centre, "lower": centre - reach, "upper": centre + reach}
    drawn = pd.DataFrame({name: np.exp(edge).unstack() for name, edge in edges.items()})
    months = costs.join(drawn, on=["part", "month"]).sort_values(["part", "month"], ignore_index=True)
    parts = bands.treatment.assign(zeros=(wide <= 0).sum()).reset_index()
    months = _judge(months, centre.index[0], reasons)
    result = Screening(months, parts, stretch, measured is not None, review, left_out)
    for doubt in result.doubts():
        warnings.warn(doubt, stacklevel=2)
    return result


def _rehearse(history: pd.DataFrame, review: int, search_options: dict[str, Any]) -> float | None:
    """Draw the bands one review earlier, and see how far they must stretch to hold 95% of what followed."""
    if len(history) <= review or history.shape[1] < REHEARSAL_NEEDS:
        return None
    bands = make_bands(history.iloc[:-review], review, **search_options)
    misses = (np.log(history.iloc[-review:]).set_axis(bands.centre.index) - bands.centre).abs()
    needed = (misses / bands.reach.where(bands.reach > 1e-6)).dropna(axis=1, how="all")
    if needed.shape[1] < REHEARSAL_NEEDS:
        return None
    return float(np.nanquantile(needed, LEVEL).clip(1, MAX_STRETCH))


def _judge(months: pd.DataFrame, first_reviewed: pd.Timestamp, reasons: dict[str, str]) -> pd.DataFrame:
    cost = months["cost"]
    statuses = {
        "history": months["month"] < first_reviewed,
        "no cost": ~(cost > 0) | np.isinf(cost),
        "no band": months["expected"].isna(),
        "above": cost > months["upper"],
        "below": cost < months["lower"],
    }
    status = np.select(list(statuses.values()), list(statuses), "inside")
    units = months["quantity"].clip(lower=0).fillna(1) if "quantity" in months else 1
    over = (cost - months["expected"]).clip(lower=0) * units
    return months.assign(
        status=status,
        reason=months["part"].map(lambda part: reasons.get(part, "")).where(status == "above", ""),
        over_expected=over,
        at_stake=over.where(status == "above", 0.0),
    )


def flagged_parts(months: pd.DataFrame) -> pd.DataFrame:
    """A row for each part that went above its band in these rows, with the largest sum at stake first."""
    above = months[months["status"] == "above"]
    flags = above.assign(excess=above["cost"] / above["expected"] - 1).groupby("part", as_index=False)
    return flags.agg(
        reason=("reason", "first"),
        first_month=("month", "min"),
        months_above=("month", "size"),
        largest_excess=("excess", "max"),
        at_stake=("at_stake", "sum"),
    ).sort_values(["at_stake", "part"], ascending=[False, True], ignore_index=True)


def largest_sums(months: pd.DataFrame) -> pd.DataFrame:
    """The 50 parts on which most was paid over the expected cost, inside their band or not."""
    parts = months.assign(flagged=months["status"] == "above").groupby("part", as_index=False)
    sums = parts.agg(over_expected=("over_expected", "sum"), flagged=("flagged", "any"))
    return sums[sums["over_expected"] >= 0.005].nlargest(50, "over_expected").reset_index(drop=True)
