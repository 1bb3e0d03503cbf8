"""The page of `bdlearn app costs`. What comes from the buyer's file is shown only as plain text."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bdlearn.costs import chart, report
from bdlearn.costs.choices import Ambiguous, Choices, Decision
from bdlearn.costs.reading import MAX_PARTS, CostFile, read_costs
from bdlearn.costs.reasons import QUESTIONS
from bdlearn.costs.scope import in_scope, last_month
from bdlearn.costs.screening import JUDGED, MAX_REVIEW, Screening, flagged_parts, largest_sums, screen
from bdlearn.data.parts import simulate_part_costs
from bdlearn.support.errors import BdlearnError

WORTH_ALL_CORES = 200  # parts; fewer are done before more processes could start
COLUMNS = {
    "first_month": st.column_config.DateColumn("first month", format="MMM YYYY"),
    "month": st.column_config.DateColumn("month", format="MMM YYYY"),
    "months_above": st.column_config.NumberColumn("months above"),
    "largest_excess": st.column_config.NumberColumn("largest excess", format="percent"),
    "over_expected": st.column_config.NumberColumn("paid over expected", format="accounting"),
    "at_stake": st.column_config.NumberColumn("at stake", format="accounting"),
}

sample = st.cache_data(show_spinner="Making the sample")(simulate_part_costs)


@st.cache_data(
    max_entries=6, show_spinner="Fitting a model to each part. A thousand parts take about half a minute."
)
def screened(fingerprint: int, _costs: pd.DataFrame, review: int, until: pd.Timestamp) -> Screening:
    # Left to itself, Streamlit identifies a large table by a sample of its rows, and would miss a corrected cost.
    return screen(_costs, review, until, n_jobs=-1 if _costs["part"].nunique() > WORTH_ALL_CORES else 1)


@st.cache_data(max_entries=3, show_spinner="Reading the file")
def read(
    content: bytes, name: str, given: dict[str, Any]
) -> tuple[dict[str, Decision], CostFile | str | None]:
    """The choices so far, and then the file, or its fault, or None if a question is open."""
    choices = Choices(given)
    try:
        return choices.made, read_costs(content, name, choices)
    except Ambiguous:
        return choices.made, None
    except BdlearnError as error:
        return choices.made, str(error)


def show_choices(made: dict[str, Decision], given: dict[str, Any], file_id: str) -> None:
    def change(topic: str, key: str) -> None:
        for later in set(list(made)[list(made).index(topic) :]) - {"dates", "numbers"}:
            given.pop(later, None)  # it was an answer about other columns
        given[topic] = st.session_state[key]

    for number, (topic, (question, options, answer)) in enumerate(made.items()):
        if number % 3 == 0:
            places = st.columns(3, vertical_alignment="bottom")
        place, key = places[number % 3], f"{file_id} {topic} {options} {answer}"
        place.text(question)  # it may quote the file, and a label is read as Markdown
        settings: dict[str, Any] = {
            "on_change": change,
            "args": (topic, key),
            "label_visibility": "collapsed",
        }
        if topic == "totals":
            place.multiselect("Choose the totals", options, answer, key=key, **settings)
        else:
            index = None if answer is None else options.index(answer)
            place.selectbox(f"Choose the {topic}", options, index, key=key, **settings)


def height_of(table: pd.DataFrame, most_rows: int) -> int:
    """In pixels, with the header. Further rows scroll."""
    return 35 * min(len(table), most_rows) + 38


def show_problem(cause: str) -> None:
    st.error("These costs cannot be screened yet.")
    st.text(cause)


def check_reading(upload: Any) -> tuple[CostFile, pd.Timestamp] | None:
    """The file and the last month to review, once the buyer has agreed to how it was read."""
    given = st.session_state.setdefault(upload.file_id, {})
    made, file = read(upload.getvalue(), upload.name, given)
    st.subheader("How your file was read")
    show_choices(made, given, upload.file_id)
    if file is None:
        advice = "The file leaves that last question open. Answer it to go on."
        if list(made)[-1] == "month":
            advice += " Months that are headings need their year, as in Mar 2025."
        st.info(advice)
        return None
    if isinstance(file, str):
        show_problem(file)
        return None
    usual = last_month(file.costs)
    months = file.costs["month"].drop_duplicates().sort_values(ascending=False).tolist()
    until = st.columns(3)[0].selectbox(
        "Which is the last month to review?", months, months.index(usual), format_func="{:%B %Y}".format
    )
    costs, outside = in_scope(file.costs, until)
    st.text("\n".join(file.notes[1:]))  # the first repeats the choices above
    tables = {
        f"Taken: {len(costs):,} costs of {costs['part'].nunique():,} parts": costs,
        f"Left out of the file: {len(file.left_out):,}": file.left_out,
        f"Left out of the review: {len(outside):,}": outside,
    }
    for title, table in tables.items():
        if len(table):
            settings = None if table is file.left_out else COLUMNS  # its months are text, as written
            box = st.expander(title, expanded=table is not costs)
            box.dataframe(table, hide_index=True, column_config=settings, height=height_of(table, 5))
    reading = f"{upload.file_id} {given} {until}"
    if st.session_state.get("agreed") == reading:
        return file, until
    st.button(
        "Screen these costs", type="primary", on_click=st.session_state.update, args=({"agreed": reading},)
    )
    return None


def choose_costs() -> tuple[CostFile, pd.Timestamp] | None:
    upload = st.file_uploader("Your costs, as CSV or Excel", type=["csv", "tsv", "txt", "xlsx", "xlsm"])
    if upload is not None:
        return check_reading(upload)
    st.caption(
        "Columns: **part**, **month**, **cost** of one unit and, if you have it, **quantity**. A table with a "
        f"column for each month, or for each part, works too. Up to {MAX_PARTS:,} parts."
    )
    if not st.toggle("Use the sample of 768 parts"):
        return None
    note = "The sample is real cost series, with invented names and planted overcharges."
    st.text(note)
    return CostFile(sample(), [note], pd.DataFrame()), sample()["month"].max()


def choose_rows(result: Screening) -> pd.DataFrame:
    months = result.reviewed
    if parts := st.sidebar.multiselect("Parts", result.parts["part"], placeholder="All parts"):
        months = months[months["part"].isin(parts)]
    calendar = result.reviewed["month"].drop_duplicates().sort_values()
    names = dict(zip(calendar.dt.strftime("%b %Y"), calendar, strict=True))
    if len(labels := list(names)) > 1:
        first, last = st.sidebar.select_slider("Period", labels, (labels[0], labels[-1]))
        months = months[months["month"].between(names[first], names[last])]
    return months


def show_dashboard(result: Screening, months: pd.DataFrame, unread: int) -> None:
    flags, judged = flagged_parts(months), months[months["status"].isin(JUDGED)]
    doubts = result.doubts(months)
    if unread:
        doubts.append(f"Costs in the file that could not be read: {unread:,}.")
    figures = {
        "Parts judged": f"{judged['part'].nunique():,}",
        "Parts flagged": f"{len(flags):,}",
        "Sum at stake": f"{flags['at_stake'].sum():,.2f}",
    }
    for column, (name, value) in zip(st.columns(3), figures.items(), strict=True):
        column.metric(name, value)
    if flags.empty and doubts:
        st.warning(" ".join(["**Nothing is flagged, but this is no all-clear.**", *doubts]))
    elif flags.empty:
        st.info(f"None of the {len(judged):,} costs judged in this selection is above its band.")
    else:
        st.subheader("Flags, largest sum first")
        st.caption("A flag is a reason to ask. Some honest costs leave their band too.")
        st.dataframe(flags, hide_index=True, column_config=COLUMNS, height=height_of(flags, 7))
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
    if (chosen := choose_costs()) is None:
        return
    file, until = chosen
    usual = min(6, max(file.costs["month"][file.costs["month"] <= until].nunique() // 4, 1))
    review = st.sidebar.slider("Months to review", 1, MAX_REVIEW, usual)
    result = screened(int(pd.util.hash_pandas_object(file.costs).sum()), file.costs, review, until)
    months = choose_rows(result)
    st.sidebar.caption("The downloads hold every part and month, whatever the filters.")
    st.sidebar.download_button(
        "Report (Excel)", partial(report.workbook, result, file.notes, file.left_out), "cost-report.xlsx"
    )
    st.sidebar.download_button(
        "Tidy table (CSV)", partial(report.tidy_csv, result), "cost-bands.csv", "text/csv"
    )
    st.subheader("Result")
    st.text("\n".join(report.summary(result)))
    show_dashboard(result, months, file.unread)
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
    show_problem(str(error))
