"""What needs the real corpus. The module's id in this file's name lets conftest.py skip it."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from bdlearn.data import load_cut_labels, load_earnings_labels, load_news, news
from bdlearn.support import course

pytestmark = pytest.mark.slow
RUN = 8  # words; shorter runs of ordinary English match by chance
SHORTEST_HEADLINE = 4


def words_of(text):
    return tuple(re.findall(r"[a-z0-9]+", text.lower()))


def runs(words, length):
    return zip(*(words[start:] for start in range(length)), strict=False)


@pytest.fixture(scope="module")
def quoted_in():
    stories = load_news()
    passages = {
        hash(run) for text in stories["headline"] + " " + stories["body"] for run in runs(words_of(text), RUN)
    }
    passages |= {hash(words) for words in map(words_of, stories["headline"]) if len(words) < RUN}

    def quoted(text):
        words = words_of(text)
        found = (run for length in range(SHORTEST_HEADLINE, RUN + 1) for run in runs(words, length))
        return {" ".join(run) for run in found if hash(run) in passages and not "".join(run).isdigit()}

    return quoted


def strings_in(value):
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key != "image/png"]
    return " ".join(map(strings_in, value)) if isinstance(value, list) else str(value)


def text_of(path):
    text = path.read_bytes().decode(errors="replace")
    return strings_in(json.loads(text)) if path.suffix == ".ipynb" else text


def test_a_quotation_in_a_notebook_would_be_noticed(quoted_in, tmp_path):
    stories = load_news()
    short = next(text for text in stories["headline"] if len(words_of(text)) == SHORTEST_HEADLINE)
    for words in (words_of(short), words_of(stories["body"].iloc[0])[20 : 20 + RUN]):
        (notebook := tmp_path / "a.ipynb").write_text(json.dumps({"text": [f"{word}\n" for word in words]}))
        assert quoted_in(text_of(notebook))


def test_no_tracked_file_quotes_the_corpus(quoted_in):
    if not (course.ROOT / ".git").exists():
        pytest.skip("a downloaded zip has no list of tracked files")
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=course.ROOT, encoding="utf-8").split("\0")
    files = [course.ROOT / name for name in names if (course.ROOT / name).is_file()]
    assert len(files) > 100
    assert {file: found for file in files if (found := quoted_in(text_of(file)))} == {}


def test_the_labels_cover_the_stories_that_they_say():
    stories = load_news()
    assert stories.groupby("part").size().to_dict() == {"test": 3019, "training": 7769}
    assert stories["part"].is_monotonic_decreasing  # every training story is older than every test story
    distinct = stories.drop_duplicates(["headline", "body"])
    on_dividends = distinct["headline"].str.contains(
        r"\b(?:div|dividend|payout|distribution)s?\b", case=False
    )
    assert list(load_cut_labels().index) == list(distinct.index[on_dividends])
    sample = distinct.loc[load_earnings_labels().index]
    assert (
        len(sample) == 100 and set(sample["part"]) == {"test"} and all("earn" in t for t in sample["topics"])
    )


def test_confined_students_get_a_corpus_that_only_nltk_data_points_to(tmp_path):
    (tmp_path / "class").mkdir()
    shutil.copy(course.ROOT / "solutions" / f"{news.NEWS_MODULE}.ipynb", tmp_path / "class/ann.ipynb")
    elsewhere = {"HOME": str(tmp_path), "NLTK_DATA": os.path.relpath(news.corpus_folder(), tmp_path)}
    command = [sys.executable, "-m", "bdlearn", "grade", "class", "--out", "marks"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | elsewhere, check=True)
    with (tmp_path / "marks/gradebook.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert float(row["score"]) == 36  # all but the written answer, which a person marks
