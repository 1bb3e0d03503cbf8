"""The page of `bdlearn app industry`: a description in, ranked codes out. Streamlit reruns it at every click."""

import sys
from pathlib import Path

import pandas as pd
import streamlit as st

from bdlearn.industry.coder import Coder
from bdlearn.industry.descriptions import clean_description
from bdlearn.industry.examples import MAX_CHARACTERS, read_examples
from bdlearn.industry.saving import CODES, load_coder, models_folder, place_for, save_coder, saved_names
from bdlearn.industry.training import Report, train_coder
from bdlearn.support.errors import BdlearnError

STYLE = """<style>
.codes { width: 100%; border-collapse: collapse; }
.codes th, .codes td { padding: .45rem .6rem; text-align: left; border-bottom: 1px solid #8884; }
.codes tr > :last-child { text-align: right; }
</style>"""


@st.cache_resource(max_entries=2, show_spinner="Loading the model")
def cached_coder(folder: Path, saved_at: int) -> Coder:
    """`saved_at` is part of the cache's key, so a model that was saved again is read again."""
    return load_coder(folder)


def show_table(table: pd.DataFrame) -> None:
    # st.table would read a title as Markdown. Here pandas escapes it.
    st.html(table.to_html(index=False, border=0, classes="codes"))


def show_problem(summary: str, error: BdlearnError) -> None:
    st.error(summary)
    st.text(str(error))  # it may quote the user's file


def show_suggestions(models: Path) -> None:
    names = saved_names(models)
    if not names:
        st.info(
            "You have no model yet. Run lesson 17 and press **Save** near its end, then reload this page. "
            "Or open **Train on your own codes**, above."
        )
        st.text(
            f"Looked in {models}\nIf your models are elsewhere, run: bdlearn app industry --models FOLDER"
        )
        return
    folder = models / st.selectbox("Model", names)
    with st.form("suggest", border=False):
        description = st.text_area("What does the firm do?", max_chars=MAX_CHARACTERS)
        if not st.form_submit_button("Suggest codes", type="primary"):
            return
    if not clean_description(description):
        st.warning("Describe the work in a few words. Numbers and addresses alone say nothing about it.")
        return
    best = cached_coder(folder, (folder / CODES).stat().st_mtime_ns).suggest(description)
    if best["probability"].iloc[0] < 0.3:
        st.warning("No code stands out. Say what the firm makes, sells or does, and for whom.")
    best["probability"] = [
        f"{chance:.0%}" if chance >= 0.01 else "under 1%" for chance in best["probability"]
    ]
    show_table(best.loc[:, (best != "").any()].rename(columns=str.capitalize))
    st.text(f"Read as: {clean_description(description)}")
    st.caption(
        "The model ranks only the codes that it was taught, whatever you type. Check before you file one."
    )


def show_report(report: Report | None) -> None:
    if report is None:
        st.warning(
            "There are too few different descriptions to measure the model, so its accuracy is unknown."
        )
        return
    st.write(f"Accuracy on {report.held_out:,} held-out rows. The saved model then learnt from those too.")
    scores = {"This model": report.model, "Always the commonest codes": report.commonest}
    rows = [(name, f"{first:.0%}", f"{five:.0%}") for name, (first, five) in scores.items()]
    show_table(pd.DataFrame(rows, columns=["Method", "First is right", "Right one in the first five"]))


def show_training(models: Path, encoder: str) -> None:
    with st.form("train", border=False):
        st.write(
            "Give a CSV with the columns **description**, **code** and, if you have it, the code's **title**."
        )
        file = st.file_uploader("Your examples")
        name = st.text_input("Name for the model", "my-codes").strip()
        replace = st.checkbox("Replace a model of that name")
        if not st.form_submit_button("Train and save", type="primary"):
            return
    if file is None:
        st.warning("Choose a file first.")
        return
    place_for(name, models, replace)  # refuse now, not after the training
    examples = read_examples(file.getvalue(), file.name)
    with st.spinner(f"Learning from {len(examples.rows):,} descriptions", show_time=True):
        coder, report = train_coder(examples, encoder)
        folder = save_coder(coder, name, models, replace=replace)
    st.success(
        f"Learnt {len(examples.titles):,} codes from {len(examples.rows):,} rows. Try it under **Suggest**."
    )
    if examples.skipped:
        numbers = ", ".join(map(str, examples.skipped[:10])) + (" and more" if examples.skipped[10:] else "")
        st.warning(
            f"Rows left out for want of a description or a code: {len(examples.skipped):,} (row {numbers})."
        )
    show_report(report)
    st.text(f"Saved in {folder}")


def main(encoder: str, folder: str) -> None:
    models = Path(folder) if folder else models_folder()
    st.set_page_config(page_title="Industry codes")
    st.html(STYLE)
    st.title("Industry codes")
    suggesting, training = st.tabs(["Suggest", "Train on your own codes"])
    with training:  # first, so that the other tab lists a model as soon as it is saved
        try:
            show_training(models, encoder)
        except BdlearnError as error:
            show_problem("No model was saved.", error)
    with suggesting:
        try:
            show_suggestions(models)
        except BdlearnError as error:
            show_problem("This model cannot be used.", error)


main(*sys.argv[1:])
