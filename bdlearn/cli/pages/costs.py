"""The page of `bdlearn app costs`. What comes from the buyer's file is shown only as plain text."""

from functools import partial

import pandas as pd
import streamlit as st

from bdlearn.costs import chart, report
from bdlearn.costs.cells import Ambiguous
from bdlearn.costs.reading import MAX_PARTS, CostFile, read_costs
from bdlearn.costs.reasons import QUESTIONS
from bdlearn.costs.screening import MAX_REVIEW, Screening, flagged_parts, largest_sums, screen
from bdlearn.data.parts import simulate_part_costs
from bdlearn.support.errors import BdlearnError

WORTH_ALL_CORES = 200  # parts; fewer are done before more processes could start
COLUMNS = {
    "first_month": st.column_config.DateColumn("first month", format="MMM YYYY"),
    "months_above": st.column_config.NumberColumn("months above"),
    "largest_excess": st.column_config.NumberColumn("largest excess", format="percent"),
    "over_expected": st.column_config.NumberColumn("paid over expected", format="accounting"),
    "at_stake": st.column_config.NumberColumn("at stake", format="accounting"),
}

read = st.cache_data(max_entries=3, show_spinner="Reading the file")(read_costs)
sample = st.cache_data(show_spinner="Making the sample")(simulate_part_costs)


@st.cache_data(
    max_entries=6, show_spinner="Fitting a model to each part. A thousand parts take about half a minute."
)
def screened(fingerprint: int, _costs: pd.DataFrame, review: int) -> Screening:
    # Left to itself, Streamlit identifies a large table by a sample of its rows, and would miss a corrected cost.
    return screen(_costs, review, n_jobs=-1 if _costs["part"].nunique() > WORTH_ALL_CORES else 1)


def choose_costs() -> CostFile | None:
    upload = st.file_uploader("Your costs, as CSV or Excel", type=["csv", "tsv", "txt", "xlsx", "xlsm"])
    if upload is None:
        st.caption(
            "Columns: **part**, **month**, **cost** of one unit and, if you have it, **quantity**. A table with a "
            f"column for each month, or for each part, works too. Up to {MAX_PARTS:,} parts."
        )
        if st.toggle("Use the sample of 768 parts"):
            return CostFile(
                sample(), ["The sample is real cost series, with invented names and planted overcharges."]
            )
        return None
    choices: dict[str, str] = {}
    while True:
        try:
            return read(upload.getvalue(), upload.name, choices)
        except Ambiguous as question:
            st.text(str(question))
            key = f"{upload.file_id} {question.topic} {choices}"
            answer = st.selectbox(f"Choose the {question.topic}", question.options, index=None, key=key)
            if answer is None:
                return None
            choices[question.topic] = answer


def choose_rows(result: Screening) -> pd.DataFrame:
    months = result.months[result.months["status"] != "history"]
    if parts := st.sidebar.multiselect("Parts", result.parts["part"], placeholder="All parts"):
        months = months[months["part"].isin(parts)]
    calendar = (
        result.months.loc[result.months["status"] != "history", "month"].drop_duplicates().sort_values()
    )
    names = dict(zip(calendar.dt.strftime("%b %Y"), calendar, strict=True))
    if len(labels := list(names)) > 1:
        first, last = st.sidebar.select_slider("Period", labels, (labels[0], labels[-1]))
        months = months[months["month"].between(names[first], names[last])]
    return months


def show_dashboard(result: Screening, months: pd.DataFrame) -> None:
    flags = flagged_parts(months)
    figures = {
        "Parts shown": f"{months['part'].nunique():,}",
        "Parts flagged": f"{len(flags):,}",
        "Sum at stake": f"{flags['at_stake'].sum():,.2f}",
    }
    for column, (name, value) in zip(st.columns(3), figures.items(), strict=True):
        column.metric(name, value)
    if flags.empty:
        st.info("No cost in this selection is above a band.")
    else:
        st.subheader("Flags, largest sum first")
        st.caption("A flag is a reason to ask. Some honest costs leave their band too.")
        st.dataframe(flags, hide_index=True, column_config=COLUMNS, height=min(35 * len(flags) + 38, 283))
        st.altair_chart(chart.stake_chart(months))
    if months.empty:
        return
    st.subheader("One part")
    part = st.selectbox("Part to draw", list(dict.fromkeys([*flags["part"], *months["part"]])))
    for reason in flags.loc[flags["part"] == part, "reason"]:
        st.text(f"Likely reason: {reason}. {QUESTIONS[reason]}")
    st.altair_chart(chart.band_chart(result.months[result.months["part"] == part]))
    st.caption("Blue line: cost. Dashed line: expected cost. Shading: the band. Red triangles: flags.")


def main() -> None:
    st.set_page_config("Cost bands", layout="wide")
    st.title("Is a supplier overcharging?")
    st.write(
        "Each part's recent costs are set against a band drawn from its own past. Your file stays on this computer."
    )
    if (file := choose_costs()) is None:
        return
    usual = min(6, max(file.costs["month"].nunique() // 4, 1))
    review = st.sidebar.slider("Months to review", 1, MAX_REVIEW, usual)
    result = screened(int(pd.util.hash_pandas_object(file.costs).sum()), file.costs, review)
    months = choose_rows(result)
    st.sidebar.caption("The downloads hold every part and month, whatever the filters.")
    st.sidebar.download_button(
        "Report (Excel)", partial(report.workbook, result, file.notes), "cost-report.xlsx"
    )
    st.sidebar.download_button(
        "Tidy table (CSV)", partial(report.tidy_csv, result), "cost-bands.csv", "text/csv"
    )
    st.text("\n".join([*file.notes, *report.summary(result)]))
    show_dashboard(result, months)
    with st.expander("Largest sums over the expected cost, flagged or not"):
        st.caption(
            "A small rise on a part that you buy a lot of can stay inside its band and still cost the most."
        )
        st.dataframe(largest_sums(months), hide_index=True, column_config=COLUMNS)
    with st.expander("How each part's history was treated"):
        st.dataframe(result.parts, hide_index=True)


try:
    main()
except BdlearnError as error:
    st.error("These costs cannot be screened yet.")
    st.text(str(error))
