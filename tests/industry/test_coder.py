import json

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

from bdlearn.data import load_nace
from bdlearn.industry import saving
from bdlearn.industry.coder import Coder
from bdlearn.industry.examples import read_examples
from bdlearn.industry.saving import load_coder, save_coder, saved_names
from bdlearn.industry.training import train_coder
from bdlearn.support.errors import BdlearnError

TINY = "google/bert_uncased_L-2_H-128_A-2"
TITLES = {"64": "Finance", "01": "Farming", "56": "Cafés"}
TEXTS = [
    "loans to firms and households",
    "growing of rice",
    "a restaurant",
    "a bank",
    "raising of dairy cattle",
]
CODES = ["64", "01", "56", "64", "01"]


@pytest.fixture(scope="module")
def coder():
    coder = Coder(TINY, TITLES)
    return coder.fit_head(coder.embed(TEXTS), CODES)


def test_a_vector_does_not_depend_on_the_other_texts(coder):
    alone = np.vstack([coder.embed([text]) for text in TEXTS])
    np.testing.assert_allclose(coder.train().embed(TEXTS * 15), np.tile(alone, (15, 1)), atol=1e-5)


@pytest.mark.parametrize("codes", [CODES, ["64", "01", "01", "64", "01"]])
def test_the_head_is_scikit_learns_logistic_regression(codes):
    coder = Coder(TINY, TITLES)
    vectors = coder.embed(TEXTS)
    plain = LogisticRegression(C=30, max_iter=1000).fit(vectors, codes)
    chances = coder.fit_head(vectors, codes).chances(vectors)
    np.testing.assert_allclose(chances[plain.classes_], plain.predict_proba(vectors), atol=1e-5)


def test_suggestions_are_cleaned_ranked_and_titled(coder):
    best = coder.suggest("We are engaged in GROWING of rice. www.bank.example")
    assert best.equals(coder.suggest("growing of rice"))
    assert best.iloc[0].tolist()[:2] == ["01", "Farming"] and best["probability"].is_monotonic_decreasing
    assert len(coder.suggest("rice " * 5000, count=2)) == 2


def test_what_is_shown_as_read_is_what_counts(coder):
    story, trades = "a family firm since long ago " * 20, ["growing of rice", "a bank"]
    assert coder.read_as(story + trades[0]) == (story + trades[0], "")
    assert not coder.suggest(story + trades[0]).equals(coder.suggest(story + trades[1]))
    read, unread = coder.read_as(5 * story + trades[0])
    assert f"{read} {unread}" == 5 * story + trades[0] and unread.endswith(trades[0])
    assert coder.suggest(5 * story + trades[0]).equals(coder.suggest(read))
    assert not coder.suggest(read).equals(coder.suggest(read.rpartition(" ")[0]))


def test_a_tuned_coder_comes_back_whole_from_safetensors(tmp_path):
    coder = Coder(TINY, TITLES)
    coder(TEXTS).square().sum().backward()
    torch.optim.AdamW(coder.parameters(), lr=0.01).step()
    folder = save_coder(coder, "nace", tmp_path)
    assert {file.suffix for file in folder.iterdir()} <= {".json", ".safetensors", ".txt"}
    assert load_coder(folder).suggest("a bank").equals(coder.suggest("a bank"))


def test_a_saved_model_is_replaced_only_on_request_and_then_kept(coder, tmp_path):
    folder = save_coder(coder, "nace", tmp_path)
    other = Coder(TINY, {"A": "", "B": ""})
    with pytest.raises(BdlearnError, match="already"):
        save_coder(other, "nace", tmp_path)
    assert load_coder(folder).titles == TITLES
    save_coder(other, "nace", tmp_path, replace=True)
    assert saved_names(tmp_path) == ["nace", "nace-old-1"]
    assert load_coder(tmp_path / "nace-old-1").titles == TITLES != load_coder(folder).titles


def test_a_failed_save_leaves_the_old_model_alone(coder, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    folder = save_coder(coder, "nace", tmp_path)
    monkeypatch.setattr(saving, "save_file", full_disk)
    with pytest.raises(BdlearnError, match="No space"):
        save_coder(coder, "nace", tmp_path, replace=True)
    assert list(tmp_path.iterdir()) == [folder] and load_coder(folder).titles == TITLES


@pytest.mark.parametrize("name", ["", "../up", "a/b", "notes"])
def test_a_name_cannot_leave_the_folder_or_take_other_files(coder, tmp_path, name):
    (tmp_path / "notes").mkdir()
    with pytest.raises(BdlearnError, match="(?i)name"):
        save_coder(coder, name, tmp_path, replace=True)


def test_the_default_place_is_in_the_workspace(coder, tmp_path, monkeypatch):
    (tmp_path / ".bdlearn").mkdir()
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    assert save_coder(coder, "nace") == tmp_path.resolve() / "models" / "nace"


def test_damaged_and_later_models_are_named_as_such(coder, tmp_path):
    folder = save_coder(coder, "nace", tmp_path)
    (folder / "head.safetensors").write_bytes(b"cut short")
    with pytest.raises(BdlearnError, match="damaged"):
        load_coder(folder)
    (folder / "codes.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(BdlearnError, match="later bdlearn"):
        load_coder(folder)


def trained_on(table):
    return train_coder(read_examples(table.to_csv(index=False).encode(), "firms.csv"), TINY)


def test_the_report_rewards_learning_and_not_memorising():
    nace = load_nace().rename(columns={"division": "code"})
    table = nace[nace["code"].isin(["01", "10", "43", "47", "85", "86"])].sample(150, random_state=0)
    _, report = trained_on(table)
    assert report.model[0] > report.commonest[0] + 0.25
    # Random codes, each row five times: a split by rows would find the copies.
    nonsense = table.assign(code=np.random.default_rng(0).integers(10, 30, len(table)))
    assert trained_on(nonsense.loc[nonsense.index.repeat(5)])[1].model[0] < 0.25


def test_a_small_file_gives_a_model_and_no_score():
    coder, report = trained_on(load_nace().rename(columns={"nace_class": "code"}).iloc[::150])
    assert report is None and coder.suggest("growing of cereals")["code"][0] == "01.11"
