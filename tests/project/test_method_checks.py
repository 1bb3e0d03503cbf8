"""Right methods in many styles pass, wrong ones are named, and the checks say when they cannot tell."""

from functools import cache

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.metrics import f1_score, get_scorer, make_scorer, roc_auc_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    KFold,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier

from bdlearn import check
from bdlearn.checking.kinds.method import Method
from bdlearn.project import Project, read_file
from bdlearn.project.checks import CHECKS, examine

pytestmark = pytest.mark.slow

NUMBERS = ["amount", "income"]


def loans(rows=300):
    rng = np.random.default_rng(0)
    amount, income = rng.gamma(3, 900, rows).round(2), rng.normal(50, 12, rows).round(1)
    risk = amount / 1500 - income / 25 + rng.normal(size=rows)
    words = [" ".join(f"w{n}" for n in rng.integers(0, 400, 25)) for _ in range(rows)]
    return pd.DataFrame(
        {
            "customer": rng.integers(0, rows // 4, rows),
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows), "D"),
            "amount": amount,
            "income": income,
            "savings": np.where(rng.random(rows) < 0.1, np.nan, rng.gamma(2, 500, rows)),
            "region": rng.choice(["north", "south", "east"], rows),
            "note": words,
            "bad": np.where(risk > 0, "yes", "no"),
            "grade": np.select([risk > 0.7, risk > -0.7], ["C", "B"], "A"),
            "loss": 100 * risk + 500,
        }
    )


RAW = loans()


def unchanged(raw):
    return raw


def project(prepare=unchanged, raw=RAW, *, shuffle=True, reset=False, **given):
    table = prepare(raw.copy())
    rows = table.sample(frac=1, random_state=1) if shuffle else table
    first, second = int(0.6 * len(rows)), int(0.8 * len(rows))
    sets = {"train": rows[:first], "validation": rows[first:second], "test": rows[second:]}
    sets = {name: part.reset_index(drop=True) if reset else part for name, part in sets.items()}
    usual = {"target": "bad", "metric": "roc_auc", "features": NUMBERS}
    return Project(raw=raw, prepare=prepare, **sets, **usual | given)


def fit(work, model, rows=None):
    rows = work.train if rows is None else rows
    return clone(model).fit(work.inputs(rows), rows[work.target])


def linear(*steps):
    return make_pipeline(*steps or [StandardScaler()], LogisticRegression())


def modelled(work, model=None, rows=None):
    return work.plus(model=fit(work, linear() if model is None else model, rows))


def scored(work, model, rows):
    return get_scorer(work.metric)(model, work.inputs(rows), rows[work.target])


def expect(name, work, status, words=""):
    found = examine(work, name)
    assert found[0] == status and words in " ".join(found), found


P = project()
COARSE = RAW[["region", "grade", "bad"]]
DOUBLED = pd.concat([RAW, RAW[:40]], ignore_index=True)
IDLE = pd.DataFrame({"amount": 0, "income": 0, "bad": ["no"] * 40})
IN_ORDER = project(shuffle=False, time="date")


def by_customer():
    part = RAW["customer"] % 5
    return P.plus(train=RAW[part < 3], validation=RAW[part == 3], test=RAW[part == 4], group="customer")


def oversampled(work, **options):
    return work.plus(train=pd.concat([work.train, work.train[work.train["bad"] == "yes"]], **options))


def overlapping(work, **options):
    return work.plus(test=pd.concat([work.test, work.train[:30]], **options))


SPLITS = {
    "random": (lambda: P, "passed", "ignores 'date'"),
    "index reset": (lambda: project(reset=True), "passed", ""),
    "old index kept": (lambda: P.plus(train=P.train.reset_index(), test=P.test.reset_index()), "passed", ""),
    "no validation set": (lambda: P.plus(validation=None), "passed", ""),
    "by time": (lambda: IN_ORDER, "passed", "follow each other"),
    "by group": (by_customer, "passed", "No group"),
    "oversampled": (lambda: oversampled(P), "passed", ""),
    "oversampled, reset": (lambda: oversampled(project(reset=True), ignore_index=True), "passed", ""),
    "coarse": (lambda: project(raw=COARSE), "passed", "natural"),
    "coarse, reset": (lambda: project(raw=COARSE, reset=True), "passed", "natural"),
    "rounded": (lambda: project(raw=RAW[["income", "region", "bad"]].round()), "passed", "natural"),
    "filled later": (lambda: P.plus(train=P.train.fillna({"savings": 0})), "passed", ""),
    "copies dropped": (lambda: project(pd.DataFrame.drop_duplicates, DOUBLED), "passed", ""),
    "overlap": (lambda: overlapping(P), "failed", "share rows"),
    "overlap, reset": (lambda: overlapping(project(reset=True), ignore_index=True), "failed", "share rows"),
    "overlap, coarse": (lambda: overlapping(project(raw=COARSE)), "failed", "share rows"),
    "overlap, coarse, reset": (lambda: overlapping(project(raw=COARSE, reset=True)), "failed", "share rows"),
    "validation is test": (lambda: P.plus(validation=P.test), "failed", "`validation` and `test`"),
    "copies": (lambda: project(raw=DOUBLED), "failed", "Copies"),
    "copies, reset": (lambda: project(raw=DOUBLED, reset=True), "failed", "Copies"),
    "copied texts": (lambda: project(raw=DOUBLED[["note", "bad"]]), "failed", "Copies"),
    "many idle accounts": (
        lambda: project(raw=pd.concat([RAW[[*NUMBERS, "bad"]], IDLE], ignore_index=True)),
        "recorded",
        "different cases",
    ),
    "groups": (lambda: P.plus(group="customer"), "failed", "share groups"),
    "future": (lambda: P.plus(time="date"), "failed", "future"),
    "reversed": (lambda: IN_ORDER.plus(train=IN_ORDER.test, test=IN_ORDER.train), "failed", "future"),
    "time as text": (lambda: P.plus(time="region"), "failed", "put in order"),
    "no target": (lambda: P.plus(test=P.test[NUMBERS]), "failed", "no column 'bad'"),
    "gaps in target": (lambda: P.plus(target="savings"), "failed", "no target"),
    "an array": (lambda: P.plus(train=P.train.to_numpy()), "failed", "DataFrame"),
    "no return": (lambda: P.plus(prepare=lambda raw: None), "failed", "return table"),
    "untraceable": (
        lambda: project(reset=True).plus(train=P.train.assign(amount=0).reset_index(drop=True)),
        "recorded",
        "traced",
    ),
}


@pytest.mark.parametrize("case", SPLITS)
def test_split(case):
    make, *expected = SPLITS[case]
    expect("split", make(), *expected)


@settings(max_examples=15)
@given(st.lists(st.integers(2, 40), min_size=1, max_size=5), st.booleans(), st.integers(0, 99))
def test_rows_that_agree_by_chance_are_never_called_a_leak(levels, reset, seed):
    rng = np.random.default_rng(seed)
    raw = pd.DataFrame({f"x{n}": rng.integers(0, size, 400) for n, size in enumerate(levels)})
    raw["bad"] = raw["x0"] + rng.normal(0, 2, 400) > raw["x0"].median()
    assert examine(project(raw=raw, reset=reset), "split")[0] != "failed"


def with_column(values, target="bad", **given):
    return project(raw=RAW.assign(extra=values), target=target, features=[*NUMBERS, "extra"], **given)


FEATURES = {
    "numbers and words": (lambda: P.plus(features=[*NUMBERS, "region", "savings", "date"]), "passed", ""),
    "texts": (lambda: P.plus(features="note"), "passed", ""),
    "an index of names": (lambda: P.plus(features=RAW.columns[2:5], target="loss"), "passed", ""),
    "an id": (lambda: with_column(range(300)), "passed", ""),
    "a constant": (lambda: with_column(1, "loss"), "passed", ""),
    "the target": (lambda: P.plus(features=["bad"]), "failed", "among the features"),
    "relabelled": (lambda: with_column(RAW["bad"] == "no"), "failed", "'extra'"),
    "one class of three": (lambda: with_column(RAW["grade"] == "C", "grade"), "failed", "copy"),
    "filled only then": (lambda: with_column(np.where(RAW["bad"] == "yes", 1, np.nan)), "failed", "copy"),
    "its logarithm": (lambda: with_column(np.log(RAW["loss"]), "loss"), "failed", "copy"),
    "a copy, by time": (lambda: with_column(RAW["loss"], "loss", time="date"), "failed", "copy"),
    "what it was cut from": (lambda: with_column(RAW["loss"]), "recorded", "almost perfectly"),
    "a noisy copy": (lambda: with_column(RAW["loss"] + RAW["income"] / 5, "loss"), "recorded", "'extra'"),
    "a misspelling": (lambda: P.plus(features=["Amount"]), "failed", "no column 'Amount'"),
    "a table": (lambda: P.plus(features=RAW[NUMBERS]), "failed", "list of column names"),
}


@pytest.mark.parametrize("case", FEATURES)
def test_features(case):
    make, *expected = FEATURES[case]
    expect("features", make(), *expected)


def test_baseline():
    losses = P.plus(target="loss")
    for work, dummy in [(P, DummyClassifier()), (losses, DummyRegressor(strategy="median"))]:
        for rows in (work.train, work.seen):
            expect("baseline", work.plus(baseline=fit(work, dummy, rows)), "passed")
        expect("baseline", work.plus(baseline=fit(work, dummy, work.test)), "failed", "the test set")
        expect("baseline", work.plus(baseline=dummy), "failed", "not been fitted")
    expect("baseline", losses.plus(baseline=fit(losses, DummyRegressor(), RAW)), "failed", "whole table")
    typed_in = DummyRegressor(strategy="constant", constant=RAW["loss"].mean())
    expect("baseline", losses.plus(baseline=fit(losses, typed_in)), "failed", "test rows")
    expect("baseline", P.plus(baseline=0.5), "failed", "scikit-learn model")
    expect("baseline", P.plus(baseline=lambda rows: rows["amount"] > 3000), "recorded", "rule")


def forest(seed=0):
    return RandomForestClassifier(5, random_state=seed)


def assembled(work, step, wrap=unchanged):
    """A step that saw every row, in front of a model that saw the training set."""
    step = fit(work, step, RAW)
    last = LogisticRegression().fit(step.transform(work.inputs(work.train)), work.train["bad"])
    return work.plus(model=make_pipeline(wrap(step), last))


def prepared(features=("x",), **options):
    return lambda prepare: lambda: modelled(project(prepare, features=list(features), **options))


def column(make, **options):
    return prepared(**options)(lambda raw: raw.assign(x=make(raw)).dropna(subset=["x"]))


def scaled_afterwards(rows):
    scaler = StandardScaler().fit(rows[NUMBERS])
    sets = {name: part.copy() for name, part in P.sets.items()}
    for part in sets.values():
        part[NUMBERS] = scaler.transform(part[NUMBERS])
    return modelled(P.plus(**sets))


def looking_ahead(make):
    def prepare(raw):
        return raw.assign(x=make(raw["amount"]), bad=raw["bad"].shift(-1)).dropna(subset=["x", "bad"])

    return prepared(shuffle=False, time="date")(prepare)


def vectorised(raw):
    counts = TfidfVectorizer(max_features=3).fit_transform(raw["note"]).toarray()
    return raw.assign(x=counts[:, 0])


def sorted_and_reset(raw):
    return raw.sort_values("amount").assign(x=lambda t: np.log(t["amount"])).reset_index(drop=True)[5:]


def selected_on_all():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 50))).add_prefix("x")
    best = SelectKBest(k=5).fit(noise, RAW["bad"]).get_feature_names_out()
    return modelled(project(raw=noise.assign(bad=RAW["bad"]), features=best))


MEDIAN = RAW["savings"].median()
TEXTS, GAPS = P.plus(features="note"), P.plus(features=["savings", "amount"])
MIXED = P.plus(features=[*NUMBERS, "region"])


def encoded(encoder):
    return linear(make_column_transformer((encoder, ["region"]), remainder=StandardScaler()))


FITS = {
    "on train": (lambda: modelled(P), "passed", "on the training set"),
    "refit": (lambda: modelled(P, rows=P.seen), "passed", "training and validation"),
    "refit, shuffled": (lambda: modelled(P, rows=P.seen.sample(frac=1, random_state=3)), "passed", ""),
    "forest in file order": (lambda: modelled(P, forest(), RAW.drop(P.test.index)), "passed", ""),
    "index reset": (lambda: modelled(project(reset=True)), "passed", ""),
    "texts": (lambda: modelled(TEXTS, linear(TfidfVectorizer())), "passed", ""),
    "one-hot": (lambda: modelled(MIXED, encoded(OneHotEncoder())), "passed", ""),
    "imputer": (lambda: modelled(GAPS, linear(SimpleImputer(), StandardScaler())), "passed", ""),
    "three classes": (lambda: modelled(P.plus(target="grade")), "passed", ""),
    "search": (lambda: modelled(P, GridSearchCV(forest(), {"max_depth": [1, 2]}, cv=2)), "passed", ""),
    "threshold": (lambda: modelled(P, FixedThresholdClassifier(linear(), threshold=0.3)), "passed", ""),
    "log target": (
        lambda: modelled(
            P.plus(target="loss"), TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp)
        ),
        "passed",
        "",
    ),
    "a ratio": (column(lambda raw: raw["amount"] / raw["income"]), "passed", ""),
    "a fixed fill": (column(lambda raw: raw["savings"].fillna(0)), "passed", ""),
    "sorted and reset": (prepared(reset=True)(sorted_and_reset), "passed", ""),
    "past rows": (looking_ahead(lambda amount: amount.rolling(5).mean()), "passed", ""),
    "model on all": (lambda: modelled(P, rows=RAW), "failed", "whole table"),
    "model on test": (lambda: modelled(P, forest(), P.test), "failed", "the test set"),
    "forest on all": (lambda: modelled(P, forest(), RAW), "failed", "whole table"),
    "scaler": (lambda: assembled(P, StandardScaler()), "failed", "StandardScaler"),
    "frozen scaler": (lambda: assembled(P, StandardScaler(), FrozenEstimator), "failed", "StandardScaler"),
    "imputer on all": (lambda: assembled(GAPS, SimpleImputer()), "failed", "SimpleImputer"),
    "vectoriser": (lambda: assembled(TEXTS, CountVectorizer(min_df=15)), "failed", "CountVectorizer"),
    "selection": (
        lambda: assembled(TEXTS, make_pipeline(CountVectorizer(), SelectKBest(k=9))),
        "failed",
        "whole table",
    ),
    "encoder": (lambda: assembled(P.plus(features=["region"]), TargetEncoder()), "failed", "TargetEncoder"),
    "scaled first": (column(lambda raw: raw["amount"] / raw["amount"].std()), "failed", "'x'"),
    "median first": (column(lambda raw: raw["savings"].fillna(raw["savings"].median())), "failed", "'x'"),
    "mean first, reset": (
        column(lambda raw: raw["savings"].fillna(raw["savings"].mean()), reset=True),
        "failed",
        "`prepare` learns",
    ),
    "encoded first": (column(lambda raw: raw.groupby("region")["loss"].transform("mean")), "failed", "'x'"),
    "PCA first": (column(lambda raw: PCA(1).fit_transform(raw[NUMBERS])[:, 0]), "failed", "'x'"),
    "vectorised first": (prepared()(vectorised), "failed", "'x'"),
    "later rows": (looking_ahead(lambda amount: amount.rolling(5, center=True).mean()), "failed", "'x'"),
    "scaled afterwards": (lambda: scaled_afterwards(RAW), "failed", "A scaler"),
    "right, but outside": (lambda: scaled_afterwards(P.train), "recorded", "outside `prepare`"),
    "a sample": (prepared(NUMBERS)(lambda raw: raw.sample(200, random_state=0)), "recorded", "sample"),
    "a median from outside": (
        prepared()(lambda raw: raw.assign(x=raw["savings"].fillna(MEDIAN))),
        "recorded",
        "'MEDIAN'",
    ),
    "its argument ignored": (prepared(NUMBERS)(lambda raw: RAW.copy()), "recorded", "'RAW'"),
    "selected on all": (selected_on_all, "recorded", "strongest"),
    "no seed": (lambda: modelled(P, forest(None)), "passed", "on the training set"),
    "no seed, no leaves": (lambda: modelled(P, SGDClassifier()), "recorded", "random_state"),
    "no seed, on all": (lambda: modelled(P, forest(None), RAW), "failed", "whole table"),
    "no seed, some test rows": (
        lambda: modelled(P, forest(None), pd.concat([P.train, P.test])),
        "failed",
        "training and test",
    ),
    "undersampled": (lambda: modelled(P, rows=P.train[:100]), "recorded", "other rows"),
    "other columns": (lambda: modelled(P).plus(features=["amount"]), "failed", "cannot predict"),
}


@pytest.mark.parametrize("case", FITS)
def test_fitting(case):
    make, *expected = FITS[case]
    expect("fitting", make(), *expected)


@cache
def compared():
    models = {"linear": linear(), "tree": DecisionTreeClassifier(random_state=0)}
    candidates = {name: fit(P, model) for name, model in models.items()}
    work = P.plus(candidates=candidates, chosen="linear", model=fit(P, linear(), P.seen))
    return work.plus(baseline=fit(P, DummyClassifier()), baseline_score=0.5)


def test_choice():
    work = compared()

    def on(rows, models=work.candidates):
        return work.plus(validation_scores={name: scored(P, model, rows) for name, model in models.items()})

    right = on(P.validation)
    refitted = {name: fit(P, model, P.seen) for name, model in work.candidates.items()}
    folds = {
        name: cross_val_score(model, P.train[NUMBERS], P.train["bad"], scoring="roc_auc").mean()
        for name, model in work.candidates.items()
    }
    expect("choice", right, "passed", "'linear'")
    expect("choice", right.plus(candidates=refitted), "passed")
    expect("choice", right.plus(validation_scores=pd.Series(right.validation_scores).round(2)), "passed")
    expect("choice", work.plus(validation=None, validation_scores=folds), "passed", "cross-validation")
    expect("choice", on(P.test), "failed", "on the test set")
    expect("choice", on(P.test, refitted), "failed", "on the test set")
    expect("choice", on(P.train), "failed", "on the training set")
    expect("choice", on(P.validation, refitted), "failed", "fitted on")
    expect("choice", right.plus(chosen="forest"), "failed", "name of one")
    expect("choice", right.plus(candidates={"linear": linear()}), "failed", "at least two")
    expect("choice", right.plus(metric="auc"), "failed", "`metric`")
    expect("choice", right.plus(chosen="tree"), "recorded", "not the best")
    expect("choice", right.plus(validation_scores={"linear": 0.2, "tree": 0.1}), "recorded", "repeated")


def test_score():
    work = compared()
    model, test = work.model, P.test
    true = roc_auc_score(test["bad"], model.predict_proba(test[NUMBERS])[:, 1])
    for right in (true, round(true, 2), np.float32(true), round(100 * true, 1), 100 * true):
        expect("score", work.plus(test_score=right), "passed")
    wrong = {
        "training set": scored(P, model, P.train),
        "validation set": scored(P, model, P.validation),
        "`accuracy`": model.score(test[NUMBERS], test["bad"]),
        "needs probabilities": roc_auc_score(test["bad"], model.predict(test[NUMBERS]) == "yes"),
        "Compute it again": round(true, 2) + 0.01,
        "one number": "0.8",
    }
    for words, score in wrong.items():
        expect("score", work.plus(test_score=score), "failed", words)
    expect("score", work.plus(test_score=1), "failed")
    expect("score", work.plus(test_score=true, baseline=model, baseline_score=true), "recorded", "itself")
    expect("score", work.plus(test_score=true, baseline_score=0.6), "failed", "baseline's")
    expect("score", work.plus(test_score=true, chosen="tree"), "failed", "not the one that you chose")
    own = work.plus(metric=make_scorer(f1_score, pos_label="yes"))
    scores = {"test_score": scored(own, model, test), "baseline_score": scored(own, work.baseline, test)}
    expect("score", own.plus(**scores), "passed")


def test_an_error_may_lose_its_minus_sign_but_r_squared_may_not():
    work = modelled(P.plus(target="loss", metric="neg_root_mean_squared_error"), Ridge())
    work = work.plus(baseline=fit(work, DummyRegressor()))
    error, usual = (scored(work, model, P.test) for model in (work.model, work.baseline))
    expect("score", work.plus(test_score=round(-error), baseline_score=usual), "passed")
    expect("score", work.plus(test_score=error**2, baseline_score=usual), "failed", "`mean_squared_error`")
    work = work.plus(metric="r2", model=fit(work, DummyRegressor(strategy="constant", constant=0)))
    r2, usual = (scored(work, model, P.test) for model in (work.model, work.baseline))
    expect("score", work.plus(test_score=r2, baseline_score=usual), "passed")
    expect("score", work.plus(test_score=-r2, baseline_score=usual), "failed")


def test_saved(tmp_path):
    work = compared().plus(model_file=tmp_path / "model.joblib")
    expect("saved", work, "failed", "cannot be opened")
    for saved, *expected in [
        (work.model, "passed", ""),
        (work.candidates["linear"], "failed", "not the one"),
        (work.model[-1], "failed", "not the one"),
        (linear(), "failed", "not been fitted"),
        (FixedThresholdClassifier(FrozenEstimator(work.model), threshold=0.1), "failed", "not the one"),
    ]:
        joblib.dump(saved, work.model_file)
        expect("saved", work, *expected)


@pytest.mark.parametrize("name", CHECKS)
def test_blank_is_not_attempted_and_a_wrong_thing_fails(name):
    expect(name, Project(), "not attempted", "`...`")
    expect(name, RAW, "failed", "`Project`")


def test_a_check_never_raises_and_never_changes_the_data():
    def spoiling(raw):
        raw["amount"] = 0
        raise KeyError("rate")

    verdict = check("capstone.split", P.plus(prepare=spoiling))
    assert verdict.status == "recorded" and "cannot tell" in verdict.summary and "rate" in verdict.detail
    assert RAW.equals(loans())
    assert check("capstone.split", overlapping(P)).mistake == "The sets share rows."


def test_running_out_of_time_is_no_mistake():
    assert Method("fitting").verdict("x", "", {"problem": "timeout"}).status == "recorded"


def test_a_panel_a_date_index_and_rows_with_no_group():
    expect("split", IN_ORDER.plus(group="customer"), "passed", "several sets")
    expect("split", project(lambda raw: raw.set_index("date"), shuffle=False, time="date"), "passed")
    expect("split", project(lambda raw: raw.set_index("date"), time="date"), "failed", "future")
    work = by_customer()
    expect(
        "split",
        work.plus(test=work.test.assign(customer=np.nan), prepare=lambda raw: raw.drop(columns="customer")),
        "recorded",
        "no group",
    )


def test_prepare_is_not_blamed_for_shared_rows_or_a_rare_category():
    expect("fitting", modelled(overlapping(P)), "passed")
    rare = RAW.assign(region=RAW["region"].mask(RAW.index == P.test.index[0], "west"))
    work = project(
        lambda raw: pd.get_dummies(raw, columns=["region"]), rare, features=["amount", "region_west"]
    )
    expect("fitting", modelled(work), "passed")


@pytest.mark.parametrize(("lag", "status"), [(0, "recorded"), (1, "passed")])
def test_a_feature_made_from_its_own_rows_target(lag, status):
    def prepare(raw):
        return raw.assign(x=raw["loss"].shift(lag).rolling(5).mean()).dropna(subset=["x"])

    work = project(prepare, shuffle=False, time="date", target="loss", features=["x"])
    expect("fitting", modelled(work, Ridge()), status)


@pytest.mark.parametrize(
    ("work", "folds", "status"),
    [
        (P, 3, "passed"),
        (IN_ORDER, TimeSeriesSplit(), "passed"),
        (by_customer(), GroupKFold(), "passed"),
        (P.plus(time="date"), TimeSeriesSplit(), "recorded"),
    ],
)
def test_cross_validated_candidates_need_not_be_fitted(work, folds, status):
    models, rows = {"a": linear(), "b": linear(PCA(1))}, work.train
    options = {"cv": folds, "scoring": "roc_auc", "groups": rows["customer"] if work.group else None}
    scores = {n: cross_val_score(m, rows[NUMBERS], rows["bad"], **options).mean() for n, m in models.items()}
    expect(
        "choice",
        work.plus(candidates=models, validation_scores=scores, chosen=max(scores, key=scores.get)),
        status,
    )


def test_an_own_threshold_or_an_unseeded_guess_is_no_false_score():
    work = compared().plus(metric="f1_macro")
    flagged = work.model.predict_proba(P.test[NUMBERS])[:, 1] > 0.1
    own = f1_score(P.test["bad"] == "yes", flagged, average="macro")
    expect("score", work.plus(test_score=own), "recorded", "threshold")
    work = work.plus(test_score=scored(work, work.model, P.test), baseline_score=0.123456)
    expect("score", work.plus(baseline=fit(P, DummyClassifier(strategy="uniform"))), "recorded", "guesses")


@pytest.mark.parametrize("target", ["loss", "logged"])
@pytest.mark.parametrize(
    ("log", "undo"), [(np.log, np.exp), (np.log1p, np.expm1), (np.log10, lambda x: 10**x)]
)
def test_a_logarithm_undone_by_hand_is_no_false_score(target, log, undo):
    work = project(
        lambda raw: raw.assign(logged=log(raw["loss"])), target="logged", metric="neg_mean_absolute_error"
    )
    work = modelled(work, Ridge()).plus(baseline=fit(work, DummyRegressor()), baseline_score=1, target=target)
    predicted = work.model.predict(work.test[NUMBERS])
    for correction in (0, np.var(work.test["logged"] - predicted) / 2):
        error = (undo(predicted + correction) - work.test["loss"]).abs().mean()
        expect("score", work.plus(test_score=error), "recorded", "logarithm")
    expect("score", work.plus(test_score=error / 2), "failed", "Compute it again")


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda x: (x - x.mean()) / x.std(), "failed"),
        (lambda x: x.fillna(x.mean()), "failed"),
        (lambda x: x.fillna(x.median()), "recorded"),
        (lambda x: (x - x.min()) / (x.max() - x.min()), "recorded"),
        (lambda x: x.fillna(0), "passed"),
        (np.log, "passed"),
    ],
)
def test_raw_changed_in_place(tmp_path, change, status):
    def examined(raw, status):
        work = project(raw=raw, features=["savings"])
        expect("fitting", modelled(work, linear(SimpleImputer())), status)

    RAW.to_csv(tmp_path / "a.csv", index=False)
    raw = read_file(tmp_path / "a.csv")
    raw["savings"] = change(raw["savings"])
    examined(raw, status)
    raw.to_csv(tmp_path / "came so.csv", index=False)
    examined(read_file(tmp_path / "came so.csv"), "passed")
    examined(pd.read_csv(tmp_path / "came so.csv"), "passed" if status == "passed" else "recorded")


@pytest.mark.parametrize(
    ("keep", "status"),
    [
        (lambda raw: raw["loss"] < raw["loss"].quantile(0.95), "failed"),
        (lambda raw: raw["amount"].between(*raw["amount"].quantile([0.03, 0.97])), "failed"),
        (lambda raw: raw["income"] > raw["income"].quantile(0.05), "failed"),
        (lambda raw: raw["loss"].between(300, 700), "passed"),
        (lambda raw: raw["amount"] / raw["income"] < 100, "passed"),
    ],
)
def test_outliers_are_dropped_by_fixed_limits(keep, status):
    expect("fitting", modelled(project(lambda raw: raw[keep(raw)])), status)


@pytest.mark.parametrize(
    ("make", "lag", "status"),
    [
        (lambda raw: raw["amount"].pct_change(), 0, "recorded"),
        (lambda raw: raw["amount"].pct_change(), 1, "passed"),
        (lambda raw: raw["amount"] / raw["income"], 0, "recorded"),
        (lambda raw: raw["amount"] / raw["income"], 1, "passed"),
    ],
)
def test_a_window_on_a_target_that_prepare_makes(make, lag, status):
    def prepare(raw):
        table = raw.assign(y=make(raw), usual=raw["income"].rolling(3).mean())
        return table.assign(x=table["y"].shift(lag).rolling(5).mean()).dropna(subset=["x"])

    work = project(prepare, shuffle=False, time="date", target="y", features=["x", "usual"])
    expect("fitting", modelled(work, Ridge()), status)


@pytest.mark.parametrize(("lag", "status"), [(0, "recorded"), (1, "passed")])
def test_a_window_on_a_class(lag, status):
    make = column(
        lambda raw: raw["bad"].eq("yes").astype(float).shift(lag).rolling(9).mean(),
        shuffle=False,
        time="date",
    )
    expect("fitting", make(), status)


def test_an_absurd_constant_is_too_easy_to_beat():
    losses, grades = P.plus(target="loss"), P.plus(target="grade", metric="accuracy")
    rare = grades.train["grade"].value_counts().idxmin()
    for work, kind, constant, status in [
        (losses, DummyRegressor, 0, "recorded"),
        (losses, DummyRegressor, 500, "passed"),
        (grades, DummyClassifier, rare, "recorded"),
        (grades.plus(metric="f1_macro"), DummyClassifier, rare, "passed"),
    ]:
        expect(
            "baseline", work.plus(baseline=fit(work, kind(strategy="constant", constant=constant))), status
        )


def test_rows_lost_to_a_lag_are_no_outliers():
    def prepare(raw):
        table = raw.sort_values(["firm", "period"])
        return (
            table.assign(x=table.groupby("firm")["amount"].shift(4)).dropna(subset=["x"]).sort_values("date")
        )

    panel = RAW.assign(firm=RAW.index % 3, period=RAW.index // 3)
    expect("fitting", modelled(project(prepare, panel, shuffle=False, time="date", features=["x"])), "passed")


@pytest.mark.parametrize(
    ("work", "folds", "status"),
    [
        (P, KFold(4, shuffle=True, random_state=7), "passed"),
        (IN_ORDER, TimeSeriesSplit(4, gap=2), "passed"),
        (IN_ORDER, KFold(4), "recorded"),
        (P.plus(time="date"), TimeSeriesSplit(4), "recorded"),
    ],
)
def test_folds_of_ones_own_must_respect_the_split(work, folds, status):
    models, rows = {"a": linear(), "b": linear(PCA(1))}, work.train
    scores = {
        n: cross_val_score(m, rows[NUMBERS], rows["bad"], cv=folds, scoring="roc_auc").mean()
        for n, m in models.items()
    }
    work = work.plus(candidates=models, validation_scores=scores, chosen=max(scores, key=scores.get))
    expect("choice", work.plus(folds=folds), status)


def test_candidates_with_no_seed_are_traced_to_their_rows():
    for rows, is_fair in [(P.train, True), (P.seen, False)]:
        models = {name: fit(P, forest(None), rows) for name in "ab"}
        scores = {name: scored(P, model, P.validation) for name, model in models.items()}
        work = P.plus(candidates=models, validation_scores=scores, chosen=max(scores, key=scores.get))
        assert (examine(work, "choice")[0] == "passed") == is_fair


def test_dummies_may_be_made_after_prepare():
    sets = {name: pd.get_dummies(rows, columns=["region"]) for name, rows in P.sets.items()}
    expect("fitting", modelled(P.plus(**sets, features=["amount", "region_north", "region_south"])), "passed")
