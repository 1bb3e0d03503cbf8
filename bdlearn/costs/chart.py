"""The dashboard's two charts."""

from typing import Any

import altair as alt
import pandas as pd

from bdlearn.plots import BLUE, GREY, RED, SKY


def band_chart(months: pd.DataFrame) -> Any:
    """One part's rows of `Screening.months`: its costs, its band and its flags."""
    # In UTC throughout, or a browser west of Greenwich would show each first of the month a month early.
    months = months.assign(month=months["month"].dt.tz_localize("UTC"))
    base = alt.Chart(months).encode(
        alt.X("utcyearmonth(month):T", title="Month"),
        tooltip=[
            alt.Tooltip("utcyearmonth(month):T", title="month"),
            *(alt.Tooltip(f"{name}:Q", format=",.4~f") for name in ("cost", "expected", "lower", "upper")),
            "status:N",
        ],
    )

    def height(column: str) -> Any:
        return alt.Y(f"{column}:Q", title="Cost of one unit", scale=alt.Scale(zero=False))

    banded = base.transform_filter("isValid(datum.expected)")
    return alt.layer(
        banded.mark_area(color=SKY, opacity=0.25).encode(height("lower"), y2="upper:Q"),
        banded.mark_rule(color=SKY).encode(height("lower"), y2="upper:Q"),  # a one-month band has no area
        banded.mark_line(color=GREY, strokeDash=[4, 3]).encode(height("expected")),
        base.mark_line(color=BLUE, point=alt.OverlayMarkDef(color=BLUE, size=18)).encode(height("cost")),
        base.transform_filter("datum.status == 'above'")
        .mark_point(color=RED, shape="triangle-up", filled=True, size=150, opacity=1)
        .encode(height("cost")),
    ).properties(height=300, description="The part's monthly cost, with its band over the months reviewed")


def stake_chart(months: pd.DataFrame) -> Any:
    """The sum at stake for each reason."""
    sums = months[months["status"] == "above"].groupby("reason", as_index=False)["at_stake"].sum()
    return (
        alt.Chart(sums, height=alt.Step(28), description="The sum at stake for each likely reason")
        .mark_bar(color=BLUE)
        .encode(
            alt.X("at_stake:Q", title="Sum at stake"),
            alt.Y("reason:N", title=None, sort="-x"),
            tooltip=["reason:N", alt.Tooltip("at_stake:Q", title="at stake", format=",.2f")],
        )
    )
