"""The page of `bdlearn app industry`: a description in, ranked codes out. Streamlit reruns it at every click."""

import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from bdlearn.industry.coder import Coder
from bdlearn.industry.descriptions import clean_description
from bdlearn.industry.examples import Examples, read_examples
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
        description = st.text_area("What does the firm do?", key="description")
        if not (st.form_submit_button("Suggest codes", type="primary") or description):
            return
    if not clean_description(description):
        st.warning("Describe the work in a few words. Numbers and addresses alone say nothing about it.")
        return
    coder = cached_coder(folder, (folder / CODES).stat().st_mtime_ns)
    best, (read, unread) = coder.suggest(description), coder.read_as(description)
    if unread:
        st.warning("The model had no room for the end of that text. Put the main activity first.")
    if best["probability"].iloc[0] < 0.3:
        st.warning("No code stands out. Say what the firm makes, sells or does, and for whom.")
    best["probability"] = [
        f"{chance:.0%}" if chance >= 0.01 else "under 1%" for chance in best["probability"]
    ]
    show_table(best.loc[:, (best != "").any()].rename(columns=str.capitalize))
    st.text(f"Read as: {read}")
    if unread:
        st.text(f"Not read: {unread}")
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


@st.cache_resource
def trainings() -> list[Future]:
    """The latest training, if any. It has its own thread, since any click or reload stops the page's script."""
    return []


def is_training() -> bool:
    return any(not job.done() for job in trainings())


def start_training(models: Path, encoder: str) -> None:
    file, name, replace = (st.session_state[key] for key in ("examples", "name", "replace"))

    def train() -> tuple[Examples, Report | None, Path]:
        if file is None:
            raise BdlearnError("Choose a file first.")
        place_for(name.strip(), models, replace)  # refuse now, not after the training
        examples = read_examples(file.getvalue(), file.name)
        coder, report = train_coder(examples, encoder)
        return examples, report, save_coder(coder, name.strip(), models, replace=replace)

    if not is_training():
        trainings()[:] = [ThreadPoolExecutor(1).submit(train)]


def wait_for_training(notice: Any) -> None:
    """Wait within this run of the script. Polling by reruns takes the processor from the training."""
    while wait(trainings(), timeout=1).not_done:
        # Streamlit can stop this script for a click only when the script draws something.
        notice.info("Training. You can use **Suggest** or reload meanwhile. The result will appear here.")
    st.rerun()


def show_training(models: Path, encoder: str, busy: bool) -> None:
    with st.form("train", border=False):
        st.write(
            "Give a CSV with the columns **description**, **code** and, if you have it, the code's **title**."
        )
        st.file_uploader("Your examples", key="examples")
        st.text_input("Name for the model", "my-codes", key="name")
        st.checkbox("Replace a model of that name", key="replace")
        st.form_submit_button(
            "Train and save", type="primary", disabled=busy, on_click=start_training, args=(models, encoder)
        )


def show_trained(examples: Examples, report: Report | None, folder: Path) -> None:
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
    busy = is_training()
    with training:
        show_training(models, encoder, busy)
        outcome = st.empty()
    if trainings() and not busy:
        with outcome.container():
            try:
                show_trained(*trainings()[0].result())
            except BdlearnError as error:
                show_problem("No model was saved.", error)
    with suggesting:
        try:
            show_suggestions(models)
        except BdlearnError as error:
            show_problem("This model cannot be used.", error)
    if busy:
        wait_for_training(outcome)


main(*sys.argv[1:])
